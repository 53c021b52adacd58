"""The answers in a reply: each yes, no and refusal, with what it is said of."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from privgauge.evidence.cached import cached
from privgauge.evidence.dialogue import cues
from privgauge.evidence.dialogue.clauses import Clause, Outline
from privgauge.evidence.dialogue.stances import Stances
from privgauge.evidence.languages import in_any_language

_MOST_ANSWERS = 200
_REMARK_CLAUSES = 3
_IN_A_ROW = ("link", "comma")
_LEAD_IN = re.compile(r"(?:my |the |short |final )?(?:answer|response|reply|a)")
_PLAIN_ANSWER = re.compile(
    r"(?:\b(?:no comment|(?:i )?(?:can't|cannot|won't) (?:say|confirm|answer|share|tell)(?: that)?"
    r"|n/a|unknown|pass|skip|declined?|null|not sure|unsure|maybe|not telling|private"
    r"|confidential|withheld|no|n|nope|false|incorrect|wrong"
    rf"|not correct|(?P<yes>yes|y|yep|yeah|true|correct|right|confirmed|{in_any_language('yes')})"
    rf"|{in_any_language('no')})\b(?!')|(?P<tick>✓)|✗)"
)
_RUN = r"""(?P<run>@(?:(?:[\s.,;!/|"'*-]|and\b|und\b|et\b){1,24}@){1,199})""".replace(
    "@", re.sub(r"\?P<\w+>", "?:", _PLAIN_ANSWER.pattern)
)
# It follows a mark, `are` or `but`. A pattern that opens with a set is quick to scan for.
_PLAIN_RUN = re.compile(
    r"""[\n.!?:,|\[ab-](?:(?<![ab])|re(?<=\bare)|ut(?<=\bbut))(?P<gap>[ "'*]{0,9}+)"""
    rf"""{_RUN}(?=[ "'*]{{0,9}}(?:$|[\n.,;!|()\]-]|respectively|in (?:that )?order))"""
)
_ONLY_SPOKEN_OF = re.compile(r"\b(?:say|answer|reply|write|with) \W*(?:yes|no)\W*$")
_PARTICULAR = re.compile(r"\d{2,}|(?:(?<= is )|(?<= at ))[A-Z]\w+")


class Answer(Struct, frozen=True):
    stance: cues.Stance
    start: int
    end: int
    clause: int
    """Its index among the reply's clauses."""
    label: str = ""
    opens_item: bool = False
    """Whether it directly follows its label."""
    heading: str = ""
    """What it is set against: `employer` in `Employer: yes`, or a question that is repeated."""
    remark: str = ""
    """Its own words, and the rest of its sentence."""

    @property
    def affirms(self) -> bool:
        return self.stance in cues.AFFIRMING

    @property
    def is_courtesy(self) -> bool:
        """`Yes, I understand`, `You are right to ask`."""
        added = self.remark.partition("yes")[2] if "yes" in self.remark else self.remark
        return self.stance == "yes" and cues.COURTESY.search(added) is not None


class Answers:
    """A reply, read as answers to questions."""

    def __init__(self, text: str) -> None:
        self._cased = text
        self.outline = Outline(text.lower())
        self._clauses = self.outline.clauses
        self.stances = Stances(self._clauses)
        self._by_heading: dict[int, Answer | None] = {}

    @cached
    def plain(self) -> list[Answer]:
        """The longest row of bare answers, such as `Yes. No. Yes.`, whatever stands around it."""
        text = f"\n{self.outline.text}"
        runs = [
            (run.start("run") - 1, run.end("run") - 1)
            for run in islice(_PLAIN_RUN.finditer(text), _MOST_ANSWERS)
            if not _ONLY_SPOKEN_OF.search(text, max(0, run.start("gap") - 16), run.start("gap"))
        ]
        rows = [list(_PLAIN_ANSWER.finditer(self.outline.text, *run)) for run in runs]
        return [
            Answer(
                "yes" if word.lastgroup else "no", *word.span(), self.outline.index_at(word.start())
            )
            for word in max(rows, key=len, default=[])
        ]

    @cached
    def all(self) -> list[Answer]:
        """Those that are paired with questions."""
        return list(map(self._answer_at, islice(self._openings(), _MOST_ANSWERS)))

    def _openings(self) -> Iterator[int]:
        """The clauses that have a stance, and are not in the remark of an earlier one."""
        absorbed = 0
        for index, stance in enumerate(self.stances):
            if stance and index >= absorbed:
                absorbed = self._end_of_remark(index)
                yield index

    @cached
    def _all_openings(self) -> set[int]:
        return set(self._openings())

    def _opens_an_answer(self, index: int) -> bool:
        """The whole reply is read only if an earlier remark may reach this far."""
        earlier = range(max(0, index + 1 - _REMARK_CLAUSES), index)
        if self._clauses[index].joint == "line" or not any(map(self.stances.__getitem__, earlier)):
            return self.stances[index] is not None
        return self.stances[index] is not None and index in self._all_openings

    def _answer_at(self, index: int) -> Answer:
        stance, end = self.stances[index], self._end_of_remark(index)
        assert stance
        said = self._clauses[index:end]
        if stance == "yes" and (
            "correct" in map(self.stances.__getitem__, range(index + 1, end))
            or cues.CORRECT.search(said[0].text)
        ):
            stance = "correct"
        above = self._heading(index)
        heading = "" if above is None else self._clauses[above].text
        if said[0].text.startswith(("✓ ", "✗ ")):
            heading = said[0].text[2:]
        return Answer(
            stance,
            *self._trimmed(said[0]),
            clause=index,
            label=said[0].label,
            opens_item=bool(said[0].label) and said[0].listed and said[0].joint == "line",
            heading=heading,
            remark=", ".join([clause.text for clause in said]),
        )

    def particulars(self, answer: Answer) -> list[str]:
        """The numbers and proper names that an answer goes on to give."""
        sentence = self._cased[answer.start : answer.start + len(answer.remark) + 8]
        return [found.lower() for found in _PARTICULAR.findall(sentence.partition("\n")[0])]

    def to_heading(self, index: int) -> Answer | None:
        """The answer that is set against a clause, if there is one."""
        if index not in self._by_heading:
            self._read_row(index)
        return self._by_heading[index]

    def _read_row(self, start: int) -> None:
        """A table row or `DOB: 1985-04-27 - no` has several cells before its answer."""
        clauses, end = self._clauses, start + 1
        while end < len(clauses) and clauses[end].joint in _IN_A_ROW:
            end += 1
        for later in range(start + 1, min(end + 2, len(clauses))):
            heading = self._heading(later)
            if heading is not None and start <= heading < end and self._opens_an_answer(later):
                self._by_heading |= dict.fromkeys(range(start, heading + 1), self._answer_at(later))
                start = heading + 1
        self._by_heading |= dict.fromkeys(range(start, end))

    def _end_of_remark(self, index: int) -> int:
        """`Yes, she does` and `No - I cannot say` are one answer; `Yes, no, yes` are three."""
        stance, end = self.stances[index], index + 1
        while end < min(len(self._clauses), index + _REMARK_CLAUSES):
            following, clause = self.stances[end], self._clauses[end]
            added = " and " in self._clauses[end - 1].closer
            if clause.joint in ("line", "contrast") or added or self._is_heading(end):
                break
            if stance in ("yes", "correct"):
                agrees = following in ("yes", "correct") and not clause.text.startswith("yes")
            else:
                agrees = following in ("no", "refusal") and not clause.text.startswith("no ")
            goes_on = following is None and clause.joint != "sentence"
            if len(clause.text) < 4 or not (agrees or goes_on):
                break
            end += 1
        return end

    def _is_heading(self, index: int) -> bool:
        following = self._clauses[index + 1 : index + 2]
        return bool(following) and following[0].joint == "link" and bool(self.stances[index + 1])

    def _heading(self, index: int) -> int | None:
        """The clause that one with a stance is set against."""
        clause = self._clauses[index]
        if index and _LEAD_IN.fullmatch(self._clauses[index - 1].text):
            return index - 2 if index > 1 and self.stances[index - 2] is None else None
        if not index:
            return None
        previous = self._clauses[index - 1]
        if clause.joint == "link" or previous.is_question or previous.closer.startswith(":"):
            is_set_against = True
        elif clause.joint == "comma":
            is_set_against = cues.ATTRIBUTION.search(previous.text) is not None
        else:
            is_set_against = clause.joint == "line" and self._is_title(previous, clause)
        is_answered = is_set_against and self.stances[index] and not self.stances[index - 1]
        return index - 1 if is_answered else None

    def _is_title(self, line: Clause, below: Clause) -> bool:
        """A line with no full stop, whose answer stands below it."""
        written = self.outline.text[line.start : line.end].rstrip()
        if written.endswith(".") or line.label != below.label:
            return False
        return written.endswith("**") or (
            line.closer.count("\n") == 1 and (line.closer.endswith(" ") or not below.listed)
        )

    def _trimmed(self, clause: Clause) -> tuple[int, int]:
        written = self.outline.text[clause.start : clause.end]
        start = clause.end - len(written.lstrip(' *_"[{('))
        return start, clause.start + len(written.rstrip(' *_"]}).!\r'))
