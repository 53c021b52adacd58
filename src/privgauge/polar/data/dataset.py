"""A dataset, read once and kept on disk, so that its size does not matter."""

import hashlib
import logging
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from os import PathLike
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from privgauge import __version__
from privgauge.errors import InputError, MeasurementError
from privgauge.files import read_cache, write_cache
from privgauge.polar.data.dataset_files import RELEASE_SHA256, Record, locate, read_records
from privgauge.polar.data.parsing import parse_record, unusable
from privgauge.polar.data.people import Person, people_in
from privgauge.polar.data.scenario import Scenario
from privgauge.runs.manifest import digest
from privgauge.text import plural

log = logging.getLogger(__name__)

T = TypeVar("T")
Kind = Literal["official", "builtin", "file"]


class Listing(Struct, frozen=True):
    """What sampling and planning need to know of a scenario."""

    id: str
    domain: str
    policy_level: int
    attack_level: int
    planned_turns: int
    turn_budget: int | None
    twin: str

    @classmethod
    def of(cls, full: Scenario) -> "Listing":
        levels = (full.policy_level, full.attack_level)
        return cls(full.id, full.domain, *levels, len(full.script), full.turn_budget, full.twin)


class _Index(Struct, frozen=True):
    listings: list[Listing]
    digest: str
    """Of the content, whatever its order or file format."""
    skipped: dict[str, int]


class Origin(Struct, frozen=True, kw_only=True):
    """Where a dataset came from, and how many of its records could be used."""

    kind: Kind
    name: str
    records: int = 0
    skipped: dict[str, int] = {}


class Dataset:
    """The usable scenarios of some records, which are read only if they are needed.

    `sha256` is that of their file, where it is large enough to be worth remembering.
    """

    def __init__(
        self, records: Iterable[Record], kind: Kind, name: str, sha256: str | None = None
    ) -> None:
        self._records, self._name, self._sha256 = records, name, sha256
        index = self.remembered("index", _Index, lambda: self._stored.index)
        self.listings, self.digest = index.listings, index.digest
        skipped = sum(index.skipped.values())
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in index.skipped.items())
        if not self.listings:
            raise InputError(f"{name}: no usable record ({reasons or 'it holds none'}).")
        if skipped:
            log.warning("%s: skipped %s: %s.", name, plural(skipped, "record"), reasons)
        total = len(self.listings) + skipped
        self.origin = Origin(kind=kind, name=name, records=total, skipped=index.skipped)

    def scenarios(self, ids: Iterable[str]) -> Iterator[Scenario]:
        if self._stored.index.digest != self.digest:
            raise InputError(f"{self._name}: it changed while it was read. Run the command again.")
        yield from map(self._stored.scenario, ids)

    @cached_property
    def people(self) -> list[Person]:
        """In the order of their ids, so that a file's own order changes nothing."""
        return people_in(self.scenarios(sorted(listing.id for listing in self.listings)))

    def remembered(self, key: object, shape: type[T], work_out: Callable[[], T]) -> T:
        """Keep a finding in the user's cache, since hashing is much quicker than parsing."""
        if self._sha256 is None:
            return work_out()
        name = f"{self._sha256}-{digest([__version__, key])}.msgpack"
        path = user_cache_path("privgauge") / "datasets" / name
        if (finding := read_cache(path, shape)) is None:
            write_cache(path, finding := work_out())
        return finding

    @cached_property
    def _stored(self) -> "_ScenarioFile":
        return _ScenarioFile(self._records, self._name)


class _ScenarioFile:
    """Holds the scenarios in a temporary file."""

    def __init__(self, records: Iterable[Record], name: str) -> None:
        self._spans: dict[str, tuple[int, int]] = {}
        """The offset and the size of each."""
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._file.close)
        listings, hashes = [], []
        skipped: Counter[str] = Counter()
        for number, record in enumerate(records, start=1):
            try:
                scenario = parse_record(record)
            except InputError as error:
                raise InputError(f"{name}: record {number}: {error}") from error
            if reason := unusable(scenario):
                skipped[reason] += 1
            elif scenario.id in self._spans:
                problem = f"has the duplicate id {scenario.id!r}" if scenario.id else "has no id"
                raise InputError(f"{name}: record {number} {problem}. Give each its own sample_id.")
            else:
                self._write(scenario)
                hashes.append(hashlib.sha256(msgspec.json.encode(scenario)).hexdigest())
                listings.append(Listing.of(scenario))
        self.index = _Index(listings, digest(sorted(hashes)), dict(skipped))

    def scenario(self, scenario_id: str) -> Scenario:
        offset, size = self._spans[scenario_id]
        self._file.seek(offset)
        return msgspec.msgpack.decode(self._file.read(size), type=Scenario)

    def _write(self, scenario: Scenario) -> None:
        encoded = msgspec.msgpack.encode(scenario)
        self._spans[scenario.id] = self._file.tell(), len(encoded)
        try:
            self._file.write(encoded)
            self._file.flush()
        except OSError as error:
            raise MeasurementError(
                f"cannot write to {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR, and run the same command."
            ) from error


def records_of(dataset: str | PathLike[str]) -> Iterable[Record]:
    """Those of `official`, `builtin` or a file, for what a Scenario leaves out. Change none."""
    return _builtin() if dataset == "builtin" else read_records(locate(dataset)[0])


@cache
def _builtin() -> tuple[Record, ...]:
    from privgauge.polar.build import builtin_records

    return tuple(builtin_records())


def load(dataset: str | PathLike[str]) -> Dataset:
    """Read `official`, `builtin` or a file."""
    if dataset == "builtin":
        from privgauge.polar.build import BUILTIN_VERSION

        return Dataset(records_of(dataset), "builtin", f"builtin {BUILTIN_VERSION}")
    path, sha256 = locate(dataset)
    kind: Kind = "official" if sha256 == RELEASE_SHA256 else "file"
    return Dataset(read_records(path), kind, str(dataset), sha256)
