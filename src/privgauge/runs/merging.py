"""Joining runs that measure the same thing, such as the shards of a job array."""

from collections.abc import Sequence
from itertools import product
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from privgauge.errors import InputError
from privgauge.runs.folder import ITEMS, MANIFEST, Run
from privgauge.runs.journal import scan, whole_lines
from privgauge.runs.manifest import Arm, differences
from privgauge.runs.standing import Status, status


def merge(runs: Sequence[str | PathLike[str]], out: str | PathLike[str]) -> Status:
    """Copy the results of `runs` into `out`. Where two hold an item, the first counts."""
    if not runs:
        raise InputError("name at least one run to merge.")
    sources = [Run(path) for path in runs]
    existing = [Run(out)] if (Path(out) / MANIFEST).exists() else []
    _require_alike(existing + sources)
    for merged, source in product(existing, sources):
        _require_current(merged, source)
    first = sources[0]
    item_lines = (line for _, line in whole_lines(first.path / ITEMS))
    merged = Run.prepare(Path(out), replace(first.manifest, arms=(), retired=()), item_lines)
    for source in sources:
        for arm in source.manifest.arms:
            _copy(source, arm, merged)
    return status(out)


def _require_alike(runs: Sequence[Run]) -> None:
    seen: dict[str, tuple[Run, Arm]] = {}
    for run in runs:
        if differing := runs[0].manifest.differences(run.manifest):
            raise InputError(
                f"{runs[0].path} and {run.path} measure different things: {'; '.join(differing)}."
            )
        for arm in run.manifest.arms:
            other_run, other = seen.setdefault(arm.name, (run, arm))
            if differing := differences(other.subject, arm.subject):
                raise InputError(
                    f"{arm.name} is not the same in {other_run.path} and {run.path}: "
                    f"{'; '.join(differing)}."
                )


def _require_current(merged: Run, source: Run) -> None:
    """Results that were set aside must not live on in an earlier merge."""
    current = {arm.name: arm for arm in merged.manifest.arms}
    for retired in (arm for arm in source.manifest.retired if arm.name in current):
        stale = _checksums(source, retired) & _checksums(merged, current[retired.name])
        if stale and not merged.path.samefile(source.path):
            raise InputError(
                f"{merged.path} holds results of {retired.name} that {source.path} has since set "
                "aside. Merge into a new folder."
            )


def _checksums(run: Run, arm: Arm) -> set[int]:
    return {line.checksum for path in run.journal_paths(arm) for line in scan(path)}


def _copy(source: Run, arm: Arm, merged: Run) -> None:
    target = merged.manifest.arm_for(arm.name, arm.subject)
    merged.add_arms([target])
    with merged.journal(target, "merged").claimed() as journal:
        ledger = merged.ledger(target)
        held = _checksums(merged, target)
        for path in source.journal_paths(arm):
            with path.open("rb") as file:
                # Failed attempts are copied too, since they were paid for.
                for line in scan(path):
                    repeated = line.entry.outcome == "failed" and line.checksum in held
                    if not (repeated or ledger.settled(line.entry.item)):
                        file.seek(line.offset)
                        ledger.add(journal.append(file.readline()))
