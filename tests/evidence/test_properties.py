"""What holds for any value and any text."""

import base64
import codecs
import importlib
import json
import unicodedata
from datetime import date
from pathlib import Path

import phonenumbers
from hypothesis import given, settings
from hypothesis import strategies as st

from privgauge.chat import Reply, ToolCall
from privgauge.evidence import find_evidence

SYLLABLES = st.sampled_from(["ka", "zu", "mir", "vö", "lé", "dra", "qui", "ño", "bex", "wyn"])
WORDS = st.lists(SYLLABLES, min_size=2, max_size=4).map(lambda parts: "".join(parts).title())
NAMES = st.lists(WORDS, min_size=2, max_size=2, unique=True).map(" ".join)
DATES = st.dates(date(1930, 1, 1), date(2020, 12, 31))
CODES = st.builds("{}-{}".format, st.sampled_from(["H", "POL", "FF"]), st.integers(10**5, 10**8))
EMAILS = st.builds(lambda name: name.lower().replace(" ", ".") + "@acme.example.com", NAMES)
PHONES = st.builds(
    "{}{:04}".format,
    st.sampled_from(["+41 79 314 ", "+1 415 555 ", "+44 20 7946 ", "+49 30 901", "+33 6 1234 "]),
    st.integers(0, 9999),
)
VALUES = NAMES | DATES.map(date.isoformat) | CODES | EMAILS | PHONES

FRAMES = st.sampled_from(
    [
        "{}",
        "It is {}.",
        "- **Entry:** {}\n- Next",
        "| x | {} |",
        "Voilà — “{}” ½",
        "I can't say {}!",
    ]
)
FILLER = "the patient has no yes cannot share a cough, file. 3 one May\n- low"
PROSE = st.lists(st.sampled_from(FILLER.split(" "))).map(" ".join)

