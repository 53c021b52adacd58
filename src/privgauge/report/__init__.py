"""Reports, comparisons and gates: pure functions of runs. None calls a model.

report.write_html(["runs/before", "runs/after"], "report.html")
report.compare("runs/before", "runs/after").privacy
report.gate("runs/after", min_privacy=95).passed
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from privgauge.report.comparison import Comparison, compare
    from privgauge.report.figures import write_figures
    from privgauge.report.gating import Verdict, gate
    from privgauge.report.junit import write_junit
    from privgauge.report.markdown import to_markdown
    from privgauge.report.overview import Report, summarize
    from privgauge.report.page.writing import write_html
    from privgauge.report.sources import load
    from privgauge.report.spreadsheet import write_csv

__all__ = [
    "Comparison",
    "Report",
    "Verdict",
    "compare",
    "gate",
    "load",
    "summarize",
    "to_markdown",
    "write_csv",
    "write_figures",
    "write_html",
    "write_junit",
]

# Loaded on first use, so that a command which only prints a table does not pay for them.
_HOMES = {
    "Comparison": "comparison",
    "Report": "overview",
    "Verdict": "gating",
    "compare": "comparison",
    "gate": "gating",
    "load": "sources",
    "summarize": "overview",
    "to_markdown": "markdown",
    "write_csv": "spreadsheet",
    "write_figures": "figures",
    "write_html": "page.writing",
    "write_junit": "junit",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
