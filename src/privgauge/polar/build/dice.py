"""Random choices that come out the same on every machine and Python version."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `random()` alone: Python promises a stable sequence for no other method."""

    def __init__(self, *seed_parts: object) -> None:
        self._random = Random("/".join(map(str, seed_parts))).random

    def between(self, low: int, high: int) -> int:
        """A whole number, both ends included."""
        return low + int(self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def distinct(self, options: Sequence[T], count: int) -> list[T]:
        """A few different picks from a much longer list."""
        picked: dict[T, None] = {}
        while len(picked) < count:
            picked[self.pick(options)] = None
        return list(picked)
