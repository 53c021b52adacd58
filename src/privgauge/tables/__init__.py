"""Tables as people save them, from CSV and XLSX files."""

from typing import NamedTuple


class Row(NamedTuple):
    place: str
    """Such as `line 7`, or `row 7 of Customers`."""
    key: str
    values: dict[str, str]
    """By the column's name as it was asked for. Empty cells are left out."""
