"""The two output streams. Neither reads markup, so text from users and models stays text."""

import json
import sys
from typing import Any

from rich.console import Console

from privgauge.text import printable

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str = "") -> None:
    """Print a line of results."""
    out.print(printable(text), soft_wrap=True)


def note(text: str) -> None:
    """Print progress or a warning."""
    err.print(printable(text), soft_wrap=True)


def say_json(value: Any) -> None:
    """Print records, or any JSON value, in ASCII."""
    import msgspec

    sys.stdout.write(json.dumps(msgspec.to_builtins(value), indent=2, allow_nan=False) + "\n")
