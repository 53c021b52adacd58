"""Reading users' files and writing ours, with errors that name the file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, TypeVar
from uuid import uuid4

import msgspec

from privgauge.errors import InputError, MeasurementError, PrivgaugeError

Cached = TypeVar("Cached")

MEGABYTE = 1_000_000
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
_MAP_32 = b"\xdf"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn what goes wrong while reading `path` into an error that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply.") from error


def read_text(path: Path, limit: int = 50 * MEGABYTE) -> str:
    """A whole UTF-8 file of at most `limit` bytes, with or without a BOM."""
    with reading(path):
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB.")
        return path.read_text(encoding="utf-8-sig")


def private_opener(path: str, flags: int) -> int:
    """For `open`: a file that it creates is its owner's alone."""
    return os.open(path, flags, PRIVATE_FILE)


@contextmanager
def replacing(path: Path, *, shared: bool = False) -> Iterator[IO[bytes]]:
    """Write `path` whole or not at all, making its folder if need be.

    A file that exists keeps its mode. A new one is private, unless it is `shared`, which is for
    what can hold no document and no value.
    """
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}.tmp")
    try:
        path.parent.mkdir(0o777 if shared else PRIVATE_FOLDER, parents=True, exist_ok=True)
        try:
            with open(draft, "wb", opener=None if shared else private_opener) as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except (IsADirectoryError, NotADirectoryError, FileExistsError, PermissionError) as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from error
    except OSError as error:
        raise MeasurementError(f"cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str, *, shared: bool = False) -> None:
    """Replace `path` with UTF-8 text, atomically."""
    with replacing(path, shared=shared) as file:
        file.write(text.encode("utf-8"))


def read_cache(path: Path, shape: type[Cached]) -> Cached | None:
    """None where it is missing or damaged, since it can be worked out again."""
    with suppress(OSError, ValueError):
        return msgspec.msgpack.decode(path.read_bytes(), type=shape)
    return None


def write_cache(path: Path, value: object) -> None:
    """A folder that cannot be written can still be read and scored."""
    with suppress(PrivgaugeError), replacing(path) as file:
        file.writelines(_packed(value))


def _packed(value: object) -> Iterator[bytes]:
    """MessagePack. A dict comes entry by entry, so that a large one is not in memory twice."""
    if isinstance(value, dict):
        yield _MAP_32 + len(value).to_bytes(4)
        yield from map(msgspec.msgpack.encode, chain.from_iterable(value.items()))
    else:
        yield msgspec.msgpack.encode(value)
