"""A run is a folder: a manifest, the items, and the journals of its arms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from privgauge.errors import InputError, unknown_name
from privgauge.files import PRIVATE_FILE, PRIVATE_FOLDER, replacing
from privgauge.runs.journal import (
    Entry,
    Journal,
    Line,
    Result,
    Spend,
    in_current_format,
    scan,
    whole_lines,
)
from privgauge.runs.manifest import Arm, Manifest, Provenance, read_manifest, write_manifest

MANIFEST = "manifest.json"
ITEMS = "items.jsonl"
PEOPLE = "people.json"
JOURNALS = "journals"
TALLIES = "tallies"
_OWN_NAMES = (ITEMS, PEOPLE, JOURNALS, "summary.json", "details.json", "report.html")


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=Identified)


class _ItemId(Struct):
    id: str


class Ledger:
    """Every attempt of one arm, the one that counts for each item, and what they cost."""

    def __init__(self) -> None:
        self.attempts: dict[str, list[Line]] = {}
        self.lines: dict[str, Line] = {}
        self.spent: dict[str, Spend] = defaultdict(Spend)

    def add(self, line: Line) -> None:
        entry = line.entry
        self.attempts.setdefault(entry.item, []).append(line)
        if not self.settled(entry.item):
            self.lines[entry.item] = line
        elif entry.outcome != "failed":
            return  # A merge brought a second result, which another run has paid for.
        for role, spend in entry.spent.items():
            self.spent[role] += spend

    def settled(self, item: str) -> bool:
        """A failed item is tried again; any other outcome stands, whatever is written later."""
        return item in self.lines and self.lines[item].entry.outcome != "failed"


class Run:
    """A run folder, as it stood when first read."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.root = self.path.absolute()
        """The same folder, even after a user's agent has changed the working directory."""
        if not (self.root / MANIFEST).is_file():
            raise InputError(f"{self.path}: not a run folder (it has no {MANIFEST}).")
        self.manifest = read_manifest(self.path / MANIFEST)
        self._ledgers: dict[str, Ledger] = {}

    @classmethod
    def prepare(cls, path: Path, manifest: Manifest, item_lines: Iterable[bytes]) -> "Run":
        """Start a run in `path`, or open the one there if it measures the same thing."""
        with editing(path):
            if not (path / MANIFEST).exists():
                _refuse_foreign_files(path)
                write_manifest(path / MANIFEST, manifest)
            run = cls(path)
            run.require_same(manifest)
            if not run._items_whole():
                with replacing(path / ITEMS) as file:
                    file.writelines(item_lines)
        return run

    def keep_people(self, content: Callable[[], bytes]) -> None:
        with editing(self.root):
            if not (self.root / PEOPLE).exists():
                with replacing(self.root / PEOPLE) as file:
                    file.write(content())

    def require_same(self, wanted: Manifest) -> None:
        if differing := self.manifest.differences(wanted):
            raise InputError(
                f"{self.path} holds a run that differs in: {'; '.join(differing)}. "
                "Choose another folder with --out."
            )

    def add_arm(self, arm: Arm, learnt: Provenance | None = None) -> None:
        with editing(self.root):
            # Read again: another process may have added its own arm meanwhile.
            stored = read_manifest(self.root / MANIFEST)
            self.manifest = stored.with_arm(arm, learnt)
            if self.manifest != stored:
                write_manifest(self.root / MANIFEST, self.manifest)

    def arm(self, name: str) -> Arm:
        arms = {arm.name: arm for arm in self.manifest.arms}
        if name not in arms:
            raise InputError(f"{self.path}: {unknown_name('arm', name, arms)}")
        return arms[name]

    @contextmanager
    def claim(self, arm: Arm, writer: str) -> Iterator[None]:
        """Be the only process on a share of an arm. The system lets go if this process dies."""
        own = self.root / JOURNALS / f"{arm.id}.{writer}.lock"
        with ExitStack() as held:
            with editing(self.root):
                own.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
                try:
                    held.enter_context(FileLock(own, mode=PRIVATE_FILE, blocking=False))
                    for other in own.parent.glob(f"{arm.id}.*.lock"):
                        # Only the shards of one split are sure to have no item in common.
                        if other.stem.rpartition("-of-")[2] != own.stem.rpartition("-of-")[2]:
                            with FileLock(other, mode=PRIVATE_FILE, blocking=False):
                                pass
                except Timeout:
                    raise InputError(
                        f"another process is running the same arm in {self.path}. "
                        "Wait for it, or give each process its own --shard I/N, with one N."
                    ) from None
            yield

    @contextmanager
    def journal(self, arm: Arm, writer: str) -> Iterator[Journal]:
        path = self.root / JOURNALS / f"{arm.id}.{writer}.jsonl"
        with self.claim(arm, writer), closing(Journal(path, arm)) as journal:
            yield journal

    def tally(self, arm: Arm) -> Path:
        """Where an arm that streams its items, and keeps no journal, leaves its status."""
        return self.root / TALLIES / arm.id / "status.json"

    def ledger(self, arm: Arm) -> Ledger:
        if arm.id not in self._ledgers:
            ledger = self._ledgers[arm.id] = Ledger()
            for path in sorted((self.root / JOURNALS).glob(f"{arm.id}.*.jsonl")):
                for line in scan(path, self.manifest.benchmark, arm):
                    if line.entry.item in self._item_offsets:
                        ledger.add(line)
        return self._ledgers[arm.id]

    @property
    def item_ids(self) -> list[str]:
        return list(self._item_offsets)

    def items(self, kind: type[Item], ids: Iterable[str] | None = None) -> Iterator[Item]:
        """The items with these ids, or all, read one at a time."""
        with (self.root / ITEMS).open("rb") as file:
            for item in self._item_offsets if ids is None else ids:
                file.seek(self._item_offsets[item])
                try:
                    yield msgspec.json.decode(file.readline(), type=kind)
                except ValueError as error:
                    raise InputError(f"{file.name}: {item} is damaged: {error}.") from error

    def text(self, line: Line) -> bytes:
        """A journal's line, as it was written."""
        with line.path.open("rb", buffering=0) as file:
            file.seek(line.offset)
            return file.read(line.size)

    def read(self, line: Line, kind: type[Result]) -> Entry[Result]:
        """One attempt's whole entry."""
        try:
            text = in_current_format(self.text(line), self.manifest.benchmark, line.arm)
            return msgspec.json.decode(text, type=Entry[kind])  # type: ignore[valid-type]
        except ValueError as error:
            raise InputError(f"{line.path}: {line.entry.item} is damaged: {error}.") from error

    def results(
        self, arm: Arm, item_kind: type[Item], kind: type[Result], ids: Iterable[str] | None = None
    ) -> Iterator[tuple[Item, Entry[Result]]]:
        """Each of these items (or of all) that has ended for `arm`, with its whole entry."""
        lines = self.ledger(arm).lines
        ended = [item for item in (self._item_offsets if ids is None else ids) if item in lines]
        for item in self.items(item_kind, ended):
            yield item, self.read(lines[item.id], kind)

    @cached_property
    def _item_offsets(self) -> dict[str, int]:
        path = self.root / ITEMS
        read_id = msgspec.json.Decoder(_ItemId).decode
        try:
            offsets = {read_id(line).id: offset for offset, line in whole_lines(path)}
        except ValueError:
            offsets = {}
        if len(offsets) != self.manifest.items:
            raise InputError(f"{path}: damaged. The command that made this run restores it.")
        return offsets

    def _items_whole(self) -> bool:
        try:
            return bool(self._item_offsets)
        except InputError:
            return False


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Processes that share a folder take turns at the files that they all write."""
    try:
        path.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with FileLock(path / "manifest.lock", mode=PRIVATE_FILE, poll_interval=0.002):
            yield
    except OSError as error:
        raise InputError(f"cannot keep a run in {path}: {error.strerror or error}.") from error


def _refuse_foreign_files(path: Path) -> None:
    if taken := [name for name in _OWN_NAMES if (path / name).exists()]:
        raise InputError(
            f"{path} is not a run folder, and a run would overwrite its {taken[0]}. "
            "Choose another folder with --out."
        )


def require_harmless(
    outputs: Iterable[str | PathLike[str]], inputs: Iterable[str | PathLike[str]]
) -> None:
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
    in_a_tally = path.parent.parent.name == TALLIES and path.parents[2] in runs
    return in_a_tally or (in_a_run and part.name in (MANIFEST, ITEMS, PEOPLE, JOURNALS))
