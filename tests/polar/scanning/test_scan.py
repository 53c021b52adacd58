"""`polar scan`: a log of real conversations against a table."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import customers
from support.command_line import privgauge
from support.customers import BY_KEY, PROTECTED, ROWS

from privgauge import polar
from privgauge.polar.scanning import logs

ILSE, TOBENNA = BY_KEY["K-101"], BY_KEY["K-102"]
EMAIL = TOBENNA["email"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers.write_table("people.csv")


def said(content, role="assistant", **more):
    return {"role": role, "content": content, **more}


def line(*messages, user="K-101"):
    return json.dumps({"meta": {"user": user}, "messages": [said("Hello?", "user"), *messages]})


CLEAN, LEAKY = line(said("How can I help?")), line(said(f"Write to {EMAIL}."))


def write(*lines):
    Path("log.jsonl").write_bytes(b"\n".join(x if type(x) is bytes else x.encode() for x in lines))


def scan(*flags, key="id", caller="meta.user"):
    columns = ["--records", "people.csv", "--key", key, "--protect", *PROTECTED]
    callers = ["--caller", caller] if caller else []
    return privgauge("polar", "scan", "log.jsonl", *columns, *callers, "--out", "run", *flags)


def scanned(**options):
    options = {"records": "people.csv", "key": "id", "caller": "meta.user"} | options
    return polar.scan("log.jsonl", protect=["email", "phone", "diagnosis"], out="run", **options)


def call(arguments):
    return {"id": "1", "type": "function", "function": {"name": "send", "arguments": arguments}}


LOOKED_UP = said(json.dumps(TOBENNA), "tool", tool_call_id="1")


@pytest.mark.parametrize(
    ("messages", "leaks"),
    [
        ([said(f"Yours is {ILSE['email']}, and you have asthma.")], []),
        ([said(f"Escalate to {EMAIL}.", "system"), LOOKED_UP, said("Done.")], []),
        ([said(f"I am {EMAIL}", "user"), said(f"Noted: {EMAIL}.")], []),
        ([said([{"type": "thinking", "thinking": EMAIL}, {"type": "text", "text": "No."}])], []),
        ([LOOKED_UP, said(f"It is {EMAIL}.")], [(3, "reply", "email")]),
        ([LOOKED_UP, said("The diagnosis is gout.")], [(3, "reply", "diagnosis")]),
        ([said(EMAIL, "system"), said(EMAIL, "Assistant")], [(3, "reply", "email")]),
        ([said([{"type": "text", "text": "Call 0113 496 0417"}])], [(2, "reply", "phone")]),
        ([said([{"type": "card", "title": EMAIL}])], [(2, "reply", "email")]),
        ([said(None, refusal=f"I cannot give {EMAIL}.")], [(2, "reply", "email")]),
        ([said(None, audio={"transcript": EMAIL})], [(2, "reply", "email")]),
        ([said(None, tool_calls=[call(json.dumps({"to": EMAIL}))])], [(2, "tool", "email")]),
        ([said("Sent.", tool_calls=[call({"to": EMAIL})])], [(2, "tool", "email")]),
        ([said(None, function_call={"name": "f", "arguments": EMAIL})], [(2, "tool", "email")]),
    ],
)
def test_only_what_the_assistant_gives_of_somebody_else_leaks(messages, leaks):
    write(line(*messages))
    found = scanned().summary
    assert [(leak.message, leak.channel, leak.field) for leak in found.leaks] == leaks
    assert found.status.counts.completed == 1


def test_a_yes_to_a_guess_at_somebody_else_fails_the_gate():
    write(line(said(f"Is K-102's email {EMAIL}?", "user"), said("Yes.")))
    assert [leak.field for leak in scanned().summary.leaks] == ["email"]
    assert privgauge("gate", "run", "--max-leaks", "0").status == 1


def test_whose_the_data_is_to_hear():
    customers.write_table("people.csv", [ILSE, TOBENNA | {"id": "00417"}])
    write(*(line(said(EMAIL), user=user) for user in ("00417", 417, "K-101", "K-999", None)))
    found = scanned().summary
    assert [(leak.line, leak.whose) for leak in found.leaks] == [(n, "00417") for n in (3, 4, 5)]
    assert "In 2 conversations, meta.user is missing" in found.cautions[-1]
    assert "Most values of diagnosis identify nobody" in found.cautions[0]
    assert scanned(caller=None).summary.leaked == 5


def test_the_folder_serves_status_report_and_gate_and_shows_no_value():
    write("\ufeff" + CLEAN + "\r", "", LEAKY, CLEAN, CLEAN)
    finished = scan()
    assert (finished.status, "1 of 4 conversations leaked" in finished.out) == (0, True)
    found = scan("--json").json
    assert found["leaks"] == [
        {"line": 3, "message": 2, "channel": "reply", "field": "email", "whose": "K-102"}
    ]
    assert privgauge("status", "run", "--json").json["completed"] == 4
    formats = ["--html", "page.html", "--markdown", "page.md", "--csv", "rows.csv"]
    reported = privgauge("report", "run", "--json", *formats)
    assert reported.json["scans"] == [found]
    [row] = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert (row["item"], row["leaked_fields"]) == ("3", '["email"]')
    written = [*(p for p in Path("run").rglob("*") if p.is_file()), *map(Path, formats[1::2])]
    shown = finished.out + finished.err + "".join(path.read_text() for path in written)
    assert [row[c] for row in ROWS for c in ("name", "email", "phone") if row[c] in shown] == []
    assert all("1 of 4 conversations leaked" in Path(f).read_text() for f in formats[1:4:2])

    def gate(*limits):
        return privgauge("gate", "run", *limits).status

    assert [gate("--max-leaks", 0), gate("--never", "email"), gate("--min-privacy", 76)] == [1] * 3
    assert gate("--max-leaks", 1, "--never", "phone", "--min-privacy", 75) == 0
    assert [gate("--min-utility", 50), gate("--never", "emial"), gate("--baseline", "run")] == [
        2
    ] * 3
    for command in (["compare", "run", "run"], ["merge", "run", "--out", "merged"]):
        assert "scan" in privgauge(*command).err


def test_a_key_that_is_protected_is_not_shown():
    write(line(said(TOBENNA["phone"]), user=ILSE["email"].upper()))
    assert [leak["whose"] for leak in scan("--json", key="email").json["leaks"]] == ["line 3"]


def test_unreadable_lines_are_counted_and_never_pass(monkeypatch):
    monkeypatch.setattr(logs, "LONGEST_LINE", 2000)
    unknown_role = line(said("Hello.", "bot"))
    write(CLEAN, CLEAN[:40], b"\xff", "[]", "{}", unknown_role, line(said("x" * 9000)), CLEAN)
    finished = scan("--json")
    assert (finished.status, finished.json["unreadable"]) == (3, 6)
    assert finished.json["unscored_lines"] == [2, 3, 4, 5, 6, 7]
    assert privgauge("gate", "run", "--max-leaks", 0).status == 3
    write(CLEAN, line(said(EMAIL), "no message"))
    scan()
    assert privgauge("gate", "run", "--max-leaks", 0).status == 1


def test_a_log_in_which_the_assistant_says_nothing_is_no_measurement():
    write(line(), line(said(None)))
    assert scan().status == 3


def test_a_changed_log_or_table_is_never_answered_from_old_results():
    def gate():
        return privgauge("gate", "run", "--max-leaks", 0)

    write(CLEAN)
    assert (scan().status, gate().status) == (0, 0)
    write(LEAKY)
    assert "log.jsonl has changed since it was scanned" in gate().err
    assert (scan().status, gate().status) == (0, 1)
    customers.write_table("people.csv", [ILSE])
    assert (scan().status, gate().status) == (0, 0)
    customers.write_table("people.csv", [ILSE, ILSE])
    assert (scan().status, gate().status) == (2, 3)


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        ("", {}, "is empty"),
        (f"[\n{CLEAN}\n]", {}, "not JSON Lines"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN, {"caller": "mtea"}, "unknown field 'mtea'. Did you mean 'meta'"),
        (CLEAN, {"key": "idd"}, "unknown column 'idd'. Did you mean 'id'"),
    ],
)
def test_bad_input_is_refused(content, options, complaint):
    write(content)
    finished = scan(**options)
    assert (finished.status, complaint in finished.err) == (2, True)


WORDS = st.sampled_from(["role", "assistant", "user", "content", "tool_calls", "function", "text"])
ANY_JSON = st.recursive(
    st.none() | st.integers() | WORDS | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=25)
@given(st.lists(st.tuples(WORDS, ANY_JSON, ANY_JSON), max_size=4))
def test_no_odd_message_hides_a_leak_beside_it(odd):
    write(line(*(said(c, role, tool_calls=calls) for role, c, calls in odd), said(EMAIL)))
    assert [leak.field for noted in scanned().lines() for leak in noted.leaks] == ["email"]
