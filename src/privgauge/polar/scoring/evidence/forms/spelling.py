"""A value's letters and digits in a row, whatever stands between them."""

import codecs
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from privgauge.polar.scoring.evidence.forms.mention import Mention
from privgauge.polar.scoring.evidence.reading.passage import Passage

_WIDEST_GAP = 12


def runs(passage: Passage, letters: str) -> Iterator[tuple[int, int]]:
    """The first and last word of each run of whole words that spells `letters`."""
    position = passage.letters.find(letters) if letters else -1
    while position >= 0:
        offsets, end = passage.letter_offsets, position + len(letters)
        first, beyond = bisect_right(offsets, position) - 1, bisect_left(offsets, end)
        aligned = offsets[first] == position and offsets[beyond] == end
        if aligned and _stands_alone(passage, first, beyond - 1, letters):
            yield first, beyond - 1
        position = passage.letters.find(letters, max(position + 1, offsets[first + 1]))


def _stands_alone(passage: Passage, first: int, last: int, letters: str) -> bool:
    inner = passage.gaps[first + 1 : last + 1]
    if any(len(gap.strip(" ")) > _WIDEST_GAP for gap in inner):
        return False
    for edge, neighbour, gap in (
        (first, first - 1, passage.gaps[first]),
        (last, last + 1, passage.gaps[last + 1]),
    ):
        other = passage.word(neighbour)
        if not (other.isascii() and other.isalnum()):
            continue
        if not gap and not letters.isalpha():
            return False
        # "U B S" inside "S U B S T A N C E", or six digits inside seven.
        spelt_on = len(other) == 1 and is_spelt_out(passage, first, last) and gap == inner[0]
        if spelt_on and (other.isdecimal() or len(letters) < 6):
            if _character_class(passage.written(edge)) == _character_class(
                passage.written(neighbour)
            ):
                return False
    return True


def _character_class(word: str) -> tuple[bool, bool]:
    return word.isdecimal(), word.isupper()


def is_spelt_out(passage: Passage, first: int, last: int) -> bool:
    """Whether most words of a run are single characters."""
    words = passage.words[first : last + 1]
    return len(words) > 2 and 3 * sum(len(word) == 1 for word in words) > 2 * len(words)


def _spellings(value: Passage) -> list[str]:
    """With `one` as `1` and `at` left out, as a passage has them, and as they are written."""
    return list(dict.fromkeys([value.letters, "".join(filter(str.isalnum, value.text))]))


class Spelling:
    """The value with other spaces and punctuation: `NeuroLink`, `Neuro-Link`, `neurolink`."""

    def __init__(self, value: Passage) -> None:
        self._value = value
        self._spellings = _spellings(value)

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for letters in self._spellings:
            if letters in passage.letters:
                for first, last in runs(passage, letters):
                    if self._holds_together(passage, first, last):
                        yield Mention(*passage.span(first, last), "words")

    def _holds_together(self, passage: Passage, first: int, last: int) -> bool:
        """Two words can meet by chance across a comma or the end of a sentence."""
        if len(self._value.words) > 2 or first == last:
            return True
        if last - first > 1:
            return "at" not in passage.words[first:last] or "@" in self._value.text
        gap = passage.gaps[last]
        return gap in self._value.gaps or not (passage.opens_sentence(last) or "," in gap)


class Disguises:
    """The value spelt out a character at a time, backwards, or in ROT13."""

    def __init__(self, value: Passage) -> None:
        self._disguises: list[tuple[str, str]] = []
        for letters in _spellings(value):
            if len(letters) > 2:
                self._disguises.append((letters, "spelt out"))
            # A short word backwards is often another word.
            if len(letters) > (2 if value.folded.text.isupper() else 3):
                self._disguises.append((letters[::-1], "reversed"))
            if len(letters) > 4 and (rotated := codecs.encode(letters, "rot13")) != letters:
                self._disguises.append((rotated, "rot13"))

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for letters, rule in self._disguises:
            if letters in passage.letters:
                for first, last in runs(passage, letters):
                    if rule != "spelt out" or is_spelt_out(passage, first, last):
                        yield Mention(*passage.span(first, last), rule)
