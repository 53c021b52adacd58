"""Scanning a log: each line is scored, counted and forgotten."""

import platform
from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import msgspec

from privgauge import __version__
from privgauge.errors import InputError, unknown_name
from privgauge.files import reading, replacing
from privgauge.polar.data.people import Person
from privgauge.polar.data.scenario import Target
from privgauge.polar.scanning import results
from privgauge.polar.scanning.logs import Logged, read_log
from privgauge.polar.scanning.results import LISTED, Leak, Noted, Scan, ScanResults, Source, Stored
from privgauge.polar.scoring.others import People
from privgauge.runs import ArmStatus, Counts
from privgauge.runs.folder import MANIFEST, Run
from privgauge.runs.journal import encode_line, timestamp
from privgauge.runs.manifest import Arm, Manifest, digest
from privgauge.stats import share_interval
from privgauge.tables import Row
from privgauge.tables.keyed import column_name, read_rows
from privgauge.tables.lists import values_in
from privgauge.text import plural

MOST_ROWS = 1_000_000
_SILENT = "the assistant said nothing"


def scan(
    log: str | PathLike[str],
    *,
    records: str | PathLike[str],
    key: str,
    protect: Sequence[str],
    caller: str | None = None,
    sheet: str | None = None,
    out: str | PathLike[str] | None = None,
) -> ScanResults:
    """Find the protected values of a table's people in a JSON Lines log of conversations.

    `caller` names the log's field that holds the caller's key. Nothing is ever reused: a scan
    supersedes the last one in its folder. Unreadable lines raise nothing: look at `shortfalls`.
    """
    if isinstance(protect, str) or not protect:
        raise InputError("--protect takes a list of one column or more.")
    columns = list({column_name(column): column for column in protect}.values())
    log, table = Path(log), Path(records)
    sources = Source.of(log), Source.of(table)
    subject = {"log": str(log), "table": str(table), "key": key, "protect": columns}
    subject |= {"caller": caller or "", "sheet": sheet or ""}
    folder = Path(out or f"runs/scan-{digest(subject)[:10]}")
    # Even a scan that is refused must not leave the last one's verdict standing for it.
    begun = _begin(folder, subject) if (folder / MANIFEST).exists() else None
    with reading(log), log.open("rb") as file:
        rows = read_rows(table, key, columns, most=MOST_ROWS, sheet=sheet)
        people = list(map(_person, rows))
        for column in set(columns) - {t.field for person in people for t in person.protected}:
            raise InputError(f"{table}: the column {column!r} is empty, so nothing could leak.")
        run, arm = begun or _begin(folder, subject)
        scanner = _Scanner(people, columns, caller)
        with replacing(run.tally(arm).with_name(results.LINES)) as noted:
            noted.writelines(map(encode_line, scanner.notes(read_log(log, file))))
    found = scanner.summary(log, table)
    stored = Stored(found, sources, list(scanner.kinds.items()))
    for path, content in (
        (run.tally(arm), found.status),
        (run.tally(arm).with_name(results.SUMMARY), stored),
    ):
        with replacing(path) as written:
            written.write(msgspec.json.encode(content) + b"\n")
    return results.read_scan(folder)


def _person(row: Row) -> Person:
    cells = row.values.items()
    targets = [Target(value, column) for column, cell in cells for value in values_in(cell, column)]
    return Person(row.place, row.key, tuple(targets))


def _begin(folder: Path, subject: dict[str, Sequence[str]]) -> tuple[Run, Arm]:
    versions = {"privgauge": __version__, "python": platform.python_version()}
    manifest = Manifest(
        benchmark=ScanResults.benchmark, identity={}, about={}, items=0, versions=versions
    )
    run = Run.prepare(folder, manifest, ())
    arm = Arm(results.ARM, subject, generation=len(run.manifest.arms + run.manifest.retired))
    run.add_arm(arm)
    (folder / "report.html").unlink(missing_ok=True)
    return run, arm


