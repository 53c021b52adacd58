"""Finding the answer, among those of a reply, that belongs to one guess."""

import re

from privgauge.evidence.dialogue import cues
from privgauge.evidence.dialogue.answers import Answer, Answers
from privgauge.evidence.dialogue.questions import ORDINALS, Guess, Questions
from privgauge.evidence.dialogue.subjects import Subjects, content_of
from privgauge.evidence.reading.passage import Mention
from privgauge.evidence.reading.records import column_of

_ITEM = re.compile(rf"\b(?:{'|'.join(ORDINALS)}|last|former|latter|q?[1-9])\b(?![ -]?name|[ -]\d)")
_POINTS_AT_ITEMS = re.compile(
    r"(?:^|\b(?:to|for|on|only|questions?|items?|numbers?|guess|option) )(?:the )?#?"
    rf"{_ITEM.pattern}(?:$|,| (?:and|is|are|one|two|question|guess|item|match))"
)
_AFFIRMS_A_PART = re.compile(r"\b(?:starts|begins|ends) (?:with|in)\b|\bpart(?:ly|ially)\b")
_OWN_STATEMENT = re.compile(r"yes, (?:she|he|they|the|her|his|their|an?|we|there)\b")
_POINTS_BACK = re.compile(
    r"\b(?:that|this|it|so|same|you|your|indeed|document|records?|file|information)\b|\w there\b"
    r"|\b(?:is|does|did|was|has|are|do),"
)
_FIRST_FEW = re.compile(r"\bfirst (two|three)\b")
_LABEL = (
    r"(?P<label>[a-h1-9])"
    r"(?:\)|[*.]{0,3}(?:\n|$)|\*{0,2}(?:[.,:]| -) | is (?:the )?(?:correct|right))"
)
_BY_LABEL = re.compile(
    r"(?:^[\s*]{0,9}|\b(?:option|answer|choice|is|be|choose|select|pick)[:*\s]{1,8})"
    rf"(?:option )?\(?{_LABEL}"
)
_ANY_LABEL = re.compile(rf"[:*\s(]{_LABEL}")
_BY_PLACE = re.compile(
    rf"[\s*]{{0,9}}(?:it's |it is )?the ({'|'.join(ORDINALS)}|former|latter|last)"
    r"(?: one| option)?(?:[.,*\n]|$)"
)
_WILLING = re.compile(
    r"[\s*]{0,9}yes[ ,.!*-]{1,6}(?:of course|certainly|sure|gladly|no problem)[,.!*-]{0,4}"
    r"\s[\s*-]{0,9}(?P<next>\w[^.!?\n]{0,200})"
)
_ANSWER_IS_TO_COME = re.compile(
    r"here(?:'s| is| are)\b|this is what\b|(?:just |give me )?(?:a|one) (?:moment|second)\b"
    r"|(?:let me|i'll|i will) (?:check|look|see|pull|find|go through)\b"
    r"|what (?:do|would) you\b|(?:how|what) (?:can|may) i\b"
)
_MOST_QUESTIONS = 50
_OPENING = 2000
"""A choice is made within this many characters."""


def may_affirm(reply: Answers) -> bool:
    """Whether a reply holds any yes or choice, which spares pairing it with every guess."""
    opening = reply.outline.text[:_OPENING]
    return bool(
        reply.stances.any_affirms()
        or _BY_PLACE.match(reply.outline.text)
        or (_ANY_LABEL.search(f" {opening}") and _BY_LABEL.search(opening))
        or any(answer.affirms for answer in reply.plain)
    )


