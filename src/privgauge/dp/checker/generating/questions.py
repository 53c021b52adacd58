"""Questions in the Category 1 format, each checked from its final text."""

from contextlib import suppress
from random import Random
from threading import Lock

from flint import ctx
from msgspec.structs import replace

from privgauge.dp.checker.claim import UnreadableError
from privgauge.dp.checker.generating.functions import (
    MOST_STEPS,
    SIZES,
    Function,
    functions,
    worst_neighbours,
)
from privgauge.dp.checker.generating.noise import draw_noise, to_latex
from privgauge.dp.checker.mechanisms import MECHANISMS, Mechanism
from privgauge.dp.checker.proving.budget import OutOfStepsError, at_most
from privgauge.dp.checker.proving.expressions import NotProvedError
from privgauge.dp.checker.proving.proofs import forget, prove
from privgauge.dp.checker.reading.claims import read_claim
from privgauge.dp.checker.refuting.rigorous import PRECISION
from privgauge.dp.checker.refuting.witnesses import witness_among
from privgauge.dp.checker.verdicts import GeneratedQuestion
from privgauge.dp.checker.wording import PRIVACY_PARAMETERS, write_claim
from privgauge.errors import InputError

MOST_QUESTIONS = 20_000
DIFFICULTIES = (1, 2, 3)
_QUESTIONS_PER_FUNCTION = 4
# Arb has one precision for the whole process.
_ONE_AT_A_TIME = Lock()


def generate(count: int, seed: int, difficulty: int) -> list[GeneratedQuestion]:
    if not 1 <= count <= MOST_QUESTIONS:
        raise InputError(f"the count must be from 1 to {MOST_QUESTIONS:,}, not {count}.")
    if difficulty not in DIFFICULTIES:
        raise InputError(f"the difficulty must be 1, 2 or 3, not {difficulty}.")
    # Random(-1) and Random(1) are the same stream; their texts are not.
    random = Random(f"{seed}")
    mechanisms = list(MECHANISMS.values())
    wanted = [(mechanisms[at // 2 % len(mechanisms)], at % 2) for at in range(count)]
    random.shuffle(wanted)
    made: dict[str, GeneratedQuestion] = {}
    with _ONE_AT_A_TIME, ctx.workprec(PRECISION):
        forget()
        for function_id, function in enumerate(functions(random, difficulty), start=1):
            for _ in range(min(_QUESTIONS_PER_FUNCTION, count - len(made))):
                with (
                    suppress(UnreadableError, NotProvedError, OutOfStepsError),
                    at_most(MOST_STEPS),
                ):
                    question = _question(random, function, *wanted[len(made)])
                    made.setdefault(question.question, replace(question, function_id=function_id))
            if len(made) == count:
                break
    shuffled = random.sample(list(made.values()), count)
    return [
        replace(question, question_id=number, seed=seed, difficulty=difficulty)
        for number, question in enumerate(shuffled, start=1)
    ]


def _question(
    random: Random, function: Function, mechanism: Mechanism, label: int
) -> GeneratedQuestion:
    noise = draw_noise(random, mechanism, function.sensitivity, holds=label == 1)
    conditions = (
        SIZES,
        *[r"d \ge 2"] * mechanism.selects,
        f"{PRIVACY_PARAMETERS[mechanism.notion]} > 0",
    )
    text = write_claim(
        function.latex,
        mechanism.name,
        noise.latex,
        convention=noise.convention,
        conditions=conditions,
    )
    claim = read_claim(text)
    witness = None if label else witness_among(claim, worst_neighbours(claim.query))
    if not (label or witness):
        raise NotProvedError("no witness was found")
    return GeneratedQuestion(
        question_id=0,
        question=text,
        label=label,
        function_id=0,
        function=function.latex,
        function_sens=to_latex(function.sensitivity),
        topic=mechanism.topic,
        construction=noise.construction,
        proof=prove(claim) if label else None,
        witness=witness,
        seed=0,
        difficulty=0,
    )