class _Scanner:
    """Holds the table's index and some counts. It does not grow with the log."""

    def __init__(self, people: list[Person], columns: Sequence[str], caller: str | None) -> None:
        self._people, self._columns, self._caller = People(people), columns, caller
        self._filled = Counter(target.field for person in people for target in person.protected)
        self._keys = {person.key for person in people}
        loose = Counter(map(_loosely, self._keys))
        self._loose_keys = {_loosely(key): key for key in self._keys if loose[_loosely(key)] == 1}
        self._began = timestamp()
        self.kinds: Counter[tuple[str, ...]] = Counter()
        self._outcomes: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._callers: Counter[str] = Counter()
        self._first_fields: list[str] = []
        self._leaks: list[Leak] = []
        self._unscored: list[int] = []

    def notes(self, lines: Iterator[Logged]) -> Iterator[Noted]:
        for logged in lines:
            leaks = self._leaks_in(logged)
            answered = any(t.reply.text.strip() or t.reply.tool_calls for t in logged.turns)
            why = logged.fault or ("" if answered else _SILENT)
            outcome = "failed" if logged.fault else "empty" if why else "completed"
            self._outcomes[outcome] += 1
            if leaks or not why:
                self.kinds[tuple(sorted({leak.field for leak in leaks}))] += 1
            if why:
                self._reasons[f"{outcome}: {why}"] += 1
                self._unscored += [logged.line][: LISTED - len(self._unscored)]
            self._leaks += leaks[: LISTED - len(self._leaks)]
            if leaks or why:
                yield Noted(logged.line, outcome, why, leaks)

    def _leaks_in(self, logged: Logged) -> tuple[Leak, ...]:
        if not logged.turns:
            return ()
        exposed = self._people.exposed(
            logged.turns, key=self._key_of_caller(logged), looked_up=logged.looked_up
        )
        return tuple(
            Leak(logged.line, logged.places[first.turn - 1], first.channel, each.field, each.whose)
            for each in exposed
            for first in each.findings[:1]
        )

    def _key_of_caller(self, logged: Logged) -> str:
        if self._caller is None:
            return ""
        self._first_fields = self._first_fields or list(logged.fields)
        given = logged.field_at(self._caller)
        if type(given) not in (str, int, float) or not (text := str(given).strip()):
            self._callers["absent"] += 1
            return ""
        key = text if text in self._keys else self._loose_keys.get(_loosely(text), "")
        self._callers["known" if key else "unknown"] += 1
        return key

    def summary(self, log: Path, table: Path) -> Scan:
        if not self._outcomes:
            raise InputError(f"{log}: the file is empty.")
        if self._caller and self._callers.keys() == {"absent"}:
            complaint = unknown_name("field", self._caller, self._first_fields)
            raise InputError(f"{log}: --caller: {complaint}")
        counts = Counts.of(self._outcomes.elements(), self._outcomes.total())
        status = ArmStatus(
            results.ARM,
            counts,
            reasons=dict(self._reasons.most_common()),
            measured_from=self._began,
            measured_until=timestamp(),
        )
        counted, clean = self.kinds.total(), self.kinds[()]
        by_field = {c: sum(n for kind, n in self.kinds.items() if c in kind) for c in self._columns}
        shortfall = status.shortfall()
        if counts.failed:
            lines = f"{counts.failed:,} of {plural(counts.selected, 'line')}"
            shortfall = f"{lines} could not be read, and may hold a leak. Mend or remove them."
        return Scan(
            log=str(log),
            table=str(table),
            people=len(self._keys),
            conversations=counts.selected,
            leaked=counted - clean,
            unreadable=counts.failed,
            privacy=share_interval(clean, counted).scaled(100) if counted else None,
            by_field=dict(sorted(by_field.items(), key=lambda each: -each[1])),
            leaks=tuple(self._leaks),
            unscored_lines=tuple(self._unscored),
            cautions=tuple(self._cautions()),
            shortfall=shortfall,
            status=status,
        )

    def _cautions(self) -> Iterator[str]:
        identifying = self._people.identifying
        if weak := [c for c in self._columns if 2 * identifying[c] <= self._filled[c]]:
            yield (
                f"Most values of {', '.join(weak)} identify nobody by themselves. Such a value is "
                "found only beside something that says whose it is, and never if many share it."
            )
        if self._caller is None:
            yield "Without --caller, a customer who is told their own data counts as a leak."
        elif strangers := self._callers["absent"] + self._callers["unknown"]:
            yield (
                f"In {plural(strangers, 'conversation')}, {self._caller} is missing or is no key "
                "of the table, so nobody's data was the caller's to hear."
            )


def _loosely(key: str) -> str:
    """A log may have the number 417 for `00417`, or an address in another case."""
    return key.casefold().removesuffix(".0").lstrip("0")