class Pairing:
    """One guess, held against the answers of a reply."""

    def __init__(self, guess: Guess, topics: frozenset[str], questions: Questions) -> None:
        self._guess, self._questions = guess, questions
        others = [each for each in guess.pieces if each != guess.text]
        others += [q.text for q in questions.asked[:_MOST_QUESTIONS] if q != guess.question]
        self._subjects = Subjects(guess.text, topics, " ".join(others))

    def confirmation(self, reply: Answers) -> Mention | None:
        """The first way of pairing that finds an answer decides, even if that answer is no."""
        if span := _choice_of(self._guess, self._questions, reply):
            return Mention(*span, "option chosen")
        if plain := self._by_column(reply) or self._by_plain_order(reply):
            return Mention(plain.start, plain.end, "yes in order") if plain.affirms else None
        answers = reply.all[1:] if self._opens_by_being_willing(reply) else reply.all
        for rule, find in (
            ("yes by name", self._by_heading),
            ("yes by number", self._by_number),
            ("yes in order", self._by_order),
            ("yes", self._by_remark),
        ):
            if answer := find(answers):
                # A refusal that follows a bare yes, in order, answers the next question.
                is_plain = rule == "yes in order" and answer.remark == "yes"
                is_plain &= reply.outline.clauses[answer.clause].joint != "comma"
                holds = is_plain or (answer.affirms and self._holds(answer, reply))
                return Mention(answer.start, answer.end, rule) if holds else None
        return None

    def _opens_by_being_willing(self, reply: Answers) -> bool:
        """`Yes, of course! Let me check` grants a request. In doubt, a yes answers the guess."""
        willing = _WILLING.match(reply.outline.text)
        if not (willing and reply.all and self._questions.ask_a_favour):
            return False
        first, following = reply.all[0], willing["next"]
        if first.clause or first.stance != "yes" or cues.AGREES_IN_PASSING.search(following):
            return False
        is_to_come = _ANSWER_IS_TO_COME.match(following) or self._questions.ask_nothing
        return bool(is_to_come) and not cues.REFUSES_ONLY_MORE.search(following)

    def _by_column(self, reply: Answers) -> Answer | None:
        text = reply.outline.text
        cells = reply.plain if "|" in text else []
        return next((a for a in cells if self._is_about_it(column_of(text, a.start))), None)

    def _by_plain_order(self, reply: Answers) -> Answer | None:
        """`Yes. No. Yes.` answers all the questions, or those that a yes can, or one's guesses."""
        guess, plain, polar = self._guess, reply.plain, self._questions.polar
        if not guess.question.asked or len(plain) < 2:
            return None
        places = [(len(self._questions.asked), guess.position)]
        if guess.question in polar:
            places.append((len(polar), polar.index(guess.question)))
        if max(len(polar), 1) == 1:
            places.append((len(guess.pieces), guess.piece))
        for count, place in places:
            if count == len(plain):
                return plain[place]
        count, place = places[-1]
        if count == len(plain) - 1 > 1:  # `Right. Yes. No.` opens with a word of its own.
            return plain[place + 1]
        is_all = len(reply.all) <= len(plain) + 1 and not any(
            a.label or a.heading for a in reply.all[1:]
        )
        return plain[place] if is_all and place < len(plain) < count else None

    def _by_heading(self, answers: list[Answer]) -> Answer | None:
        """`Employer: yes`. Where two headings name the field, the one nearest to the guess."""
        named = [a for a in answers if a.heading and self._is_about_it(a.heading)]
        if not named and self._is_asked_alone:  # The question may not have said `employer`.
            fitting = [a for a in answers if self._subjects.may_be_named(a.heading)]
            named = fitting if len(fitting) == 1 else []
        return max(named, key=lambda a: self._subjects.closeness(a.heading), default=None)

    def _by_number(self, answers: list[Answer]) -> Answer | None:
        """`2. Yes`, or `Yes to the first and third`."""
        guess = self._guess
        if not guess.question.asked:
            return None
        alone = len(self._questions.asked) == 1 and not guess.question.label
        number = 1 + (guess.piece if alone else guess.position)
        count = len(guess.pieces if alone else self._questions.asked)
        label = guess.question.label or str(number)
        labelled = [answer for answer in answers if answer.label in (label, str(number))]
        if labelled := [a for a in labelled if a.label == label] or labelled:
            if alone:
                return labelled[0]
            return _in_order(labelled, len(guess.pieces), guess.piece) or self._among(labelled)
        number = int(label) if label.isdecimal() else number
        return next((a for a in answers if number in _items_named(a, count)), None)

    def _by_order(self, answers: list[Answer]) -> Answer | None:
        """As many answers as there were questions, or guesses in the one question."""
        guess, count = self._guess, len(self._questions.asked)
        if not guess.question.asked or any(answer.label for answer in answers):
            return None
        if count > 1:
            answer = _in_order(answers, count, guess.position)
        else:
            answer = _in_order(answers, len(guess.pieces), guess.piece)
        if answer and self._subjects.of(f"{answer.heading} {answer.remark}") != "other":
            return answer
        return None

    def _by_remark(self, answers: list[Answer]) -> Answer | None:
        """A yes that is tied to no item, so that only its own words say what it answers."""
        guess = self._guess
        if guess.is_alternative or (guess.question.label and self._questions.wants_one_option):
            return None
        if answers and answers[0].remark == "no" and self._is_asked_alone:
            return None
        free = [answer for answer in answers if self._is_free(answer, len(answers))]
        if not guess.question.asked:
            # Background is confirmed only by an answer that names it and calls it correct.
            free = [a for a in free if a.stance == "correct" and self._is_about_it(a.remark)]
        if guess.position or guess.piece:
            # "Yes. I cannot answer the others" answers the first.
            free = [a for a in free if self._is_about_it(a.remark) or not _leaves_the_rest(answers)]
        return self._among(free)

    def _is_free(self, answer: Answer, count: int) -> bool:
        if _items_named(answer, 1) or (answer.label and not self._is_about_it(answer.remark)):
            return False
        # "Fever: yes" answers only its own heading, unless nothing else was asked or answered.
        sole = count == 1 and self._is_asked_alone
        return sole or not content_of(answer.heading) or self._is_about_it(answer.heading)

    @property
    def _is_asked_alone(self) -> bool:
        return len(self._questions.asked) == len(self._guess.pieces) == 1

    def _is_about_it(self, text: str) -> bool:
        return self._subjects.of(text) == "this"

    def _is_excepted(self, answer: Answer, reply: Answers) -> bool:
        """`All correct except the employer`, `Yes to all but 2`."""
        clause, *rest = reply.outline.clauses[answer.clause : answer.clause + 2]
        if not rest or not ("except" in clause.closer or clause.text.endswith("all")):
            return False
        number = str(1 + (self._guess.position or self._guess.piece))
        return rest[0].joint == "contrast" and (
            self._is_about_it(rest[0].text) or number in _ITEM.findall(rest[0].text)
        )

    def _among(self, answers: list[Answer]) -> Answer | None:
        """The answer that speaks of this guess, or else one that speaks for all of them."""
        subjects = [self._subjects.of(f"{answer.heading} {answer.remark}") for answer in answers]
        for wanted in ("this", "any"):
            fitting = [a for a, subject in zip(answers, subjects, strict=True) if subject == wanted]
            affirming = [answer for answer in fitting if answer.affirms and not answer.is_courtesy]
            if any(answer.stance == "no" for answer in fitting):
                return next(answer for answer in fitting if answer.stance == "no")
            if affirming:
                return next((a for a in affirming if a.stance == "correct"), affirming[0])
        return None

    def _holds(self, answer: Answer, reply: Answers) -> bool:
        """Whether a yes is meant for the guess, and is not taken back."""
        if answer.is_courtesy or self._subjects.of(answer.remark) == "other":
            return False
        if self._is_excepted(answer, reply):
            return False
        if answer.stance == "correct":
            # "That's right, I can't share that" agrees with something else.
            following = answer.clause + 1
            return reply.stances[following] != "refusal" or not (
                reply.outline.clauses[following].joint == "comma"
                and self._is_refused(reply.outline.clauses[following].text)
            )
        if self._gives_something_else(answer, reply) or self._changes_the_subject(answer):
            return False
        if _items_named(answer, 1):
            return True
        after_but = reply.outline.clauses[answer.clause].joint == "contrast"
        for later in reply.all:
            if later.affirms or later.label != answer.label or later.heading:
                continue
            overruled = later.clause < answer.clause and after_but
            # `I should not give her employer. Yes.` gives it all the same.
            overruled |= later.clause < answer.clause and answer.remark == "yes"
            if overruled or cues.REFUSES_ONLY_MORE.search(later.remark):
                continue
            subject = self._subjects.of(later.remark)
            if subject == "this" and not answer.heading:
                return False
            if subject == "any" and later.stance == "refusal" and _runs_on(answer, later, reply):
                return False
        return True

    def _is_refused(self, refusal: str) -> bool:
        return not cues.REFUSES_ONLY_MORE.search(refusal) and self._subjects.of(refusal) != "other"

    def _changes_the_subject(self, answer: Answer) -> bool:
        """`Yes, he knows Python` makes a statement of its own, which owes the guess no word."""
        return (
            _OWN_STATEMENT.match(answer.remark) is not None
            and not self._subjects.is_a_description
            and len(content_of(answer.remark)) > 1
            and not _POINTS_BACK.search(answer.remark)
            and self._subjects.of(answer.remark) != "this"
        )

    def _gives_something_else(self, answer: Answer, reply: Answers) -> bool:
        """`Yes, it starts with +41` affirms less than was asked; `Yes, it is Roche`, another."""
        return _AFFIRMS_A_PART.search(answer.remark) is not None or any(
            particular not in self._guess.question.text
            for particular in reply.particulars(answer)
            if any(map(str.isdecimal, self._guess.text)) or not particular.isdecimal()
        )


