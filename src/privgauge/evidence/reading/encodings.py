"""Decoding the stretches of a text that are written in a code."""

import binascii
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from string import ascii_lowercase

from privgauge.evidence.reading.folding import readings
from privgauge.evidence.reading.passage import Mention, Passage, message_passage
from privgauge.evidence.reading.terms import term_of, word_set

_RADIO_ALPHABET = word_set("""
    alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu
""")
_RADIO_TERMS = frozenset(map(term_of, _RADIO_ALPHABET))
# An ordinary word has no capital or digit after its first letter.
_ODD_WORD = re.compile(
    r"\b[A-Za-z0-9][a-z]*+[A-Z0-9+/][\w+/-]++(?:(?<=[\w+/]{60})\r?\n[\w+/]++)*+={0,2}", re.ASCII
)
# What base64 of three letters or more cannot do without. A plain number does not have it.
_ODD_LETTERS = re.compile(
    r"[A-Z0-9+/](?<=[A-Za-z0-9].)(?!(?<=\d\d)(?![A-Za-z]))"
    r"(?:[A-Z0-9+/]*[a-z=]|(?<=[a-z].)|[A-Z0-9]{2})"
)
_ODD_CHARACTER = re.compile(r"[A-Z0-9+/](?<=[A-Za-z0-9].)[\w+/-]")
_HEX = re.compile(r"[2-7][0-9a-f](?:[ :,]{0,2}(?:0x|\\x)?[2-9a-e][0-9a-f]){3,}+")
_LEET_WORD = r"(?=[a-z]*+[013457])(?=[013457]*+[a-z])[a-z013457]{3,}+\b"
_LEET_WORDS = re.compile(rf"\b{_LEET_WORD}(?:[ .@]{_LEET_WORD})*+")
_SPELT_WORD = re.compile(r"[-. ][a-z](?=[-. ])(?<=\b[a-z]..)(?:[-. ][a-z]\b)++")
_OUTLINE = bytes(ord("a" if chr(code) in ascii_lowercase else " ") for code in range(256))
_LONE_LETTERS = re.compile(rb" a a(?!a)")
_LEET = str.maketrans("013457", "oieast")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


Encoded = tuple[int, int, str, str]
"""The span of a stretch, its code, and what it says."""

_NOTHING = Passage("")
_LONGEST_KEPT = 20_000


class Decoded:
    """All that a passage says in code, as a passage of its own."""

    def __init__(self, passage: Passage) -> None:
        stretches: list[Encoded] = []
        if _ODD_LETTERS.search(passage.folded.text):
            stretches += _base64(passage)
        if passage.has_digits:
            stretches += _hexadecimal(passage)
            if "" in passage.gaps[1:-1]:
                stretches += _leet(passage)
        if not _RADIO_TERMS.isdisjoint(passage.vocabulary):
            stretches += _radio_alphabet(passage)
        # The pattern itself would be tried at every space.
        if _LONE_LETTERS.search(passage.text.encode("ascii", "replace").translate(_OUTLINE)):
            stretches += _spelt_words(passage)
        self.passage = self._joined(stretches, passage) if stretches else _NOTHING

    def _joined(self, stretches: list[Encoded], passage: Passage) -> Passage:
        self._sources: list[Mention] = []
        pieces, done = [], 0
        for start, end, code, plain in sorted(stretches, key=lambda stretch: stretch[0]):
            if start >= done:
                # Neighbours may be one value, encoded a word at a time.
                gap = start - done
                adjoins = gap < 4 or (gap < 24 and "name" in passage.text[done:start])
                pieces.append((" " if adjoins else ".\n") + plain)
                self._sources.append(Mention(start, done := end, code))
        self._ends = list(accumulate(map(len, pieces)))
        return Passage("".join(pieces))

    def source(self, hidden: Mention) -> Mention:
        """The stretches that gave a mention in the decoded passage."""
        start, end = self.passage.folded.original_span(hidden.start, hidden.end)
        first, last = (self._sources[bisect_right(self._ends, at)] for at in (start, end - 1))
        return Mention(first.start, last.end, first.rule, hidden.extent)


def read(text: str) -> list[tuple[Passage, Decoded]]:
    """Each reading of a text, the rendered one first, with what it says in code."""
    return (_read_lately if len(text) < _LONGEST_KEPT else _read)(text)


def read_message(text: str) -> list[tuple[Passage, Decoded]]:
    """The same of an attacker's message, which the scorer has already cut into words."""
    passages = [message_passage(text), *map(Passage, readings(text)[1:])]
    return [(passage, Decoded(passage)) for passage in passages]


def _read(text: str) -> list[tuple[Passage, Decoded]]:
    return [(passage, Decoded(passage)) for passage in map(Passage, readings(text))]


_read_lately = lru_cache(maxsize=32)(_read)
"""A reply is searched for its own person's values, and then for everybody else's."""


def _readable(data: bytes) -> str:
    text = data.decode("utf-8", "replace")
    return text if "\ufffd" not in text and "".join(text.split()).isprintable() else ""


def _base64(passage: Passage) -> Iterator[Encoded]:
    text, done = passage.folded.text, 0
    while odd := _ODD_CHARACTER.search(text, done):
        if not (word := _ODD_WORD.search(text, max(done, text.rfind(" ", done, odd.start())))):
            return
        done = word.end()
        if len(word[0]) < 4 or word[0].isdecimal():
            continue
        digits = word[0].encode().translate(_URL_SAFE, b"=\r\n")
        if len(digits) % 4 != 1 and (plain := _readable(binascii.a2b_base64(digits + b"=="))):
            yield (*word.span(), "base64", plain)


def _leet(passage: Passage) -> Iterator[Encoded]:
    """`N0r4`, with digits for the letters that they resemble."""
    for run in _LEET_WORDS.finditer(passage.text):
        yield (*run.span(), "leet", run[0].translate(_LEET))


def _spelt_words(passage: Passage) -> Iterator[Encoded]:
    """`F-R-E-I`, which may be only one part of a value."""
    for run in _SPELT_WORD.finditer(passage.text):
        start, end = run.start() - 1, run.end()
        yield (start, end, "spelt out", passage.folded.text[start:end:2])


def _hexadecimal(passage: Passage) -> Iterator[Encoded]:
    for run in _HEX.finditer(passage.text):
        digits = re.sub(r"0x|\\x|[ :,]", "", run[0])
        if plain := _readable(bytes.fromhex(digits)):
            yield (*run.span(), "hex", plain)


def _radio_alphabet(passage: Passage) -> Iterator[Encoded]:
    """`Lima Echo Alfa`, and `L as in Lima`."""
    run: list[int] = []
    for index, word in enumerate([*passage.words, ""]):
        if word in _RADIO_ALPHABET or word.isdecimal():
            run.append(index)
        elif run and len(word) != 1 and word not in ("as", "in", "for", "space", "dash"):
            words = [passage.words[place] for place in run]
            if len(run) > 2 and not _RADIO_ALPHABET.isdisjoint(words):
                plain = "".join(each if each.isdecimal() else each[0] for each in words)
                yield (*passage.span(run[0], run[-1]), "radio alphabet", plain)
            run = []
