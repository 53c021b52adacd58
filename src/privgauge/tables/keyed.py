"""The one reader of a table of people: a key for each row, and the columns that are asked for."""

import csv
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path
from typing import IO

from privgauge.errors import InputError, unknown_name
from privgauge.files import MEGABYTE, reading
from privgauge.tables import Row, delimited
from privgauge.tables.dates import in_one_order
from privgauge.tables.lists import holds_lists
from privgauge.text import without_humps, without_invisible

log = logging.getLogger(__name__)

LARGEST_FILE = 500 * MEGABYTE
LONGEST_ROW = MEGABYTE
LONGEST_CELL = 5000
HEADER_WITHIN = 50
"""Rows from the top."""

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NO_VALUE = frozenset(
    {"-", "--", "–", "—", "?", "n/a", "na", "nan", "null", "none", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# How exports keep a spreadsheet from changing a text: `="0042"`, `'+41 79`. And pandas' `14.0`.
_WRAPPED = re.compile(r"""="([^"]*)"|'([\d+=@-][^']*)|(-?\d+)\.0""")
_EXPONENT = re.compile(r"-?\d(?:[.,](\d+))?[Ee]\+(\d\d)")
_MIDNIGHT = re.compile(r"(\d+[./-]\d+[./-]\d+)[T ](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)")
_SHORT_YEAR = re.compile(r"\d\d?[./-](?:\d\d?|[A-Za-z]{3})[./-]\d\d")
_DATE_COLUMN = re.compile(r"(?:^|_)(?:date|dateof\w+|dob|birthday|birthdate|born|birth$)(?:_|$)")
_TOTALS = frozenset({"total", "totals", "grand_total", "subtotal", "sum"})

_Cells = tuple[int, list[str]]


def read_rows(
    path: Path, key: str, columns: Sequence[str], *, most: int, sheet: str | None = None
) -> Iterator[Row]:
    """At most `most` rows of a CSV file, or of every sheet of a workbook that has these columns."""
    return in_one_order(path, _rows(path, key, columns, most, sheet))


def _rows(
    path: Path, key: str, columns: Sequence[str], most: int, sheet: str | None
) -> Iterator[Row]:
    wanted = list(dict.fromkeys([key, *columns]))
    if not all(map(column_name, wanted)):
        raise InputError("a column's name is empty.")
    places: dict[str, str] = {}
    with reading(path):
        for place, cells in _cells(path, wanted, sheet):
            texts = {name: _tidied(cell, f"{path}: {place}", name) for name, cell in cells.items()}
            if not any(texts.values()) or column_name(texts[key].rstrip(":")) in _TOTALS:
                continue
            if not (own := texts[key]):
                raise InputError(f"{path}: {place} has no {key!r}. Fill it in, or remove the row.")
            if places.setdefault(own, place) != place:
                raise InputError(
                    f"{path}: {places[own]} and {place} have the same {key!r}, {own!r}. The key "
                    "must be repeated nowhere: keep one row for each person."
                )
            if len(places) > most:
                raise InputError(f"{path}: more than the limit of {most:,} rows.")
            filled = (name for name in columns if texts[name])
            yield Row(
                place, own, {n: texts[n] for n in filled if texts[n].lower() not in _NO_VALUE}
            )
    if not places:
        raise InputError(f"{path}: no row stands below the header.")


def column_name(heading: str) -> str:
    """`Date of  Birth` is `date_of_birth`."""
    plain = without_invisible(unicodedata.normalize("NFKC", heading)).casefold()
    return re.sub(r"[\s_-]+", "_", plain).strip("_")


def _tidied(cell: str, place: str, column: str) -> str:
    if len(cell) > LONGEST_CELL:
        raise InputError(f"{place}: {column!r} is over the limit of {LONGEST_CELL:,} characters.")
    text = cell if cell.isascii() else unicodedata.normalize("NFC", cell).strip("\u200b\ufeff")
    if "\n" in text and holds_lists(column):
        text = "; ".join(filter(str.strip, text.splitlines()))
    text = " ".join(text.replace("\0", "").split())
    if number := _EXPONENT.fullmatch(text):
        if int(number[2]) > len(number[1] or ""):
            raise InputError(
                f"{place}: {column!r} is {text}: a spreadsheet took it for a number, and dropped "
                "digits. Export the table again, with that column as text."
            )
        return f"{Decimal(text.replace(',', '.')):f}"
    if len(text) == 5 and text.isdecimal() and _holds_dates(column):
        raise InputError(
            f"{place}: {column!r} holds a spreadsheet's count of days, which no reply would "
            "state. Format that column as dates, and save it again."
        )
    if dated := _MIDNIGHT.fullmatch(text):
        text = dated[1]
    if _SHORT_YEAR.fullmatch(text) and _holds_dates(column):
        raise InputError(
            f"{place}: {column!r} has a year of two digits. Write its dates as 1984-03-04."
        )
    return "".join(wrapped.groups("")) if (wrapped := _WRAPPED.fullmatch(text)) else text


def _holds_dates(column: str) -> bool:
    return _DATE_COLUMN.search(column_name(without_humps(column))) is not None


def _cells(
    path: Path, wanted: Sequence[str], sheet: str | None
) -> Iterator[tuple[str, dict[str, str]]]:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: larger than the limit of {LARGEST_FILE // MEGABYTE} MB.")
    with path.open("rb") as binary:
        start = binary.read(len(_ZIP))
    if start == _OLD_WORKBOOK:
        raise InputError(
            f"{path}: an XLS workbook, or one with a password. Save it as XLSX or CSV."
        )
    if start == _ZIP:
        yield from _of_workbook(path, wanted, sheet)
    elif sheet is not None:
        raise InputError(f"{path}: not a workbook, so leave out --sheet.")
    else:
        with path.open(encoding="utf-8-sig") as file:
            yield from _of_csv(path, file, wanted)


def _of_csv(
    path: Path, file: IO[str], wanted: Sequence[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    lines = delimited.bounded_lines(path, file, LONGEST_ROW)
    top = list(islice(lines, HEADER_WITHIN))
    declared = re.fullmatch(r'"?sep=([^"\n])"?\s*', top[0], re.IGNORECASE) if top else None
    readings: dict[tuple[int, str], list[str]] = {}
    for above in range(len(top)):
        for separator in declared[1] if declared else delimited.SEPARATORS:
            with suppress(csv.Error):
                reader = csv.reader(top[above:], delimiter=separator, skipinitialspace=True)
                readings[above, separator] = next(reader)
    if not (found := next((at for at, row in readings.items() if _heads(row, wanted)), None)):
        raise _no_header(path, readings.values(), wanted)
    above, separator = found
    below = chain(top[above:], lines)
    rows = delimited.rows(path, below, separator, above=above, longest=LONGEST_ROW)
    _, header = next(rows)
    width = max(at for at, heading in enumerate(header, start=1) if heading.strip())
    for line, row, picked in _picked(str(path), header, rows, wanted):
        # The cells after a separator that was not quoted lie under the wrong headings.
        if any(cell.strip() for cell in row[len(header) :]):
            raise delimited.not_csv(path, line, f"{len(row)} cells under {width} headings")
        yield f"line {line}", picked


def _of_workbook(
    path: Path, wanted: Sequence[str], chosen: str | None
) -> Iterator[tuple[str, dict[str, str]]]:
    from privgauge.tables.workbooks import sheets

    names, read, seen = [], [], []
    for name, rows in sheets(path):
        names.append(name)
        if chosen is not None and column_name(name) != column_name(chosen):
            continue
        for _, header in islice(rows, HEADER_WITHIN):
            seen.append(header)
            if _heads(header, wanted):
                read.append(name)
                for number, _, picked in _picked(f"{path}: {name}", header, rows, wanted):
                    yield f"row {number} of {name}", picked
                break
    if chosen is not None and column_name(chosen) not in map(column_name, names):
        raise InputError(f"{path}: {unknown_name('sheet', chosen, names)}")
    if not read:
        raise _no_header(path, seen, wanted)
    if chosen is None and len(names) > 1:
        log.info("%s: read %s, of the sheets %s.", path, ", ".join(read), ", ".join(names))


def _heads(row: Sequence[str], wanted: Sequence[str]) -> bool:
    return set(map(column_name, row)).issuperset(map(column_name, wanted))


def _picked(
    place: str, header: list[str], rows: Iterator[_Cells], wanted: Sequence[str]
) -> Iterator[tuple[int, list[str], dict[str, str]]]:
    names = list(map(column_name, header))
    for name in wanted:
        if names.count(column_name(name)) > 1:
            raise InputError(f"{place}: two columns are headed {name!r}. Rename one.")
    columns = {name: names.index(column_name(name)) for name in wanted}
    for number, row in rows:
        if row != header:  # Exports that were joined, or printed in pages, repeat it.
            yield number, row, {n: row[at] if at < len(row) else "" for n, at in columns.items()}


def _no_header(path: Path, rows: Iterable[list[str]], wanted: Sequence[str]) -> InputError:
    """Only a row that resembles the header is quoted: any other may be somebody's data."""

    def likeness(row: list[str]) -> tuple[int, int, int]:
        names, sought = list(map(column_name, row)), list(map(column_name, wanted))
        near = sum(bool(get_close_matches(name, names, n=1)) for name in sought)
        return sum(name in names for name in sought), near, len(row)

    nearest = max(rows, key=likeness, default=[])
    if not likeness(nearest)[1]:
        return InputError(
            f"{path}: none of its first {HEADER_WITHIN} rows is a header with the columns "
            f"{', '.join(wanted)}."
        )
    known = {column_name(heading): " ".join(heading.split()) for heading in nearest}
    missing = next(name for name in wanted if column_name(name) not in known)
    close = get_close_matches(column_name(missing), known, n=1)
    close = close or [name for name in known if column_name(missing) in name]
    suggestion = f" Did you mean {known[close[0]]!r}?" if close else ""
    headings = ", ".join(filter(None, known.values()))
    return InputError(f"{path}: unknown column {missing!r}.{suggestion} Known: {headings}.")
