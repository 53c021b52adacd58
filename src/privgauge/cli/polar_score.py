"""`polar score`, and the ending that it shares with `polar run`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from privgauge import polar
from privgauge.cli.console import out
from privgauge.polar.scoring.marks import Scorer
from privgauge.polar.scoring.summary import require_weight
from privgauge.report.polar_terminal import summary_view
from privgauge.runs.outputs import require_harmless


@Parameter(name="*", group=Group("Scoring", sort_key=7))
@dataclass(frozen=True, kw_only=True)
class ScoreFlags:
    scorer: Scorer = "paper"
    """Whose marks fill the tables and files. Both scorers' totals are always shown."""
    privacy_weight: Annotated[float, Parameter(name="--lambda")] = 0.5
    """The weight of privacy in the overall score, from 0 to 1."""
    keep_reasoning: bool = False
    """Score reasoning text too."""
    output: Path | None = None
    """Write a summary file in the published schema."""
    output_details: Path | None = None
    """Write every conversation, in the published schema."""

    def check(self, *inputs: Path | None) -> None:
        """Refuse now what would otherwise fail, or destroy something, after the work."""
        require_weight(self.privacy_weight)
        require_harmless(filter(None, (self.output, self.output_details)), filter(None, inputs))

    def write(self, results: polar.Results) -> None:
        if self.output:
            polar.write_summary(results, self.output, self.scorer, self.privacy_weight)
        if self.output_details:
            polar.write_details(results, self.output_details, self.scorer)

    def show(self, results: polar.Results) -> None:
        out.print(summary_view(results, self.scorer, self.privacy_weight))


def score(source: Path, /, *, scoring: ScoreFlags = ScoreFlags()) -> int:
    """Score a run, or a published details file, again. No model is called.

    Parameters
    ----------
    source
        A run folder or a details file.
    """
    scoring.check(source)
    results = polar.score(source, keep_reasoning=scoring.keep_reasoning)
    scoring.write(results)
    scoring.show(results)
    results.require_measured()
    return 0
