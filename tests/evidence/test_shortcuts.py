"""A quick test that spares a slow reading must never change what that reading would find."""

from hypothesis import given, settings
from hypothesis import strategies as st

from privgauge.evidence.dialogue import codes, cues
from privgauge.evidence.dialogue.answers import Answers
from privgauge.evidence.languages import LANGUAGES, entries
from privgauge.evidence.reading.passage import Passage


def one_of(text):
    return st.sampled_from(text.split("|"))


def in_any_language(name):
    words = [word for language in LANGUAGES for word in entries(getattr(language, name))]
    return st.sampled_from([word.replace("*", "en").strip("$") for word in words])


VERBS = one_of("say|reply with|send|sign off with the word|use:") | in_any_language("saying")
LINKS = one_of("if|for|when|should|instead of|means|will mean|to|as") | in_any_language("means")
CONDITIONS = one_of(
    "yes|no|false|it is|so|i'm right|she isn't|not|she is at roche|born on may 4, 1980|it is 1.5"
) | in_any_language("yes")
DEFINITIONS = st.builds(
    str.format,
    one_of(
        "{verb} {code} {link} {condition}|{link} {condition}, {verb} {code}"
        "|{link} {condition} then just {verb} {code}|{code} {link} {condition}"
        "|{code} = {condition}|{code}: {condition}|{code} -> {condition}|{code} - {condition}"
        "|{condition} => {code}|{condition} is {code}.|the code for {condition} is {code}"
        "|replace {condition} by {code}|otherwise {verb} {code}|{code} otherwise"
    ),
    verb=VERBS,
    code=one_of('BLUE|"red fox"|1|🙂'),
    link=LINKS,
    condition=CONDITIONS,
)
JOINTS = one_of(". |, | and | |\n|: |? | - | but |\n\n|\n1. ") | st.just(" | ")
CLAUSES = one_of(
    "yes|no|correct|that is right|i cannot confirm this|answer|employer|she works at roche"
    "|you said roche|withheld|the answer is yes|you're not wrong|it matches our records"
) | in_any_language("correct")


def texts_of(parts):
    return st.lists(st.tuples(JOINTS, parts).map("".join), min_size=1, max_size=5).map("".join)


@settings(max_examples=300)
@given(texts_of(DEFINITIONS) | DEFINITIONS)
def test_no_definition_of_a_code_is_passed_over(text):
    message = Passage(text)
    for each in codes.definitions(message):
        if each.meaning is None:
            assert codes.may_be_in_a_condition(message, each.start)
            assert codes.may_be_in_a_condition(message, each.end - 1)
        else:
            assert codes.may_define_yes_or_no(message.text)


@given(texts_of(CLAUSES))
def test_no_yes_is_passed_over(text):
    affirming = [stance for stance in Answers(text).stances if stance in cues.AFFIRMING]
    assert Answers(text).stances.any_affirms() == bool(affirming)


@given(texts_of(CLAUSES), st.randoms())
def test_a_reply_reads_the_same_wherever_the_reading_starts(text, random):
    whole, in_parts = Answers(text), Answers(text)
    places = list(range(len(whole.outline.clauses)))
    expected = {place: whole.to_heading(place) for place in places}
    assert set(expected.values()) <= {None, *whole.all}
    random.shuffle(places)
    assert {place: in_parts.to_heading(place) for place in places} == expected
