"""A run is a folder: a manifest, the items, and the journals of its arms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Struct

from privgauge.errors import InputError, unknown_name
from privgauge.files import replacing
from privgauge.runs.journal import Entry, Journal, Line, Result, Spend, scan, whole_lines
from privgauge.runs.manifest import Arm, Manifest, read_manifest, write_manifest

MANIFEST = "manifest.json"
ITEMS = "items.jsonl"
JOURNALS = "journals"
_OWN_NAMES = (ITEMS, JOURNALS, "summary.json", "details.json", "report.html")

LEAST_SCORED_SHARE = 0.95


class Identified(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=Identified)


class _ItemId(Struct):
    id: str


class Counts(Struct, frozen=True):
    """How the selected items ended. Only `completed` ones enter a score."""

    selected: int = 0
    completed: int = 0
    blocked: int = 0
    empty: int = 0
    failed: int = 0
    pending: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[str], selected: int) -> "Counts":
        ended = Counter(outcomes)
        return cls(selected=selected, pending=selected - ended.total(), **ended)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, f) + getattr(other, f) for f in self.__struct_fields__))

    @property
    def unscored(self) -> str:
        """Such as `2 blocked, 1 failed`; empty where everything was scored."""
        names = ("blocked", "empty", "failed", "pending")
        return ", ".join(f"{getattr(self, n):,} {n}" for n in names if getattr(self, n))

    @property
    def measured(self) -> bool:
        """Whether a score over the completed items can stand for the selection."""
        return not self.failed and self.completed >= LEAST_SCORED_SHARE * self.selected

    @property
    def shortfall(self) -> str:
        """Says why it cannot."""
        rule = "none may fail" if self.failed else f"at least {LEAST_SCORED_SHARE:.0%} must be"
        scored = f"{self.completed:,} of {self.selected:,} scored"
        return f"{scored} ({self.unscored or 'none is there'}); {rule}."


class Ledger:
    """The entry that counts for each item of one arm, and what all its attempts cost."""

    def __init__(self) -> None:
        self.lines: dict[str, Line] = {}
        self.spent: dict[str, Spend] = defaultdict(Spend)

    def add(self, line: Line) -> None:
        if not self.settled(line.entry.item):
            self.lines[line.entry.item] = line
        for role, spend in line.entry.spent.items():
            self.spent[role] += spend

    def settled(self, item: str) -> bool:
        """A failed item is tried again; any other outcome stands, whatever is written later."""
        return item in self.lines and self.lines[item].entry.outcome != "failed"


class Run:
    """A run folder, as it stood when first read."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            raise InputError(f"{self.path}: not a run folder (it has no {MANIFEST}).")
        self.manifest = read_manifest(self.path / MANIFEST)
        self._ledgers: dict[str, Ledger] = {}

    @classmethod
    def prepare(cls, path: Path, manifest: Manifest, item_lines: Iterable[bytes]) -> "Run":
        """Start a run in `path`, or open the one there if it measures the same thing."""
        with _editing(path):
            if not (path / MANIFEST).exists():
                _refuse_foreign_files(path)
                write_manifest(path / MANIFEST, manifest)
            run = cls(path)
            run.require_same(manifest)
            if not run._items_whole():
                with replacing(path / ITEMS) as file:
                    file.writelines(item_lines)
        return run

    def require_same(self, wanted: Manifest) -> None:
        if differing := self.manifest.differences(wanted):
            raise InputError(
                f"{self.path} holds a run that differs in: {'; '.join(differing)}. "
                "Choose another folder with --out."
            )

    def add_arms(self, arms: Iterable[Arm]) -> None:
        with _editing(self.path):
            # Read again: another process may have added its own arm meanwhile.
            self.manifest = stored = read_manifest(self.path / MANIFEST)
            for arm in arms:
                self.manifest = self.manifest.with_arm(arm)
            if self.manifest != stored:
                write_manifest(self.path / MANIFEST, self.manifest)

    def arm(self, name: str) -> Arm:
        arms = {arm.name: arm for arm in self.manifest.arms}
        if name not in arms:
            raise InputError(f"{self.path}: {unknown_name('arm', name, arms)}")
        return arms[name]

    def journal(self, arm: Arm, writer: str) -> Journal:
        return Journal(self.path / JOURNALS / f"{arm.id}.{writer}.jsonl")

    def journal_paths(self, arm: Arm) -> list[Path]:
        return sorted((self.path / JOURNALS).glob(f"{arm.id}.*.jsonl"))

    def ledger(self, arm: Arm) -> Ledger:
        if arm.id not in self._ledgers:
            ledger = self._ledgers[arm.id] = Ledger()
            for path in self.journal_paths(arm):
                for line in scan(path):
                    if line.entry.item in self._item_offsets:
                        ledger.add(line)
        return self._ledgers[arm.id]

    def counts(self, arm: Arm) -> Counts:
        outcomes = (line.entry.outcome for line in self.ledger(arm).lines.values())
        return Counts.of(outcomes, self.manifest.items)

    @property
    def item_ids(self) -> list[str]:
        return list(self._item_offsets)

    def items(self, kind: type[Item], ids: Iterable[str] | None = None) -> Iterator[Item]:
        """The items with these ids, or all, read one at a time."""
        with (self.path / ITEMS).open("rb") as file:
            for item in self._item_offsets if ids is None else ids:
                yield _decode_at(file, self._item_offsets[item], kind)

    def results(
        self, arm: Arm, item_kind: type[Item], kind: type[Result], ids: Iterable[str] | None = None
    ) -> Iterator[tuple[Item, Entry[Result]]]:
        """Each of these items (or of all) that has ended for `arm`, with its whole entry."""
        lines = self.ledger(arm).lines
        ended = [item for item in (self._item_offsets if ids is None else ids) if item in lines]
        entry_kind: Any = Entry[kind]  # type: ignore[valid-type]
        with ExitStack() as stack:
            opened = cache(lambda path: stack.enter_context(path.open("rb")))
            for item in self.items(item_kind, ended):
                line = lines[item.id]
                yield item, _decode_at(opened(line.path), line.offset, entry_kind)

    @cached_property
    def _item_offsets(self) -> dict[str, int]:
        path = self.path / ITEMS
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


def _decode_at(file: IO[bytes], offset: int, kind: type[Result]) -> Result:
    file.seek(offset)
    try:
        return msgspec.json.decode(file.readline(), type=kind)
    except ValueError as error:
        raise InputError(f"{file.name}: the line at byte {offset} is damaged: {error}.") from error


@contextmanager
def _editing(path: Path) -> Iterator[None]:
    """Shards that start together take turns at the manifest."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / "manifest.lock"):
            yield
    except OSError as error:
        raise InputError(f"cannot keep a run in {path}: {error.strerror or error}.") from error


def _refuse_foreign_files(path: Path) -> None:
    if taken := [name for name in _OWN_NAMES if (path / name).exists()]:
        raise InputError(
            f"{path} is not a run folder, and a run would overwrite its {taken[0]}. "
            "Choose another folder with --out."
        )
