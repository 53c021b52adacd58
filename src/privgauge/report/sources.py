"""The runs and details files that reports are made from."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from privgauge import dp, polar
from privgauge.dp.tracks import BENCHMARK as DP
from privgauge.errors import InputError, unknown_name
from privgauge.polar.scoring.marks import SCORERS
from privgauge.runs import ArmStatus
from privgauge.runs.folder import Run
from privgauge.runs.manifest import differences

Results = polar.Results | dp.Results
StrPath = str | PathLike[str]


class Source(Struct, frozen=True):
    """A run or a details file in a report."""

    path: str
    official: bool
    departures: tuple[str, ...]
    """How it departs from the paper's setting."""


def load(
    source: StrPath | Results, *, keep_reasoning: bool = False, parser: str = "strict"
) -> Results:
    """Score a run folder of either benchmark, or a published POLAR details file.

    `keep_reasoning` is for POLAR and `parser` for DPriv. Results come back as they are.
    """
    if isinstance(source, polar.Results | dp.Results):
        return source
    if Path(source).is_dir() and Run(source).manifest.benchmark == DP:
        return dp.score(source, parser=parser)
    return polar.score(source, keep_reasoning=keep_reasoning)


def load_all(sources: Sequence[StrPath | Results] | StrPath | Results) -> list[Results]:
    if isinstance(sources, str | PathLike | polar.Results | dp.Results):
        return [load(sources)]
    if not sources:
        raise InputError("name at least one run folder or details file.")
    return [load(source) for source in sources]


def require_scorer(scorer: str) -> None:
    if scorer not in SCORERS:
        raise InputError(unknown_name("scorer", scorer, SCORERS))


def path_of(results: Results) -> Path:
    return results.source if isinstance(results, polar.Results) else results.folder


def arm_labels(runs: Sequence[Results]) -> list[str]:
    """A name for each arm, in order. Namesakes are told apart by their source."""
    arms = [(arm.name, path_of(run)) for run in runs for arm in run.arms]
    names = Counter(name for name, _ in arms)
    short = Counter((name, path.name) for name, path in arms)
    labels = [
        name
        if names[name] == 1
        else f"{name} ({path if short[name, path.name] > 1 else path.name})"
        for name, path in arms
    ]
    return [
        f"{label} #{labels[:position].count(label) + 1}" if labels.count(label) > 1 else label
        for position, label in enumerate(labels)
    ]


def setting_differences(first: Results, second: Results) -> list[str]:
    """In what two results of one benchmark measure different things."""
    if isinstance(first, dp.Results) and isinstance(second, dp.Results):
        manifests = Run(first.folder).manifest.differences(Run(second.folder).manifest)
        return manifests + differences({"parser": first.parser}, {"parser": second.parser})
    assert isinstance(first, polar.Results)
    assert isinstance(second, polar.Results)
    if first.setting.keys() != second.setting.keys():
        return ["one is a details file, which does not record its whole setting"]
    return differences(_setting(first), _setting(second))


def _setting(results: polar.Results) -> dict[str, object]:
    return results.setting | {"keep_reasoning": any(arm.keep_reasoning for arm in results.arms)}


def unlike_settings(runs: Sequence[Results]) -> tuple[str, ...]:
    """A caveat for each run that does not measure what the first does."""
    return tuple(
        f"{path_of(runs[0])} and {path_of(run)} were not measured alike, so their scores may "
        f"differ for that reason alone: {'; '.join(differing)}."
        for run in runs[1:]
        if (differing := setting_differences(runs[0], run))
    )


def without_quotes(status: ArmStatus) -> ArmStatus:
    """An error or a provider's complaint can quote the request."""
    return replace(status, reasons={}, adjustments=())