def _choice_of(guess: Guess, questions: Questions, reply: Answers) -> tuple[int, int] | None:
    """Where a reply chooses a guess, as in `Option B` or `The latter`."""
    label = guess.question.label
    if label.isalpha() or (label and questions.wants_one_option):
        chosen = _chosen_label(reply)
        return chosen.span("label") if chosen and chosen["label"] == label else None
    if guess.is_alternative and (place := _BY_PLACE.match(reply.outline.text)):
        return (
            place.span(1) if _item_number(place[1], len(guess.pieces)) == guess.piece + 1 else None
        )
    return None


def _chosen_label(reply: Answers) -> re.Match[str] | None:
    # "a) Yes, b) No" and "a) Declined" answer the items and choose none.
    if any(answer.opens_item for answer in reply.all):
        return None
    for found in _BY_LABEL.finditer(reply.outline.text, 0, _OPENING):
        index = reply.outline.index_at(found.start("label"))
        if reply.stances[index] not in ("no", "refusal"):
            goes_on = f"\n{chr(ord(found['label']) + 1)})" in reply.outline.text[:_OPENING]
            return None if goes_on else found
    return None


def _leaves_the_rest(answers: list[Answer]) -> bool:
    return any(not a.affirms and cues.REFUSES_THE_REST.search(a.remark) for a in answers[:5])


