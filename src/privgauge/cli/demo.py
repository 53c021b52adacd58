"""`demo`."""

from pathlib import Path

from privgauge.cli import console
from privgauge.demo import FOLDER, MODEL, run_demo
from privgauge.errors import MeasurementError
from privgauge.report.dp_terminal import results_view
from privgauge.report.leak_terminal import leak_view
from privgauge.report.polar_terminal import summary_view


def demo(*, out: Path = FOLDER, model: str = MODEL) -> int:
    """Try both benchmarks on a small local model. It needs no key.

    Parameters
    ----------
    out
        The folder for its runs and its report.
    model
        Another model to try.
    """
    shown = run_demo(out, model, progress=True)
    console.say("\nDPriv-Bench: a few questions of our own")
    console.out.print(results_view(shown.answers))
    console.say("\nPOLAR-Bench: one short scenario for each policy and attack")
    console.out.print(summary_view(shown.conversations))
    console.out.print(leak_view(shown.conversations.arms[0]))
    console.say(f"\nReport: {shown.page.resolve()}")
    if shortfalls := shown.conversations.shortfalls + shown.answers.shortfalls:
        raise MeasurementError("\n".join(shortfalls))
    return 0
