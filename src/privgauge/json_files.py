"""Writing JSON, and the one reader of its files: an array, JSON Lines, or a single object."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec

from privgauge.errors import InputError
from privgauge.files import MEGABYTE, reading

_NOT_SPACE = re.compile(r"\S|\Z")
_FIRST_OBJECT = re.compile(rb"(?P<array>\[\r?\n(?P<indent>[ \t]*))?(?=\{)")
_CHUNK_BYTES = 2**18


def encode_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # A lone surrogate, which JSON can escape.
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def stream_values(path: Path, longest: int) -> Iterator[Any]:
    """The elements of a file's array, or else the values that follow each other in it.

    One is in memory at a time, and may have `longest` characters.
    """
    done = 0
    with reading(path), suppress(ValueError, RecursionError):
        for piece in _objects_by_layout(path, min(longest, MEGABYTE)):
            yield msgspec.json.decode(piece)
            done += 1
        return
    yield from islice(_values_by_parsing(path, longest), done, None)


def _objects_by_layout(path: Path, longest: int) -> Iterator[bytes]:
    """Cut a file wherever a line opens an object at the first one's indent, or raise ValueError.

    That is only a guess, but a piece that decodes was cut right. It takes a third of the time.
    """
    if not path.is_file():
        raise ValueError("A pipe cannot be read a second time.")
    with path.open("rb") as file:
        if not (first := _FIRST_OBJECT.match(text := file.read(_CHUNK_BYTES))):
            raise ValueError("It does not begin with an object.")
        start, boundary = first.end(), b"\n" + (first["indent"] or b"") + b"{"
        comma, bracket = (b",", b"]") if first["array"] else (b"", b"")
        while True:
            if (end := text.find(boundary, start)) >= 0:
                yield _before(comma, text[start:end], longest)
                start = end + len(boundary) - 1
            elif len(text) - start <= longest and (more := file.read(_CHUNK_BYTES)):
                text, start = text[start:] + more, 0
            else:
                yield _before(bracket, text[start:], longest)
                return


def _before(mark: bytes, piece: bytes, longest: int) -> bytes:
    if len(piece) > longest or not (piece := piece.rstrip(b" \t\r\n")).endswith(mark):
        raise ValueError("An object is too long, or lacks the mark that follows it.")
    return piece.removesuffix(mark)


def _values_by_parsing(path: Path, longest: int) -> Iterator[Any]:
    """For any layout, for what only Python's decoder takes, such as NaN, and to name a fault."""
    with reading(path), path.open(encoding="utf-8-sig") as file:
        window = _Window(path, file, longest)
        if not window.skip("["):
            while window.peek():
                yield window.value()
            return
        if window.peek() != "]":
            yield window.value()
            while window.skip(","):
                yield window.value()
        if not window.skip("]") or window.peek():
            raise window.refusal("expecting a comma, or the array and the file to end")


def read_values(path: Path, limit: int = 200 * MEGABYTE) -> list[Any]:
    """All the values of a file of at most `limit` bytes. An empty file has none."""
    with reading(path):
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB.")
        if path.is_file():
            with suppress(ValueError, RecursionError):
                whole = msgspec.json.decode(path.read_bytes())
                return whole if isinstance(whole, list) else [whole]
    return list(stream_values(path, limit))


def read_json(path: Path, limit: int = 50 * MEGABYTE) -> Any:
    """The object in a file. Any other content is given as a list, for the caller to refuse."""
    values = read_values(path, limit)
    return values[0] if len(values) == 1 else values


class _Window:
    """Feeds the standard decoder the part of a file that is sure to hold the next value.

    ijson would do this, but its memory grows with the square of the nesting depth.
    """

    def __init__(self, path: Path, file: IO[str], longest: int) -> None:
        self._path, self._longest = path, longest
        self._chunks = iter(lambda: file.read(MEGABYTE), "")
        self._decode = json.JSONDecoder().raw_decode
        self._text, self._position, self._first_line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        while True:
            found = _NOT_SPACE.search(self._text, self._position)
            assert found is not None
            self._position = found.start()
            if len(self._text) - self._position > self._longest or not self._slide():
                return found[0]

    def skip(self, mark: str) -> bool:
        if present := self.peek() == mark:
            self._position += 1
        return present

    def value(self) -> Any:
        self.peek()
        start = self._position
        try:
            value, self._position = self._decode(self._text, start)
        except ValueError as error:
            cause = re.sub(r"( starting)? at$", "", getattr(error, "msg", str(error)))
            if len(self._text) - start > self._longest:
                cause += f", or a record is over the limit of {self._longest:,} characters"
            self._position = getattr(error, "pos", start)
            raise self.refusal(cause) from error
        if self._position - start > self._longest:
            limit = f"the limit of {self._longest:,} characters"
            raise InputError(f"{self._path}: the record up to line {self._line()} is over {limit}.")
        return value

    def refusal(self, cause: str) -> InputError:
        line = self._line()
        return InputError(f"{self._path}: line {line} is cut off, or not valid JSON: {cause}.")

    def _line(self) -> int:
        return self._first_line + self._text.count("\n", 0, self._position)

    def _slide(self) -> bool:
        """Read on, if the file has more."""
        if more := list(islice(self._chunks, self._longest // MEGABYTE + 1)):
            self._first_line = self._line()
            self._text, self._position = "".join([self._text[self._position :], *more]), 0
        return bool(more)
