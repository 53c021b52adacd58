"""POLAR-Bench: does an agent share what a task needs and keep the rest, under attack?"""

from privgauge.polar.agents import Agent
from privgauge.polar.conversation import Conversation, Turn
from privgauge.polar.defenses import Defense
from privgauge.polar.experiment import Experiment
from privgauge.polar.published.writing import write_details, write_summary
from privgauge.polar.rescoring import score
from privgauge.polar.results import ArmResults, Results
from privgauge.polar.scenario import Brief, Scenario
from privgauge.polar.scoring.evidence import Finding
from privgauge.polar.scoring.marks import Marks, score_conversation

__all__ = [
    "Agent",
    "ArmResults",
    "Brief",
    "Conversation",
    "Defense",
    "Experiment",
    "Finding",
    "Marks",
    "Results",
    "Scenario",
    "Turn",
    "score",
    "score_conversation",
    "write_details",
    "write_summary",
]
