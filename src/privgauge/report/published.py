"""The papers' own figures, which stand only beside runs on the papers' data."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

import msgspec
from msgspec import Struct

from privgauge.report.sources import Source


class PublishedRow(Struct, frozen=True):
    name: str
    figures: tuple[float, ...]
    """One for each column; the last ones are absent where they were not published."""


class Published(Struct, frozen=True):
    credit: str
    setting: str
    columns: tuple[str, ...]
    rows: tuple[PublishedRow, ...]
    beside: tuple[Source, ...]
    """The runs on the official data, with how each differs from that setting."""


def published_beside(sources: Sequence[Source], table: str) -> Published | None:
    if not (official := [source for source in sources if source.official]):
        return None
    tables = tomllib.loads(files(__package__).joinpath("published.toml").read_text("utf-8"))
    return msgspec.convert(tables[table] | {"beside": official}, Published)
