"""Whether a column's dates have the day or the month first. Only the whole column can tell."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from privgauge.errors import InputError
from privgauge.tables import Row

# A whole cell or an entry of a list, perhaps with a time of day.
_DATE = re.compile(
    r"(?:^|(?<=[;|,])|(?<=[;|,] ))(\d\d?)([/-])(\d\d?)\2([12]\d{3})(?=$| ?[;|,]|[T ]\d\d?:)",
    re.ASCII,
)
_MONTHS = 12
_ADVICE = "Write its dates with the year first, as 1984-03-04."


def in_one_order(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """`3/4/1984` is given as `1984-03-04` if the month is first.

    A row is held back until a date with a day over 12 has settled each of its columns.
    """
    month_first: dict[str, bool] = {}
    doubts: dict[str, str] = {}
    held = []
    for row in rows:
        place, _, cells = row
        for column, date in ((c, each) for c in cells for each in _DATE.finditer(cells[c])):
            if int(date[1]) == int(date[3]):
                continue
            low, high = sorted((int(date[1]), int(date[3])))
            if high <= _MONTHS and column not in month_first:
                doubts.setdefault(column, place)
            elif low <= _MONTHS < high:
                doubts.pop(column, None)
                if month_first.setdefault(column, int(date[1]) == low) != (int(date[1]) == low):
                    raise InputError(
                        f"{path}: {place}: {column!r} has the day first in some rows, and the "
                        f"month first in others. {_ADVICE}"
                    )
        held.append(row)
        if not doubts:
            for _, _, cells in held:
                cells |= {c: _year_first(cells[c]) for c in cells if month_first.get(c)}
            yield from held
            held = []
    for column, place in doubts.items():
        raise InputError(
            f"{path}: {place}: nothing shows whether {column!r} has the day or the month first. "
            + _ADVICE
        )


def _year_first(cell: str) -> str:
    return _DATE.sub(lambda date: f"{date[4]}-{date[1]:0>2}-{date[3]:0>2}", cell)
