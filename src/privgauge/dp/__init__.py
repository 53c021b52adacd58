"""DPriv-Bench: can a model tell whether a differential-privacy claim is true?"""

from privgauge.dp.answers import parse_answer
from privgauge.dp.metrics import Row, Score, Scores
from privgauge.dp.results import ArmSummary, Exchange, Results, score

__all__ = ["ArmSummary", "Exchange", "Results", "Row", "Score", "Scores", "parse_answer", "score"]
