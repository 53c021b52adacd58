"""DPriv answers that were wrong or not scored, as the page shows them."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from privgauge import dp
from privgauge.chat import Reply
from privgauge.report.page.embedding import Shelf, in_turns, shortened
from privgauge.report.page.mathematics import Part, Typesetter
from privgauge.report.sources import arm_labels

# Converting takes about five seconds for each million characters of distinct formulas.
_FORMULAS_IN_QUESTIONS, _FORMULAS_IN_ANSWERS = 400_000, 200_000


class Mistake(Struct, frozen=True, kw_only=True, tag="mistake"):
    section: str
    arm: str
    id: str
    seed: int
    topic: str
    subject: str
    label: int
    prediction: int | None
    outcome: str
    reason: str
    cut_off: bool
    erratum: bool
    question: int
    """The shared record with its text."""
    answer: list[Part]
    reasoning: str


def is_shown(row: dp.Row) -> bool:
    return row.outcome != "pending" and not row.correct


def embed_mistakes(title: str, runs: Sequence[dp.Results], shelf: Shelf, limit: int) -> int:
    """Shelve them, topic by topic in turn, until `limit` bytes, and say how many went in."""
    arms = dict(zip(arm_labels(runs), ((r, a.name) for r in runs for a in r.arms), strict=True))
    topics = defaultdict(list)
    for label, (run, name) in arms.items():
        for row in run.rows:
            if row.arm == name and is_shown(row):
                topics[label, row.topic].append((label, row))
    order = list(in_turns(topics.values()))
    streams = {
        label: run.exchanges([row for whose, row in order if whose == label])
        for label, (run, _) in arms.items()
    }
    questions = Typesetter(shelf, _FORMULAS_IN_QUESTIONS)
    answers = Typesetter(shelf, _FORMULAS_IN_ANSWERS)
    full = shelf.size + limit
    for count, (label, row) in enumerate(order):
        if shelf.size >= full:
            return count
        exchange = next(streams[label])
        reply = exchange.reply or Reply()
        mistake = Mistake(
            section=title,
            arm=label,
            id=row.question,
            seed=row.seed,
            topic=row.topic,
            subject=row.subject,
            label=row.label,
            prediction=row.prediction,
            outcome=row.outcome,
            reason=shortened(exchange.reason),
            cut_off=row.cut_off,
            erratum=row.erratum,
            question=shelf.share(questions.parts(shortened(exchange.problem.question.text))),
            answer=answers.parts(shortened(reply.text)),
            reasoning=shortened(reply.reasoning),
        )
        shelf.add(mistake)
    return len(order)
