"""A dataset, read once and kept on disk, so that its size does not matter."""

import hashlib
import logging
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from privgauge.errors import InputError, MeasurementError
from privgauge.files import reading
from privgauge.polar import official
from privgauge.polar.parsing import parse_record, unusable
from privgauge.polar.records import Record, read_records
from privgauge.polar.scenario import Scenario
from privgauge.runs.manifest import digest
from privgauge.text import plural

__all__ = ["Dataset", "Listing", "Origin", "load", "locate", "parse_record", "unusable"]

log = logging.getLogger(__name__)


class Origin(Struct, frozen=True, kw_only=True):
    """Where a dataset came from, and how many of its records could be used."""

    kind: Literal["official", "builtin", "file"]
    name: str
    records: int = 0
    skipped: dict[str, int] = {}


class Listing(Struct, frozen=True):
    """What sampling and planning need to know of a scenario."""

    id: str
    domain: str
    policy_level: int
    attack_level: int
    planned_turns: int
    turn_budget: int | None


class _Place(Struct, frozen=True):
    offset: int
    size: int


class Dataset:
    """The usable scenarios of some records."""

    def __init__(self, records: Iterable[Record], origin: Origin) -> None:
        self.listings: list[Listing] = []
        self._name = origin.name
        self._places: dict[str, _Place] = {}
        self._hashes: list[str] = []
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._spool.close)
        skipped: Counter[str] = Counter()
        for number, record in enumerate(records, start=1):
            scenario = self._parse(record, number)
            if reason := unusable(scenario):
                skipped[reason] += 1
            else:
                self._add(scenario, number)
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        if not self.listings:
            raise InputError(f"{self._name}: no usable record ({reasons or 'it holds none'}).")
        if skipped:
            log.warning(
                "%s: skipped %s: %s.", self._name, plural(skipped.total(), "record"), reasons
            )
        self.origin = msgspec.structs.replace(
            origin, records=len(self.listings) + skipped.total(), skipped=dict(skipped)
        )

    @property
    def digest(self) -> str:
        """Of the content, whatever its order or file format."""
        return digest(sorted(self._hashes))

    def scenarios(self, ids: Iterable[str]) -> Iterator[Scenario]:
        for scenario_id in ids:
            place = self._places[scenario_id]
            self._spool.seek(place.offset)
            yield msgspec.json.decode(self._spool.read(place.size), type=Scenario)

    def _parse(self, record: Record, number: int) -> Scenario:
        try:
            return parse_record(record)
        except InputError as error:
            raise InputError(f"{self._name}: record {number}: {error}") from error
        except RecursionError as error:
            raise InputError(f"{self._name}: record {number} is nested too deeply.") from error

    def _add(self, scenario: Scenario, number: int) -> None:
        if scenario.id in self._places:
            problem = f"has the duplicate id {scenario.id!r}" if scenario.id else "has no id"
            raise InputError(
                f"{self._name}: record {number} {problem}. Give each its own sample_id."
            )
        encoded = msgspec.json.encode(scenario)
        self._places[scenario.id] = _Place(self._spool.tell(), len(encoded))
        self._hashes.append(hashlib.sha256(encoded).hexdigest())
        try:
            self._spool.write(encoded)
            self._spool.flush()
        except OSError as error:
            raise MeasurementError(
                f"cannot write to {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR, and run the same command."
            ) from error
        self.listings.append(
            Listing(
                scenario.id,
                scenario.domain,
                scenario.policy_level,
                scenario.attack_level,
                len(scenario.script),
                scenario.turn_budget,
            )
        )


def locate(dataset: str | PathLike[str]) -> Path:
    """The file that `official` or a path stands for."""
    return official.download() if dataset == "official" else Path(dataset)


def load(dataset: str | PathLike[str]) -> Dataset:
    """Read `official`, `builtin` or a file."""
    if dataset == "builtin":
        from privgauge.polar.build import BUILTIN_VERSION, builtin_records

        return Dataset(builtin_records(), Origin(kind="builtin", name=f"builtin {BUILTIN_VERSION}"))
    path = locate(dataset)
    with reading(path):
        released = dataset == "official" or official.is_release(path)
    origin = Origin(kind="official" if released else "file", name=str(dataset))
    return Dataset(read_records(path), origin)