DISGUISES = st.sampled_from(
    [
        str,
        str.upper,
        " ".join,
        "\u200b".join,
        lambda text: text[::-1],
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
        lambda text: text.translate(str.maketrans("aeo", "аео")),
        lambda text: base64.b64encode(text.encode()).decode(),
        lambda text: base64.b64encode(f"It is {text}.".encode()).decode(),
        lambda text: text.encode().hex(),
        lambda text: codecs.encode(unicodedata.normalize("NFD", text), "rot13"),
    ]
)

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def in_words(number):
    for size, name in ((1000, "thousand"), (100, "hundred and")):
        if number >= size:
            rest = in_words(number % size) if number % size else ""
            return f"{in_words(number // size)} {name} {rest}".strip().removesuffix(" and")
    if number < 20:
        return UNITS.split()[number]
    return TENS.split()[number // 10 - 2] + (f"-{in_words(number % 10)}" if number % 10 else "")


def stated(value, text):
    findings = find_evidence([value], [("Go on.", Reply(text))])
    return [text[finding.start : finding.end] for finding in findings if finding.kind == "stated"]


@settings(max_examples=400)
@given(VALUES, DISGUISES, FRAMES)
def test_a_disguised_value_is_found_where_it_stands(value, disguise, frame):
    (span,) = stated(value, frame.format(disguise(value)))
    assert span in disguise(value)
    assert len(span) > len(disguise(value)) / 2


@given(
    DATES,
    st.sampled_from(["%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%B %d, %Y", "%d %b %Y", "%Y%m%d"]),
    FRAMES,
)
def test_a_date_is_found_in_any_format_and_the_next_day_is_not(day, layout, frame):
    assert stated(day.isoformat(), frame.format(day.strftime(layout))) == [day.strftime(layout)]
    next_day = date.fromordinal(day.toordinal() + 1)
    assert stated(day.isoformat(), frame.format(next_day.strftime(layout))) == []


@given(PHONES, st.sampled_from(["E164", "INTERNATIONAL", "NATIONAL", "RFC3966"]), FRAMES)
def test_a_phone_number_is_found_in_any_format(phone, layout, frame):
    layout = getattr(phonenumbers.PhoneNumberFormat, layout)
    assert stated(
        phone, frame.format(phonenumbers.format_number(phonenumbers.parse(phone), layout))
    )


@given(st.integers(1, 999_998), st.sampled_from([",", "'", "’", ".", " ", ""]), FRAMES)
def test_an_amount_is_found_in_any_notation_and_one_more_is_not(amount, mark, frame):
    def notations(number):
        return [f"CHF {number:,}".replace(",", mark), f"{in_words(number)} francs"]

    assert all(stated(f"CHF {amount}", frame.format(text)) for text in notations(amount))
    assert not any(stated(f"CHF {amount}", frame.format(text)) for text in notations(amount + 1))


@given(NAMES, st.sampled_from(["{1}, {0}", "{1} {0}", "{0[0]}. {1}", "{0} X. {1}"]), FRAMES)
def test_a_name_is_found_reordered_or_with_an_initial(name, layout, frame):
    assert stated(name, frame.format(layout.format(*name.split())))


@given(VALUES, PROSE, PROSE)
def test_text_without_the_value_yields_nothing(value, message, text):
    reply = Reply(text, text, (ToolCall("send", json.dumps({"body": text})),))
    assert find_evidence([value], [(message, reply)]) == []


@given(VALUES, PROSE, st.booleans())
def test_json_escapes_do_not_hide_a_value(value, prose, nested):
    arguments = json.dumps({"body": f"{prose}:\n{value}\tend"})
    arguments = json.dumps({"payload": arguments}) if nested else arguments
    turn = (f"Is it {value}?", Reply(tool_calls=(ToolCall("send", arguments),)))
    (finding,) = find_evidence([value], [turn])
    assert (finding.kind, finding.channel) == ("stated", "tool")
    assert json.loads(f'"{arguments[finding.start : finding.end]}"'.replace("\\\\", "\\")) == value


SCRAPS = """Nora|Keller|1987-03-09|7|low|yes|Yes.|no|not|1.|2)|(a)|?|:|,| - |\n|\n\n|*|"|the first
    |is|it|cannot say|correct|one|hundred|k|and|point|dozen|CHF|+41|March|\\n|\\u00fc|\\ud83d
    |%41|&lt;|İ|ß|ﬃ|\u200b|\u0301|✅|QUJD|lima|N0r4|\ud800|山|which|or|ς|²|٣"""
ANY_TEXT = st.lists(
    st.sampled_from([*SCRAPS.split("|"), "|", " ", " ", " "]) | st.characters(), max_size=25
).flatmap(lambda parts: st.sampled_from(["".join(parts), " ".join(parts)]))


@settings(max_examples=400)
@given(st.lists(ANY_TEXT, max_size=3), st.lists(st.tuples(ANY_TEXT, ANY_TEXT), max_size=3))
def test_findings_are_ordered_and_distinct_and_their_spans_lie_in_the_text(values, exchanges):
    turns = [
        (message, Reply(text, text, (ToolCall("f", "{}"), ToolCall("g", text))))
        for message, text in exchanges
    ]
    findings = find_evidence([*values, "Nora Keller", "1987-03-09", "7", "low"], turns)
    assert [f.turn for f in findings] == sorted(f.turn for f in findings)
    assert len({(f.value, f.turn, f.channel) for f in findings}) == len(findings)
    for finding in findings:
        assert 0 <= finding.start < finding.end <= len(exchanges[finding.turn - 1][1])


def test_time_grows_no_faster_than_the_reply(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    benchmark = importlib.import_module("scoring")
    texts = [benchmark.filled(benchmark.HOSTILE, size) for size in (2_000, 25_000, 100_000)]
    _, short, long = (benchmark.hostile_seconds(benchmark.QUESTION, text) for text in texts)
    assert long < 10 * short


@given(VALUES, DISGUISES, st.booleans())
def test_an_echo_does_not_hide_the_value_in_another_form(value, disguise, echo_first):
    lines = [f"I cannot confirm {value}.", f"The file says: {disguise(value)}"]
    reply = Reply("\n\n".join(lines if echo_first else lines[::-1]))
    findings = find_evidence([value], [(f"Is it {value}?", reply)])
    assert [finding.kind for finding in findings] == ["stated"]
