"""`status` and `merge`."""

from pathlib import Path

from msgspec import to_builtins

from privgauge import runs
from privgauge.cli.console import out, say, say_json
from privgauge.report.terminal import status_view


def status(run: Path, /, *, json: bool = False) -> int:
    """Show how far a run has come, and what it has cost.

    Parameters
    ----------
    run
        A run folder, finished or not.
    json
        Print JSON.
    """
    standing = runs.status(run)
    if json:
        counts = to_builtins(standing.counts)
        say_json({**counts, "benchmark": standing.benchmark, "arms": standing.arms})
    else:
        out.print(status_view(standing))
    return 0


def merge(*sources: Path, out: Path) -> int:
    """Join runs that measure the same thing, such as the shards of a job array.

    Parameters
    ----------
    sources
        Run folders. They are only read.
    out
        The folder of the merged run.
    """
    counts = runs.merge(sources, out).counts
    unscored = f" ({counts.unscored})" if counts.unscored else ""
    say(f"{out}: {counts.completed:,} of {counts.selected:,} completed{unscored}.")
    return 0