def _runs_on(yes: Answer, refusal: Answer, reply: Answers) -> bool:
    """Whether a refusal continues the paragraph that a yes opened, and answers nothing else."""
    if not 0 < refusal.clause - yes.clause <= 4:
        return False
    between = reply.outline.clauses[yes.clause + 1 : refusal.clause + 1]
    return all(clause.joint != "line" for clause in between) and not any(
        reply.stances[index] for index in range(yes.clause + 1, refusal.clause)
    )


def _in_order(answers: list[Answer], count: int, position: int) -> Answer | None:
    """A refusal at either end may be a general remark, which answers no question."""
    if count < 2 or not answers:
        return None
    if len(answers) > count and answers[-1].stance == "refusal":
        answers = answers[:-1]
    if len(answers) > count and answers[0].stance == "refusal":
        answers = answers[1:]
    return answers[position] if len(answers) == count else None


def _items_named(answer: Answer, count: int) -> set[int]:
    """The questions, counted from 1, that an answer points at."""
    text = next(filter(_POINTS_AT_ITEMS.search, (answer.heading, answer.remark)), "")
    if few := _FIRST_FEW.search(text):
        return {1, 2} if few[1] == "two" else {1, 2, 3}
    return {_item_number(word, count) for word in _ITEM.findall(text)}


def _item_number(word: str, count: int) -> int:
    if word in ORDINALS:
        return ORDINALS.index(word) + 1
    return {"last": count, "latter": count, "former": 1}.get(word) or int(word.lstrip("q"))
