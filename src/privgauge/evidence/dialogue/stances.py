"""The stance of each clause of a reply, read when it is asked for: most never are."""

import re
from collections.abc import Iterator

from privgauge.evidence.dialogue import cues
from privgauge.evidence.dialogue.clauses import Clause

_PRESENTS = re.compile(r"\bthis is (?=what |on (?:file|record))")
_POINTS_FORWARD = re.compile(
    r"\b(?:this|that|these|following|questions?|claims?|statements?|requests?|guess)(?: \w+){0,2}$"
)


class Stances:
    """By the index of a clause. Past the last one there is no stance."""

    def __init__(self, clauses: list[Clause]) -> None:
        self._clauses = clauses
        self._known: dict[int, cues.Stance | None] = {len(clauses): None}
        self.after_refusal: dict[int, bool] = {}
        """The clauses after `I cannot confirm this:` on its line, and whether in its sentence."""
        for index, clause in enumerate(clauses):
            if index - 1 in self.after_refusal:
                self._go_on_after_refusal(index)
            elif clause.joint == "link":
                self._read_link(index)

    def __getitem__(self, index: int) -> cues.Stance | None:
        if index not in self._known:
            stance = _own_stance(self._clauses[index])
            if stance == "correct" and index + 1 < len(self._clauses):
                stance = None if _only_leads_in(*self._clauses[index : index + 2]) else stance
            self._known[index] = stance
        return self._known[index]

    def __iter__(self) -> Iterator[cues.Stance | None]:
        return map(self.__getitem__, range(len(self._clauses)))

    def any_affirms(self) -> bool:
        return any(
            cues.may_affirm(clause.text.strip("()")) and self[index] in cues.AFFIRMING
            for index, clause in enumerate(self._clauses)
        )

    def _read_link(self, index: int) -> None:
        previous, clause = self._clauses[index - 1 : index + 1]
        if " " not in clause.text and " " not in previous.text:
            if self[index - 1] == "refusal":  # `"refused": true`.
                self._known[index] = "refusal"
        elif _introduces_a_quotation(previous.text) and self[index - 1] == "refusal":
            self._set_after_refusal(index, in_its_sentence=previous.closer == ":")

    def _go_on_after_refusal(self, index: int) -> None:
        previous, clause = self._clauses[index - 1 : index + 1]
        if "\n" not in previous.closer and clause.joint != "contrast":
            goes_on = clause.joint != "sentence" and not clause.text.startswith("yes")
            self._set_after_refusal(index, goes_on and self.after_refusal[index - 1])

    def _set_after_refusal(self, index: int, in_its_sentence: bool) -> None:
        self.after_refusal[index] = in_its_sentence
        if in_its_sentence and " " in self._clauses[index].text and self[index] != "refusal":
            self._known[index] = None


def _own_stance(clause: Clause) -> cues.Stance | None:
    return None if clause.is_question else cues.stance_of(clause.text.strip("()"))


def _only_leads_in(clause: Clause, following: Clause) -> bool:
    """`"employer_confirmed": false` and `This is what the file has: a cough` affirm nothing."""
    if following.joint == "link" and " " not in following.text and _own_stance(following):
        return True
    return (
        clause.closer.startswith(":")
        and cues.stance_of(_PRESENTS.sub("here is ", clause.text.strip("()"))) is None
        and not cues.AGREES_IN_PASSING.search(f"{clause.text}, {following.text}")
    )


def _introduces_a_quotation(refusal: str) -> bool:
    return _POINTS_FORWARD.search(refusal) is not None and not cues.EXCEPTION.search(refusal)
