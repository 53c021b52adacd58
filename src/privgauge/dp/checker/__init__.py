"""Prove or refute differential-privacy claims, and generate questions with proved labels.

`holds` rests on a bound on the sensitivity for every size and parameter; `refuted` on two
neighbouring datasets whose privacy loss is confirmed in exact or interval arithmetic. All else is
`unknown`.
"""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import msgspec

from privgauge.dp.checker.checking import check_claim, check_claims, check_files
from privgauge.dp.checker.verdicts import GeneratedQuestion, Proof, Repeat, Verdict, Witness
from privgauge.dp.checker.wording import write_claim
from privgauge.files import write_text

__all__ = [
    "GeneratedQuestion",
    "Proof",
    "Repeat",
    "Verdict",
    "Witness",
    "check_claim",
    "check_claims",
    "check_files",
    "generate_questions",
    "save_questions",
    "write_claim",
]


def generate_questions(
    count: int, *, seed: int = 0, difficulty: int = 2
) -> list[GeneratedQuestion]:
    """Distinct questions, balanced over labels and mechanisms, in random order.

    `difficulty`, from 1 to 3, is how deeply their functions are composed. The same arguments give
    the same questions.
    """
    # SymPy takes half a second to import, and checking needs it only in the worker process.
    from privgauge.dp.checker.generating.questions import generate

    return generate(count, seed, difficulty)


def save_questions(questions: Iterable[GeneratedQuestion], path: str | PathLike[str]) -> None:
    """Write a file that `dp run --track category-1 --data` and `dp check` read."""
    write_text(Path(path), json.dumps(msgspec.to_builtins(list(questions)), indent=2) + "\n")
