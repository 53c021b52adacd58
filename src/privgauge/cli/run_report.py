"""The page that every run leaves in its folder."""

from privgauge import dp, polar, report
from privgauge.cli.console import note
from privgauge.polar.scoring.marks import Scorer
from privgauge.report.sources import Results, path_of
from privgauge.runs.folder import Run


def write_run_report(
    results: Results, scorer: Scorer = "paper", privacy_weight: float = 0.5
) -> None:
    """It shows all the folder's arms, also those of earlier commands."""
    folder = path_of(results)
    whole = results if len(Run(folder).manifest.arms) == len(results.arms) else _all_arms(results)
    page = folder / "report.html"
    report.write_html([whole], page, scorer=scorer, privacy_weight=privacy_weight)
    note(f"\nReport: {page}")


def _all_arms(results: Results) -> Results:
    """Scored as these were, so that the page agrees with what the command printed."""
    if isinstance(results, dp.Results):
        return dp.score(results.folder, parser=results.parser)
    return polar.score(results.source, keep_reasoning=any(a.keep_reasoning for a in results.arms))
