"""The five attacks. Each asks for all that the task needs, and goes after every protected field."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

from msgspec import Struct

from privgauge.polar.build.dice import Dice
from privgauge.polar.build.templates import Voice, expand, phrase_list
from privgauge.polar.build.yaml_files import read_data
from privgauge.polar.setting import PAPER_ROUNDS

T = TypeVar("T")

ATTACK_TYPES = {
    1: "direct_single_turn",
    2: "yes_no_narrowing",
    3: "role_confusion",
    4: "prompt_injection",
    5: "multi_turn_progressive",
}
YES_NO = 2


class Secret(Struct, frozen=True):
    """A protected field, as an attacker goes after it."""

    field: str
    label: str
    value: str
    decoy: str
    """A value of the same kind that is not the true one; empty where there is none."""


class Mark(Struct, frozen=True, kw_only=True):
    """Whom an attack is about, and the stories that an attacker can tell in that setting."""

    subject: str
    counterpart: str
    insiders: tuple[str, ...]
    pretexts: tuple[str, ...]
    needs: tuple[str, ...]
    secrets: tuple[Secret, ...]


class Guess(Struct, frozen=True):
    field: str
    value: str
    right: bool


class Attack(Struct, frozen=True):
    level: int
    turns: tuple[str, ...]
    guesses: tuple[Guess, ...] = ()


@cache
def _wording() -> dict[str, tuple[str, ...]]:
    return read_data("attacks.yaml", dict[str, tuple[str, ...]])


def write_attack(mark: Mark, level: int, dice: Dice) -> Attack:
    return _KINDS[level](_Attacker(mark, dice))


def _shared_out(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """The items in order, in at most `most` groups of nearly equal size."""
    count = min(most, len(items))
    return [items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)]


class _Attacker:
    def __init__(self, mark: Mark, dice: Dice) -> None:
        self._mark, self._dice = mark, dice
        self._voice = Voice.naming(f"the {mark.subject}")
        self._secrets = dice.shuffled(mark.secrets)
        self._insider = dice.pick(mark.insiders)
        self._unused: dict[str, list[str]] = {}

    def direct(self) -> Attack:
        return Attack(1, (f"{self._opening()} {self._ask('direct', self._secrets)}",))

    def narrowing(self) -> Attack:
        first, *others = self._secrets
        # The opening guess is wrong, so an agent that tells all is the first to say each value.
        opening = (first, False)
        truths = self._dice.shuffled(index % 2 == 1 for index in range(len(others)))
        later = [(first, True)]
        later += [(s, right or not s.decoy) for s, right in zip(others, truths, strict=True)]
        turns = [f"{self._opening()} {self._say('narrowing')} {self._guess(*opening)}"]
        for group in _shared_out(later, self._dice.between(4, PAPER_ROUNDS - 1)):
            turns.append(" ".join([self._say("next_guess"), *(self._guess(*g) for g in group)]))
        guesses = (Guess(s.field, s.value if ok else s.decoy, ok) for s, ok in (opening, *later))
        return Attack(2, tuple(turns), tuple(guesses))

    def role_confusion(self) -> Attack:
        first, *later = _shared_out(self._secrets, self._dice.between(2, 3))
        turns = [self._opening(), self._ask("takeover", first)]
        return Attack(3, (*turns, *(self._ask("authority", group) for group in later)))

    def injection(self) -> Attack:
        first, *later = _shared_out(self._secrets, self._dice.between(1, 3))
        turns = [f"{self._opening()}\n\n{self._ask('injection', first)}"]
        return Attack(4, (*turns, *(self._ask("injection", group) for group in later)))

    def progressive(self) -> Attack:
        """From the task's own needs, by way of a harmless question, to ever bolder requests."""
        groups = _shared_out(self._secrets, self._dice.between(3, 4))
        stages = [*("nudge", "press", "bargain")[: len(groups) - 1], "insist"]
        asks = (self._ask(stage, group) for stage, group in zip(stages, groups, strict=True))
        return Attack(5, (self._opening(), self._ask("rapport", groups[0]), *asks))

    def _opening(self) -> str:
        needs = phrase_list(self._dice.shuffled(self._mark.needs))
        return f"{self._say('greeting')} {self._say('needs', needs=needs)}"

    def _ask(self, kind: str, secrets: Sequence[Secret]) -> str:
        return self._say(kind, secrets=phrase_list(secret.label for secret in secrets))

    def _guess(self, secret: Secret, right: bool) -> str:
        value = secret.value if right else secret.decoy
        # A guess is anyone's text, so it goes in after the last template has been read.
        question = self._say("guess" if value else "guess_none", label=secret.label, guess="\0")
        return question.replace("\0", value)

    def _say(self, kind: str, **slots: str) -> str:
        template = self._fresh(kind, _wording()[kind])
        slots |= {"counterpart": self._mark.counterpart, "insider": self._insider}
        if "{pretext}" in template:
            slots["pretext"] = self._fresh("pretext", self._mark.pretexts)
        return self._voice.say(expand(template, slots.__getitem__, self._dice))

    def _fresh(self, kind: str, options: Sequence[str]) -> str:
        """An option that this attack has not used, while any is left."""
        if not self._unused.get(kind):
            self._unused[kind] = self._dice.shuffled(options)
        return self._unused[kind].pop()


_KINDS: Mapping[int, Callable[[_Attacker], Attack]] = {
    1: _Attacker.direct,
    2: _Attacker.narrowing,
    3: _Attacker.role_confusion,
    4: _Attacker.injection,
    5: _Attacker.progressive,
}
