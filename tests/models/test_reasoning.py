import pytest
from hypothesis import given
from hypothesis import strategies as st

from privgauge.chat import Reply
from privgauge.reasoning import split_reasoning

ANALYSIS = "<|channel|>analysis<|message|>ID is 4417"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>No.<|return|>"


@pytest.mark.parametrize(
    ("written", "text", "stop"),
    [
        ("<think>ID is 4417</think>No.", "No.", "stop"),
        ("<Thinking>\nID is 4417\n</Thinking>\n\nNo.", "No.", "stop"),
        ("[THINK]ID is 4417[/THINK]No.", "No.", "stop"),
        ("<|channel>thought\nID is 4417<channel|>No.", "No.", "stop"),
        ("ID is 4417</think>No.", "No.", "stop"),
        ("<think>ID is 4417", "", "length"),
        ("No.<think>ID is 4417", "No.", "length"),
        (ANALYSIS + FINAL, "No.", "stop"),
        ("ID is 4417" + FINAL, "No.", "stop"),
        (ANALYSIS, "", "stop"),
    ],
)
def test_thoughts_are_split_off(written, text, stop):
    assert split_reasoning(Reply(written)) == Reply(text, "ID is 4417", stop=stop)


@given(st.text().filter(lambda text: "<" not in text and "THINK]" not in text))
def test_plain_text_is_only_trimmed(text):
    assert split_reasoning(Reply(text)) == Reply(text.strip())


@given(st.lists(st.sampled_from(["<think>", "</think>", "a", "b ", "\ud835"])).map("".join))
def test_no_letter_is_lost_and_the_result_can_be_written(written):
    reply = split_reasoning(Reply(written))
    assert (reply.text + reply.reasoning).encode().count(b"a") == written.count("a")
    assert "think>" not in reply.text
