"""Naming arms: a run stands for all of its arms, and `RUN::ARM` for one."""

import os
from collections.abc import Sequence
from shlex import quote

from msgspec import Struct

from privgauge import polar
from privgauge.errors import InputError, unknown_name
from privgauge.report.sources import Results, StrPath, load, path_of
from privgauge.runs import Counts

SEPARATOR = "::"

Choice = StrPath | Results | tuple[StrPath | Results, str]
"""A run, `RUN::ARM`, or a run and an arm's name."""


class Side(Struct, frozen=True):
    """One arm of one run."""

    results: Results
    arm: str

    @property
    def counts(self) -> Counts:
        return self.results.arm(self.arm).status.counts

    def __str__(self) -> str:
        return f"{path_of(self.results)}{SEPARATOR}{self.arm}"


def split(text: StrPath) -> tuple[StrPath, str | None]:
    """The run and the arm. A path that exists is never split."""
    run, separator, arm = str(text).partition(SEPARATOR)
    return (run, arm) if separator and not os.path.lexists(text) else (text, None)


def choose(choice: Choice) -> tuple[Results, list[Side]]:
    source: StrPath | Results
    arm: str | None
    if isinstance(choice, tuple):
        source, arm = choice
    elif isinstance(choice, Results):
        source, arm = choice, None
    else:
        source, arm = split(choice)
    results = load(source)
    names = [each.name for each in results.arms] if arm is None else [_name(results, arm)]
    return results, [Side(results, name) for name in names]


def _name(results: Results, wanted: str) -> str:
    """An arm goes by its name, or by that of its defense or model if no other shares it."""
    names = [arm.name for arm in results.arms]
    if wanted in names:
        return wanted
    if isinstance(results, polar.Results):
        fitting = [arm.name for arm in results.arms if wanted in (arm.defense, arm.model)]
        if len(fitting) == 1:
            return fitting[0]
    raise InputError(f"{path_of(results)}: {unknown_name('arm', wanted, names)}")


def counterpart(side: Side, candidates: Sequence[Side]) -> Side:
    """The only candidate, or else the one of the same name."""
    fitting = [other for other in candidates if len(candidates) == 1 or other.arm == side.arm]
    if not fitting:
        raise which_arm(candidates)
    return fitting[0]


def which_arm(sides: Sequence[Side]) -> InputError:
    names = "".join(f"\n  {quote(str(side))}" for side in sides)
    return InputError(f"{path_of(sides[0].results)} has several arms. Say which is meant:{names}")
