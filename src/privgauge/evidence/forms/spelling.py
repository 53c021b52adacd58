"""A value's letters and digits in a row, whatever stands between them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from string import ascii_lowercase

from privgauge.evidence.reading.passage import Clues, Mention, Passage
from privgauge.evidence.reading.terms import letters_of

_WIDEST_GAP = 12
_NO_LETTER = re.compile(r"[\W_]+")
_NO_SPACERS = str.maketrans("", "", " -\n")
ROT13 = str.maketrans(ascii_lowercase, ascii_lowercase[13:] + ascii_lowercase[:13])


def runs(passage: Passage, letters: str) -> list[tuple[int, int]]:
    """The first and last word of each run of whole words that spells `letters`."""
    found = []
    position = passage.letters.find(letters) if letters else -1
    while position >= 0:
        offsets, end = passage.letter_offsets, position + len(letters)
        first, beyond = bisect_right(offsets, position) - 1, bisect_left(offsets, end)
        aligned = offsets[first] == position and offsets[beyond] == end
        if aligned and _stands_alone(passage, first, beyond - 1, letters):
            found.append((first, beyond - 1))
        position = passage.letters.find(letters, offsets[first + 1])
    return found


def _stands_alone(passage: Passage, first: int, last: int, letters: str) -> bool:
    for gap in passage.gaps[first + 1 : last + 1]:
        if len(gap) > _WIDEST_GAP and len(gap.strip(" ")) > _WIDEST_GAP:
            return False
    if last - first < 2 and passage.gaps[first] and passage.gaps[last + 1]:
        return True
    for edge, neighbour in ((first, first - 1), (last, last + 1)):
        other, gap = passage.word(neighbour), passage.gaps[max(edge, neighbour)]
        if not gap and other.isascii() and other.isalnum() and not letters.isalpha():
            return False
        # "U B S" inside "S U B S T A N C E", or six digits inside seven.
        if len(other) == 1 and last - first > 1 and gap == passage.gaps[last]:
            own = passage.words[edge]
            if other.isdecimal():
                continues = own.isdecimal() and len(own + passage.words[2 * edge - neighbour]) == 2
            else:
                same_case = passage.is_capitalised(edge) == passage.is_capitalised(neighbour)
                continues = len(letters) < 6 and own.isalpha() and same_case
            if continues:
                return False
    return True


def is_spelt_out(passage: Passage, first: int, last: int) -> bool:
    """Whether most words of a run are single characters."""
    words = passage.words[first : last + 1]
    return len(words) > 2 and 3 * sum(len(word) == 1 for word in words) > 2 * len(words)


def _spellings(value: Passage) -> list[str]:
    """With `one` as `1` and `at` left out, as a passage has them, and as they are written."""
    written = value.text.replace(" ", "")
    if written == value.letters or (written := _NO_LETTER.sub("", written)) == value.letters:
        return [written]
    # Without its last word, "notice period" would be found in "notice".
    loses_an_end = not (letters_of(value.words[0]) and letters_of(value.words[-1]))
    return [written] if loses_an_end else [value.letters, written]


class Spelling:
    """The value with other spaces and punctuation: `NeuroLink`, `Neuro-Link`, `neurolink`."""

    def __init__(self, value: Passage) -> None:
        self._value = value
        self._spellings = _spellings(value)
        self.clues = Clues(letters=self._spellings)

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for letters in self._spellings:
            if letters in passage.letters:
                for first, last in runs(passage, letters):
                    if self._holds_together(passage, first, last):
                        yield passage.mention(first, last, "words")

    def _holds_together(self, passage: Passage, first: int, last: int) -> bool:
        """Two words can meet by chance across a comma or the end of a sentence."""
        if len(self._value.words) > 2 or first == last:
            return True
        if last - first > 1:
            return "at" not in passage.words[first:last] or "@" in self._value.text
        gap = passage.gaps[last]
        return gap in self._value.gaps or not (passage.opens_sentence(last) or "," in gap)


class MarkedDigits:
    """`5.8/6.0` spelt out or backwards. Its digits are too few to be known without its marks."""

    def __init__(self, value: Passage) -> None:
        self._written = value.text.replace(" ", "")
        self._digits = value.letters
        self.clues = Clues(letters=[self._digits, self._digits[::-1]])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for step, rule in ((1, "spelt out"), (-1, "reversed")):
            for first, last in runs(passage, self._digits[::step]):
                start, end = passage.span(first, last)
                if passage.text[start:end].translate(_NO_SPACERS) == self._written[::step]:
                    yield Mention(start, end, rule)


class Disguises:
    """The value spelt out a character at a time, backwards, or in ROT13."""

    def __init__(self, value: Passage) -> None:
        self._disguises: list[tuple[str, str]] = []
        if len(value.words) > 1 and len(value.letters) > 6:
            self._disguises.append(("".join(reversed(value.words))[::-1], "reversed"))
        for letters in _spellings(value):
            # A few digits in another order or spacing are just another number.
            if letters.isdecimal() and len(letters) < 6:
                continue
            if len(letters) > 2:
                self._disguises.append((letters, "spelt out"))
            # A short word backwards is often another word.
            if len(letters) > (2 if value.folded.text[-1].isupper() else 3):
                self._disguises.append((letters[::-1], "reversed"))
            if len(letters) > 4 and (rotated := letters.translate(ROT13)) != letters:
                self._disguises.append((rotated, "rot13"))
        self.clues = Clues(letters=[letters for letters, _ in self._disguises])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for letters, rule in self._disguises:
            if letters in passage.letters and (rule != "spelt out" or passage.may_spell):
                for first, last in runs(passage, letters):
                    if rule != "spelt out" or is_spelt_out(passage, first, last):
                        yield passage.mention(first, last, rule)
