"""Reports, comparisons and gates: pure functions of finished runs.

results = [report.load("runs/polar-1a2b"), report.load("runs/dp-3c4d")]
report.write_html(results, "report.html")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from privgauge.report.overview import Report, summarize
    from privgauge.report.page.writing import write_html
    from privgauge.report.sources import load

__all__ = ["Report", "load", "summarize", "write_html"]

# Loaded on first use, so that a command which only prints a table does not pay for them.
_HOMES = {
    "Report": "overview",
    "load": "sources",
    "summarize": "overview",
    "write_html": "page.writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
