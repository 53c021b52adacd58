"""`gate`."""

from pathlib import Path

from privgauge import report
from privgauge.cli.console import note, out, say_json
from privgauge.polar.scoring.marks import Scorer
from privgauge.report.choosing import split
from privgauge.report.views import verdict_view
from privgauge.runs.outputs import require_harmless

_STATUS = {"passed": 0, "failed": 1, "not measured": 3}


def gate(
    run: str,
    /,
    *,
    min_privacy: float | None = None,
    min_utility: float | None = None,
    min_accuracy: float | None = None,
    baseline: str | None = None,
    lower_bound: bool = False,
    scorer: Scorer = "evidence",
    junit: Path | None = None,
    json: bool = False,
) -> int:
    """Exit with 0 if a run passes, 1 if it falls short, and 3 if it is not a measurement.

    Parameters
    ----------
    run
        A run folder or details file, all of whose arms must pass, or RUN::ARM for one.
    min_privacy
        The least POLAR privacy, from 0 to 100.
    min_utility
        The least POLAR utility, from 0 to 100.
    min_accuracy
        The least DPriv accuracy, also from 0 to 100: write 80, not 0.8.
    baseline
        An earlier run, or RUN::ARM. A significant drop from it fails.
    lower_bound
        Judge the low end of the 95% interval, not the score itself.
    scorer
        The POLAR scorer.
    junit
        Write the checks as JUnit XML.
    json
        Print JSON.
    """
    if junit:
        require_harmless([junit], [split(source)[0] for source in (run, baseline) if source])
    verdict = report.gate(
        run,
        min_privacy=min_privacy,
        min_utility=min_utility,
        min_accuracy=min_accuracy,
        baseline=baseline,
        lower_bound=lower_bound,
        scorer=scorer,
    )
    for warning in verdict.warnings:
        note(f"Warning: {warning}")
    if json:
        say_json(verdict)
    else:
        out.print(verdict_view(verdict), soft_wrap=True)
    if junit:
        report.write_junit(verdict, junit)
    return _STATUS[verdict.outcome]
