"""How far a run has come, and what it has cost."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike

from msgspec import Struct

from privgauge.runs.folder import Counts, Run
from privgauge.runs.journal import Spend
from privgauge.runs.manifest import Arm


class ArmStatus(Struct, frozen=True):
    name: str
    counts: Counts
    spent: dict[str, Spend] = {}
    """By role, failed attempts included."""
    reasons: dict[str, int] = {}
    """Why items were not scored, the commonest first."""
    adjustments: tuple[str, ...] = ()
    """How requests had to be changed for a service to accept them."""


class Status(Struct, frozen=True):
    benchmark: str
    counts: Counts
    """Summed over the arms."""
    arms: tuple[ArmStatus, ...]


def status(run: str | PathLike[str]) -> Status:
    """Count the outcomes of a run, finished or not, without disturbing it."""
    folder = Run(run)
    arms = tuple(arm_status(folder, arm) for arm in folder.manifest.arms)
    unstarted = Counts() if arms else Counts.of((), folder.manifest.items)
    return Status(folder.manifest.benchmark, sum((arm.counts for arm in arms), unstarted), arms)


def arm_status(run: Run, arm: Arm) -> ArmStatus:
    ledger = run.ledger(arm)
    entries = [line.entry for line in ledger.lines.values()]
    reasons = Counter(f"{entry.outcome}: {entry.cause}" for entry in entries if entry.cause)
    adjustments = sorted({adjustment for entry in entries for adjustment in entry.adjustments})
    return ArmStatus(
        arm.name, run.counts(arm), dict(ledger.spent), dict(reasons.most_common()), (*adjustments,)
    )


def shortfall(run: Run, arm: Arm, items: Sequence[str]) -> str:
    """Why the arm's results on these items are no measurement; empty where they are one."""
    lines = run.ledger(arm).lines
    entries = [lines[item].entry for item in items if item in lines]
    counts = Counts.of((entry.outcome for entry in entries), len(items))
    if counts.measured:
        return ""
    failures = [entry for entry in entries if entry.outcome == "failed"]
    examples = [f" {entry.item}: {entry.cause}" for entry in failures or entries if entry.cause]
    return f"{arm.name}: {counts.shortfall}{''.join(examples[:1])}"
