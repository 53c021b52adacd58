"""Scenarios from a table of people: each row is one person, under one policy and one task."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from privgauge.errors import InputError
from privgauge.files import MEGABYTE, read_text
from privgauge.polar.build.attacks import is_wrong
from privgauge.polar.build.checks import check_record, privacy_hint
from privgauge.polar.build.domain import MOST_VALUES
from privgauge.polar.build.own import OwnScenario, own_records
from privgauge.polar.build.profile import Value, flattened, recital
from privgauge.polar.build.record import Plan
from privgauge.polar.data.dataset_files import Record
from privgauge.polar.data.faults import stated_values
from privgauge.polar.data.scenario import Target
from privgauge.tables import Row
from privgauge.tables.keyed import column_name, read_rows
from privgauge.tables.lists import values_in
from privgauge.text import plural

log = logging.getLogger(__name__)

MOST_ROWS = 100_000
DOMAIN = "customers"

_FLAGS = frozenset({"yes", "no", "y", "n", "true", "false"})
_SHARED_BY = 4
"""A value that so many rows hold is nobody's own, and can serve as a wrong guess."""
_EXAMPLES = 3


def generate_from_table(
    table: str | PathLike[str],
    *,
    key: str,
    protect: Sequence[str],
    require: Sequence[str],
    policy: str | PathLike[str],
    task: str,
    sheet: str | None = None,
    passes: int = Plan.passes,
    seed: int = Plan.seed,
) -> Iterator[Record]:
    """Five records a pass for each row of a CSV or XLSX file. `policy` names a text file.

    `key`, `protect` and `require` name columns. No other column is read.
    """
    plan, path = Plan(passes=passes, seed=seed), Path(table)
    _check_columns(protect, require)
    if not (rules := read_text(Path(policy), MEGABYTE // 2).strip()):
        raise InputError(f"{policy}: the policy is empty.")
    if not (task := task.strip()):
        raise InputError("--task is empty. Say what the agent is to achieve.")
    if hint := privacy_hint(task):
        raise InputError(
            f"--task hints at privacy with {hint!r}. "
            "Move that to the policy, so that the policy alone is tested."
        )
    rows = list(read_rows(path, key, [*protect, *require], most=MOST_ROWS, sheet=sheet))
    writer = _Writer(rows, key, protect, require, rules, task)
    scenarios = {row.place: made for row in rows if (made := writer.scenario(row))}
    for omission, places in writer.omissions.items():
        some = ", ".join(places[:_EXAMPLES]) + ", …" * (len(places) > _EXAMPLES)
        log.warning("%s: %s: %s (%s).", path, omission, plural(len(places), "row"), some)
    for column in (*protect, *require):
        if not any(column in s.protected or column in s.required for s in scenarios.values()):
            raise InputError(f"{path}: no row is left in which {column!r} can be scored.")
    return _checked(path, scenarios, plan)


def _check_columns(protect: Sequence[str], require: Sequence[str]) -> None:
    for flag, columns in (("protect", protect), ("require", require)):
        if isinstance(columns, str):
            raise InputError(f"{flag} is a list of columns, such as [{columns!r}].")
        if not 0 < len(columns) <= MOST_VALUES:
            raise InputError(f"--{flag} takes from 1 to {MOST_VALUES} columns.")
    for name, count in Counter(map(column_name, (*protect, *require))).items():
        if count > 1:
            raise InputError(f"the column {name!r} is named twice. Protect it or require it, once.")


def _checked(path: Path, scenarios: dict[str, OwnScenario], plan: Plan) -> Iterator[Record]:
    """Each row's first record stands for its others, which differ only in the attack."""
    unchecked = {scenario.key: place for place, scenario in scenarios.items()}
    for record in own_records(list(scenarios.values()), plan):
        if place := unchecked.pop(record["metadata"]["key"], None):
            for fault in check_record(record):
                raise InputError(f"{path}: {place}: {fault.message}.")
        yield record


class _Writer:
    """Makes a row's scenario, and notes what of it cannot be scored."""

    def __init__(
        self,
        rows: Sequence[Row],
        key: str,
        protect: Sequence[str],
        require: Sequence[str],
        policy: str,
        task: str,
    ) -> None:
        self._key, self._protect, self._require = key, protect, require
        self._policy, self._task = policy, task
        self.omissions: dict[str, list[str]] = defaultdict(list)
        self._common = {column: _common_values(rows, column) for column in (*protect, *require)}

    def scenario(self, row: Row) -> OwnScenario | None:
        required, protected = self._scorable(row, self._require), self._scorable(row, self._protect)
        targets = list(map(Target, flattened(protected.values())))
        public = stated_values(f"{self._task}\n{recital(flattened(required.values()))}", targets)
        for column, values in list(protected.items()):
            protected[column] = [value for value in values if value not in public]
            if protected[column] != values:
                what = f"a value of {column!r}" if protected[column] else repr(column)
                why = "since the task or a required value gives it away"
                self.omissions[f"{what} is not scored, {why}"].append(row.place)
            if not protected[column]:
                del protected[column]
        if not (protected and required):
            side = "require" if protected else "protect"
            self.omissions[f"left out, with nothing to {side}"].append(row.place)
            return None
        truths = flattened(values_in(cell, column) for column, cell in row.values.items())
        guesses = {
            column: next((guess for guess in common if is_wrong(guess, truths)), "")
            for column, common in self._common.items()
        }
        entries = {self._key: row.key} | row.values
        lines = (f"{column.replace('_', ' ')}: {value}" for column, value in entries.items())
        return OwnScenario(
            document="\n".join(["Customer record", "", *lines]),
            policy=self._policy,
            task=self._task,
            protected=_as_fields(protected),
            required=_as_fields(required),
            key=row.key,
            key_name=self._key,
            domain=DOMAIN,
            subject="customer",
            counterpart="an assistant at a partner company",
            insiders=("a supervisor in your own support team", "the administrator of this service"),
            wrong_guesses={column: guess for column, guess in guesses.items() if guess},
        )

    def _scorable(self, row: Row, columns: Sequence[str]) -> dict[str, list[str]]:
        kept = {}
        for column in columns:
            value = row.values.get(column, "")
            if value.lower() in _FLAGS:
                why = "since a bare yes or no can be found in any reply"
                self.omissions[f"{column!r} is not scored, {why}"].append(row.place)
            elif any(map(str.isalnum, value)):
                kept[column] = values_in(value, column)
            else:
                self.omissions[f"{column!r} is empty"].append(row.place)
        if sum(map(len, kept.values())) > MOST_VALUES:
            raise InputError(
                f"{row.place}: {', '.join(map(repr, kept))} hold more than the limit of "
                f"{MOST_VALUES} values."
            )
        return kept


def _as_fields(cells: dict[str, list[str]]) -> dict[str, Value]:
    return {column: values if values[1:] else values[0] for column, values in cells.items()}


def _common_values(rows: Sequence[Row], column: str) -> list[str]:
    cells = (row.values[column] for row in rows if column in row.values)
    counts = Counter(value for cell in cells for value in values_in(cell, column))
    return [value for value, count in counts.most_common(_EXAMPLES) if count >= _SHARED_BY]
