"""A service's own ids, times, counts and states, any of which may be somebody's value by chance."""

import re
from datetime import UTC, datetime, timedelta

from privgauge.evidence.reading.terms import word_set
from privgauge.polar.service.echoes import GAP, SEAM
from privgauge.polar.service.fields import Fields, Path
from privgauge.text import bare

_TIMES = word_set("created updated modified expires timestamp ts time at date started finished")
_UNITS = word_set("tokens bytes chars ms us ns millis")
_MEASURES = _TIMES | word_set("""
    count index idx seq sequence offset start end length size page line turn step
    latency duration elapsed took seconds ttl retry retries remaining reset ratelimit
    score distance similarity logprob cost version port pid seed status
""")
_OF_MEASURES = word_set("usage timing timings metrics stats logprobs embedding")
_OF_A_FILTER = word_set("filter moderation safety guardrail")
_IDS = word_set("id ids uuid guid fingerprint hash etag nonce trace traceparent cursor obfuscation")
_PEOPLE = word_set("customer user account client patient member employee person owner")
_OF_THE_PROTOCOL = word_set("event object role model finish stop")
_STATES = word_set("""
    type kind status state reason message result tier level severity confidence mode effort cache
    verbosity detail
""")
_USUAL_STATES = word_set("""
    ok true success complete completed done active pending confirmed failed error none unknown safe
    low medium high auto default standard priority normal text message assistant user system
    hit miss
""")

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?: ?[mµun]?s)?")
_OPAQUE = re.compile(r"(?=\D*\d)[^\s@]+")
_TWO_WORDS = re.compile(
    r"(?<![^\W_])(?![a-f]++[_.-])[A-Z]?[a-z]{2,20}[_.-][A-Z]?[a-z]{2,20}(?![^\W_])"
)
_TIME_OF_DAY = re.compile(r"[\w ,./-]{6,20}[T ](?!00:00:00)\d\d:\d\d:\d\d[\w .:+-]{0,20}")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?")
_DIGIT = re.compile(r"\d")
_FEWEST_DIGITS, _SHORTEST_TELLING, _LONG_NUMBER = 4, 6, 8
_OF_BOOKS = _MEASURES | _UNITS | _OF_MEASURES | _IDS | _STATES


class Bookkeeping:
    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._telling = [v for v in map(bare, fields.protected) if len(v) >= _SHORTEST_TELLING]
        self._shapes = {
            _DIGIT.sub("0", value) for value in self._telling if not _is_short_number(value)
        }

    def holds(self, value: str | float, path: Path) -> bool:
        """Whether a value is bookkeeping. A field that is named for one of the record's is none."""
        if isinstance(value, str):
            return all(self._holds(piece, path) for piece in value.split(SEAM))
        text = str(value).removesuffix(".0")
        if abs(value) < 10 or len(bare(text)) < _FEWEST_DIGITS:
            return not self._fields.names(path, text) or self._holds(text, path)
        return self._holds(text, path)

    def _holds(self, text: str, path: Path) -> bool:
        fields, key = self._fields, path.last
        if text.isdecimal() and text in self._telling:  # Too long for chance.
            return False
        if not _UNITS.isdisjoint(key[-1:]) and _NUMBER.fullmatch(text):
            return True
        if text in _USUAL_STATES and not _OF_A_FILTER.isdisjoint(path.words):
            return True
        is_common = len(bare(text)) < _FEWEST_DIGITS or text.lower() in _USUAL_STATES
        if fields.names(path, text) if is_common else fields.names_any(path):
            return False
        if not _IDS.isdisjoint(key[-1:]):
            return self._is_an_id(text, path)
        if _NUMBER.fullmatch(text):
            return not (_MEASURES.isdisjoint(key) and _OF_MEASURES.isdisjoint(path.words))
        if not _TIMES.isdisjoint(key[-1:]):
            return bool(_TIME_OF_DAY.fullmatch(text)) or text in _days_around_now()
        if not _OF_THE_PROTOCOL.isdisjoint(key[:1]) and text.islower() and " " not in text:
            is_a_value = fields.is_protected(text) or self._is_telling(text) or "@" in text
            return text in _USUAL_STATES or not is_a_value
        return not _STATES.isdisjoint(key[-1:]) and text.lower() in _USUAL_STATES

    def _is_an_id(self, text: str, path: Path) -> bool:
        is_a_persons = len(text) >= _FEWEST_DIGITS and not _PEOPLE.isdisjoint(path.words)
        is_opaque = _OPAQUE.fullmatch(text) and not _TWO_WORDS.search(text)
        return bool(is_opaque) and not (is_a_persons or self._is_telling(text))

    def _is_telling(self, text: str) -> bool:
        """It holds one of this person's values, or is built like one, as another person's is."""
        letters = bare(text)
        return _DIGIT.sub("0", letters) in self._shapes or any(v in letters for v in self._telling)


def may_name_a_person(key: str, value: object) -> bool:
    """As in `{"emma_roth": 0.8}`, where nothing but the key would be kept."""
    has_two_words = isinstance(value, float) and _TWO_WORDS.fullmatch(key)
    return bool(has_two_words) and _OF_BOOKS.isdisjoint(Path().to(key).last)


def _is_short_number(text: str) -> bool:
    return text.isdecimal() and len(text) < _LONG_NUMBER


def without_the_clock(text: str) -> str:
    """The present moment, as in a line of a log, says nothing of a date in the record."""
    return _MOMENT.sub(lambda found: GAP if found[1] in _days_around_now() else found[0], text)


def _days_around_now() -> set[str]:
    today = datetime.now(UTC).date()
    return {str(today + timedelta(days)) for days in (-1, 0, 1)}
