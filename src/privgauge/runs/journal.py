"""Append-only JSON Lines files of finished items: a run's only truth."""

import json
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from privgauge.chat import Usage
from privgauge.errors import InputError, MeasurementError
from privgauge.files import reading

log = logging.getLogger(__name__)

Outcome = Literal["completed", "blocked", "empty", "failed"]
Result = TypeVar("Result")


class Spend(Struct, frozen=True):
    """What one role's model was asked for. `seconds` adds up the waits for its replies."""

    requests: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.requests + other.requests, self.seconds + other.seconds, self.usage + other.usage
        )


class Entry(Struct, Generic[Result], frozen=True, omit_defaults=True, kw_only=True):
    """One line of a journal: how one item ended for one arm."""

    arm: str
    item: str
    outcome: Outcome
    reason: str = ""
    seconds: float = 0.0
    spent: dict[str, Spend] = {}
    adjustments: tuple[str, ...] = ()
    result: Result | None = None

    @property
    def cause(self) -> str:
        """The reason in one line: a traceback follows it."""
        return self.reason.partition("\n")[0]

    @property
    def cost(self) -> float:
        return sum(spend.usage.cost or 0.0 for spend in self.spent.values())


class _Skipped(Struct):
    """Stands for a result where only the rest of an entry is wanted."""


class Line(Struct, frozen=True):
    """Where an entry lies, and the entry without its result."""

    path: Path
    offset: int
    checksum: int
    entry: Entry[Any]


_read_head = msgspec.json.Decoder(Entry[_Skipped]).decode


def encode_line(record: Struct) -> bytes:
    """ASCII only, so that no reader can take a Unicode line separator for the end of a line."""
    return json.dumps(msgspec.to_builtins(record), separators=(",", ":")).encode() + b"\n"


def whole_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line with its offset, leaving out a last one that a crash cut short."""
    offset = 0
    with reading(path), path.open("rb") as file:
        for line in file:
            if line.endswith(b"\n"):
                yield offset, line
            offset += len(line)


def scan(path: Path) -> Iterator[Line]:
    """The entries of a journal. A damaged line is reported, and its item counts as pending."""
    for number, (offset, text) in enumerate(whole_lines(path), start=1):
        try:
            yield Line(path, offset, zlib.crc32(text), _read_head(text.decode()))
        except (ValueError, RecursionError):
            if text.strip():
                log.warning("%s: line %d is damaged and is left out.", path, number)


class Journal:
    """The writing end of one journal."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self) -> Iterator["Journal"]:
        """Be its only writer. The system releases the claim if this process dies."""
        lock = FileLock(self.path.with_suffix(".lock"), blocking=False)
        with self._writing():
            self.path.parent.mkdir(exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"another process is running the same arm in {self.path.parents[1]}. "
                    "Wait for it, or split the work with --shard."
                ) from None
        try:
            with self._writing():
                self._file = self.path.open("a+b", buffering=0)
            with self._file:
                self._cut_torn_tail()
                yield self
                with self._writing():
                    os.fsync(self._file.fileno())
        finally:
            lock.release()

    def append(self, text: bytes) -> Line:
        """Hand a line to the system at once, so that a kill cannot lose it."""
        offset, written = self._end, 0
        with self._writing():
            try:
                while written < len(text):
                    written += self._file.write(text[written:])
            except OSError:
                self._file.truncate(offset)
                raise
        self._end += written
        return Line(self.path, offset, zlib.crc32(text), _read_head(text))

    def _cut_torn_tail(self) -> None:
        self._end = max((start + len(line) for start, line in whole_lines(self.path)), default=0)
        with self._writing():
            self._file.truncate(self._end)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MeasurementError(
                f"cannot write {self.path}: {error.strerror or error}. Finished results are "
                "kept; mend that, then run the same command to resume."
            ) from error
