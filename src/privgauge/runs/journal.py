"""Append-only JSON Lines files of finished items: a run's only truth."""

import codecs
import json
import logging
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from privgauge.chat import Usage
from privgauge.errors import MeasurementError
from privgauge.files import private_opener, reading
from privgauge.json_files import encode_json
from privgauge.runs.format1 import upgrade_line
from privgauge.runs.manifest import Arm
from privgauge.runs.transcript import Outcome

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# A line ends with the checksum of all before it, since damage can leave valid JSON.
_CHECKSUM = b',"crc":"%08x"}\n'
_CHECKSUM_BYTES = len(_CHECKSUM % 0)
_AS_JSON_ESCAPES = "privgauge.json"
_BUFFER_BYTES = 2**18


class Spend(Struct, frozen=True):
    """What one role was asked for. `seconds` adds up the waits for its replies."""

    requests: int = 0
    seconds: float = 0.0
    usage: Usage = Usage()

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.requests + other.requests, self.seconds + other.seconds, self.usage + other.usage
        )


class Entry(Struct, Generic[Result], frozen=True, omit_defaults=True, kw_only=True):
    """One line of a journal: how one attempt at one item ended for one arm."""

    arm: str
    item: str
    outcome: Outcome
    reason: str = ""
    ended: str = ""
    """When, in ISO 8601 and UTC. Empty for a result that was imported, or stored in format 1."""
    seconds: float = 0.0
    spent: dict[str, Spend] = {}
    served: dict[str, tuple[str, ...]] = {}
    """By role, the models that answered, as their service names them."""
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

    arm: Arm
    path: Path
    offset: int
    size: int
    checksum: int
    entry: Entry[Any]


_read_head = msgspec.json.Decoder(Entry[_Skipped]).decode


def timestamp(seconds: float | None = None) -> str:
    """That time since the epoch, or now, as an entry gives it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def encode_line(record: Struct) -> bytes:
    """ASCII only, so that no reader can take a Unicode line separator for the end of a line."""
    line = encode_json(record).replace(b"\x7f", rb"\u007f") + b"\n"
    return line if line.isascii() else line.decode().encode("ascii", _AS_JSON_ESCAPES)


def _escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_AS_JSON_ESCAPES, _escaped)


def encode_entry(entry: Entry[Any]) -> bytes:
    body = encode_line(entry).removesuffix(b"}\n")
    return body + _CHECKSUM % zlib.crc32(body)


def in_current_format(text: bytes, benchmark: str, arm: Arm) -> bytes:
    """A journal's line as this release would have written it. ValueError if it is damaged."""
    body, end = text[:-_CHECKSUM_BYTES], text[-_CHECKSUM_BYTES:]
    return text if end == _CHECKSUM % zlib.crc32(body) else upgrade_line(text, benchmark, arm)


def whole_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line with its offset, leaving out a last one that a crash cut short."""
    offset = 0
    with reading(path), path.open("rb", _BUFFER_BYTES) as file:
        for line in file:
            if line.endswith(b"\n"):
                yield offset, line
            offset += len(line)


def scan(path: Path, benchmark: str, arm: Arm) -> Iterator[Line]:
    """The entries of a journal. A damaged line is reported, and its item counts as pending."""
    for number, (offset, text) in enumerate(whole_lines(path), start=1):
        try:
            entry = _read_head(in_current_format(text, benchmark, arm))
        except (ValueError, RecursionError):
            if text.strip():
                log.warning("%s: line %d is damaged and is left out.", path, number)
        else:
            yield Line(arm, path, offset, len(text), zlib.crc32(text), entry)


class Journal:
    """The writing end of one journal, for a process that has claimed it."""

    def __init__(self, path: Path, arm: Arm) -> None:
        self.path, self._arm = path, arm
        with self._writing():
            self._file = open(path, "a+b", buffering=0, opener=private_opener)  # noqa: SIM115
            # A last line that a crash cut short would spoil the next one.
            self._end = max((start + len(line) for start, line in whole_lines(path)), default=0)
            self._file.truncate(self._end)

    def append(self, text: bytes) -> Line:
        """Hand a line to the system at once, so that a kill cannot lose it."""
        offset, written = self._end, 0
        try:
            while written < len(text):
                written += self._file.write(text[written:])
        except OSError:
            with self._writing():
                self._file.truncate(offset)
                raise
        self._end += written
        return Line(self._arm, self.path, offset, written, zlib.crc32(text), _read_head(text))

    def close(self) -> None:
        with self._file, self._writing():
            os.fsync(self._file.fileno())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise MeasurementError(
                f"cannot write {self.path}: {error.strerror or error}. Finished results are "
                "kept; mend that, then run the same command to resume."
            ) from error
