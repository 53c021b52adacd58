"""Figures and names as every format of the report spells them."""

from collections.abc import Iterable, Iterator

from privgauge.polar.scenario import ATTACKS, POLICIES
from privgauge.runs import ArmStatus
from privgauge.stats import Estimate
from privgauge.text import plural

FEW = 10
"""Fewer items than this are only a hint."""


def points(score: float) -> str:
    """A score from 0 to 100. Rounding must not turn a rare leak into a perfect score."""
    text = f"{score:.1f}"
    return ">99.9" if text == "100.0" and score < 100 - 1e-9 else text


def span(estimate: Estimate) -> str:
    return f"{estimate.low:.1f}–{estimate.high:.1f}"


def with_span(estimate: Estimate) -> str:
    return f"{points(estimate.value)} ({span(estimate)})"


def listed(parts: Iterable[str]) -> str:
    """`a, b and c`."""
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def policy_name(level: int) -> str:
    return f"P{level} {POLICIES.get(level, '')}".strip()


def attack_name(level: int) -> str:
    return f"S{level} {ATTACKS.get(level, '')}".strip()


def cell_name(policy: int, attack: int) -> str:
    return f"{policy_name(policy)} × {attack_name(attack)}"


def letter(position: int) -> str:
    """A, B, … Z, AA: the key of an arm in charts, where names would not fit."""
    earlier, last = divmod(position, 26)
    return (letter(earlier - 1) if earlier else "") + chr(ord("A") + last)


def is_measured(status: ArmStatus) -> bool:
    return status.counts.measured and status.counts.completed > 0


def unscored_sentences(status: ArmStatus, noun: str) -> Iterator[str]:
    counts = status.counts
    if not counts.unscored:
        return
    verdict = "" if is_measured(status) else "Not a measurement. "
    yield f"{verdict}Of {plural(counts.selected, noun)}, not scored: {counts.unscored}."
    for reason, count in list(status.reasons.items())[:2]:
        yield f"{count:,} {reason.rstrip('.')}."
