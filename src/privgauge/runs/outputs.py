"""Keeping a command's output files off what must not be lost."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from privgauge.errors import InputError
from privgauge.runs.folder import ITEMS, JOURNALS, MANIFEST

StrPath = str | PathLike[str]


def require_harmless(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Refuse to write over an input, over any run's own records, or twice to one file."""
    taken = [Path(path).resolve() for path in inputs]
    for output in outputs:
        path = Path(output).resolve()
        if path.is_dir() or path in taken or _is_a_record(path, taken):
            raise InputError(f"cannot write {output}: it is a folder, or already in use here.")
        taken.append(path)


def _is_a_record(path: Path, runs: list[Path]) -> bool:
    part = path.parent if path.parent.name == JOURNALS else path
    in_a_run = part.parent in runs or (part.parent / JOURNALS).is_dir()
    return in_a_run and part.name in (MANIFEST, ITEMS, JOURNALS)
