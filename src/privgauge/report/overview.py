"""What a report says, before it takes any format."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from privgauge import __version__, dp, polar
from privgauge.errors import InputError
from privgauge.polar.scoring.marks import Scorer
from privgauge.polar.scoring.summary import require_weight
from privgauge.report.dp_section import DpSection, by_setting, dp_section
from privgauge.report.facts import read_facts
from privgauge.report.polar_section import PolarSection, View, polar_section
from privgauge.report.sources import Results, StrPath, load_all, require_scorer

FORMAT = 1


class Report(Struct, frozen=True, kw_only=True):
    """Scores run from 0 to 100. It holds no transcript; `msgspec.to_builtins` gives its JSON."""

    format: int = FORMAT
    privgauge: str = __version__
    polar: PolarSection | None
    dp: tuple[DpSection, ...]


def summarize(
    results: Sequence[Results | StrPath],
    *,
    scorer: Scorer = "paper",
    privacy_weight: float = 0.5,
    facts: StrPath | None = None,
    transcripts: bool = True,
) -> Report:
    """Sum up runs of either benchmark.

    `facts` is a CSV of facts about the models. Without `transcripts`, the texts of failures are
    left out, since they can quote a document.
    """
    return report_of(load_all(results), view_of(scorer, privacy_weight, facts, transcripts))


def view_of(scorer: Scorer, weight: float, facts: StrPath | None, transcripts: bool) -> View:
    require_scorer(scorer)
    require_weight(weight)
    table = None if facts is None else read_facts(Path(facts))
    return View(scorer=scorer, privacy_weight=weight, facts=table, transcripts=transcripts)


def report_of(results: Sequence[Results], view: View) -> Report:
    polar_runs = [run for run in results if isinstance(run, polar.Results)]
    dp_runs = [run for run in results if isinstance(run, dp.Results)]
    if view.facts and not polar_runs:
        raise InputError("--facts relates to privacy and utility, and here is no POLAR run.")
    return Report(
        polar=polar_section(polar_runs, view) if polar_runs else None,
        dp=tuple(
            dp_section(title, runs, transcripts=view.transcripts)
            for title, runs in by_setting(dp_runs).items()
        ),
    )
