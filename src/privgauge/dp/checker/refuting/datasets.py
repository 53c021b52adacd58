"""Datasets as runs of equal values, so that one of a billion elements is cheap."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate, groupby

from msgspec import Struct

Run = tuple[Fraction, int]


class Dataset(Struct, frozen=True):
    runs: tuple[Run, ...]

    @classmethod
    def of(cls, runs: Iterable[Run]) -> "Dataset":
        groups = groupby((run for run in runs if run[1] > 0), key=lambda run: run[0])
        return cls(tuple((value, sum(count for _, count in group)) for value, group in groups))

    @property
    def size(self) -> int:
        return sum(count for _, count in self.runs)

    def edges(self) -> list[int]:
        """The first position of each run, and the position after the last."""
        return list(accumulate((count for _, count in self.runs), initial=1))

    def at(self, position: int) -> Fraction:
        for value, count in self.runs:
            position -= count
            if position <= 0:
                return value
        raise IndexError(position)


class Neighbours(Struct, frozen=True):
    """Two datasets that are neighbours by construction: only the middle element differs."""

    before: tuple[Run, ...]
    old: Fraction
    new: Fraction
    after: tuple[Run, ...]

    @property
    def position(self) -> int:
        return 1 + sum(count for _, count in self.before)

    def first(self) -> Dataset:
        return Dataset.of((*self.before, (self.old, 1), *self.after))

    def second(self) -> Dataset:
        return Dataset.of((*self.before, (self.new, 1), *self.after))

    def swapped(self) -> "Neighbours":
        return Neighbours(self.before, self.new, self.old, self.after)


def decimal(value: float, digits: int = 17) -> Fraction:
    """The number that the float is printed as, so that a witness is exactly what it shows."""
    return Fraction(repr(float(f"{value:.{digits}g}")))
