"""The published short names of models."""

from functools import cache
from importlib.resources import files

import msgspec

from privgauge.chat import Settings


class Alias(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a short name stands for."""

    provider: str
    model: str
    defaults: Settings = Settings()
    system_message: bool = False
    needs_url: bool = False
    """The provider's default server does not know this id."""
    note: str = ""


@cache
def aliases() -> dict[str, Alias]:
    """Every alias, by its published spelling."""
    table = files("privgauge.models").joinpath("aliases.toml").read_bytes()
    return msgspec.toml.decode(table, type=dict[str, Alias])


def find_alias(name: str) -> Alias | None:
    """The alias of this name, in any letter case."""
    return {known.lower(): alias for known, alias in aliases().items()}.get(name.lower())
