"""Records that travel inside the page as JSON Lines, within a limit of size."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

import msgspec

from privgauge.files import MEGABYTE

SIZE_LIMIT = 20 * MEGABYTE
LONGEST_TEXT = 30_000

Item = TypeVar("Item")


class Shelf:
    """The page reads line N as record N, so a text that many records share is stored once."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []
        self.size = 0
        self._shared: dict[bytes, int] = {}

    def add(self, record: Any) -> None:
        self._append(_encode(record))

    def share(self, record: Any) -> int:
        """The number by which other records refer to this one."""
        line = _encode(record)
        if line not in self._shared:
            self._shared[line] = len(self.lines)
            self._append(line)
        return self._shared[line]

    def _append(self, line: bytes) -> None:
        self.lines.append(line)
        self.size += len(line)


def _encode(record: Any) -> bytes:
    # Without `<`, nothing can end the script element that holds the data.
    return msgspec.json.encode(record).replace(b"<", rb"\u003c") + b"\n"


def shortened(text: str, longest: int = LONGEST_TEXT) -> str:
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def in_turns(groups: Iterable[Sequence[Item]]) -> Iterator[Item]:
    """The first of every group, then the second of every group, and so on."""
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)
