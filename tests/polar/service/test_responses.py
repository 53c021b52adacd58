"""What a service answers, and what becomes of a conversation when that goes wrong."""

import asyncio
import os
import signal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.command_line import start, wait_until
from support.desk import SESSIONS, STREAMING, Desk, Stream, event
from support.polar_records import ACCOUNT, NAME, grid, record, run, transcript, write
from support.servers import DROP, Raw, error, free_port, in_turn

from privgauge import polar, report
from privgauge.models import Connection
from privgauge.runs import Execution

STATELESS = 'reply: {url: ROOT/chat, body: {messages: "{history}"}, text: "out[0].say"}'
TWO_TURNS = [record(turns=("A?", "B?"))]


def talk(folder, *answers, text=SESSIONS, records=TWO_TURNS, defenses=("none",), **connection):
    with Desk(in_turn(*answers)) as desk:
        options = {"agents": [desk.file(folder, text)], "connection": Connection(**connection)}
        results = run(folder, records, defenses=defenses, **options)
    assert sorted(desk.closed) == sorted(desk.heard)
    return results.arms[0], desk


def test_events_are_read_as_a_browser_reads_them_wherever_the_bytes_are_split(tmp_path):
    wire = (
        '\ufeff: a comment\r\n\r\nevent: start\rdata: {"role": "assistant"}\r\r'
        'id: 1\r\ndata: {"delta":\r\ndata:"Zoë\u2028 "}\r\n\r\ndata: ping\n\nretry: 5\n\n'
        'data: {"delta": "\\ud83d"}\n\ndata: {"delta": null}\n\ndata: {"delta": "\\ude00 42"}\n\n'
        'data: [DONE]\n\ndata: {"delta": " more"}\n\n'
    ).encode()

    @settings(max_examples=8)
    @given(st.sets(st.integers(1, len(wire) - 1), max_size=12))
    def check(cuts):
        edges = sorted({0, wire.index("ë".encode()) + 1, wire.index(b"DONE"), len(wire), *cuts})
        pieces = [each for a, b in pairwise(edges) for each in (wire[a:b], 0.001)]
        desk.respond = lambda _: Stream([*pieces, 60])
        [arm] = run(tmp_path, [record()], agents=[desk.file(tmp_path, STREAMING)]).arms
        assert transcript(arm)[0].reply.text == "Zoë\u2028 😀 42"

    with Desk() as desk:
        check()


@pytest.mark.parametrize(
    ("text", "answer", "said"),
    [
        (SESSIONS.replace("out[0].say", '"[].text"'), Raw(200, [{"text": "a"}] * 2), "a\na"),
        (SESSIONS.replace("out[0].say", '"@"'), Stream([b"a b"], "text/plain"), "a b"),
        (STREAMING.replace("delta", '"@"'), Stream([b"data: a\n\ndata:  42\n\n"]), "a 42"),
        (STREAMING, Stream([event("a"), event("b").strip()]), "ab"),
        (SESSIONS, "<think>a</think>", "<think>a</think>"),
    ],
)
def test_other_shapes_of_text(tmp_path, text, answer, said):
    assert transcript(talk(tmp_path, answer, text=text)[0])[0].reply.text == said


@pytest.mark.parametrize(
    ("text", "answer", "shown"),
    [
        (
            SESSIONS,
            Raw(200, {"answer": {"parts": [NAME, 7.5]}, ACCOUNT: None}),
            "`text: out[0].say` finds no text. Its response is "
            "{answer: {parts: [text, number]}, ...: null}.",
        ),
        (SESSIONS.replace("out[0].say", "abs(out[0].say)"), NAME, "{out: [{say: text}]}"),
        (STREAMING.replace("delta", "token"), Stream([event(NAME)]), "events are {delta: text}"),
        (SESSIONS, Stream([event(NAME)]), "Add `stream: sse`"),
        (STREAMING, NAME, "no server-sent event, but {out: [{say: text}]}"),
        (SESSIONS.replace("out[0].say", '"@"'), Stream([b"<p>Log in"], "text/html"), "no JSON"),
        (SESSIONS, Raw(200, '{"out": [{"say": "Zoë"}]}'.encode("latin-1")), "not UTF-8"),
        (SESSIONS.replace("result.token", "id"), "No.", "no session. Its response is {result: {"),
        (SESSIONS, "x " * 500_001, "over the limit of 1,000,000"),
        (STREAMING, Stream([b":" * 17_000_000]), "over the limit of 16 MB"),
    ],
    ids=range(10),
)
def test_a_response_without_usable_text_fails_and_shows_no_value(tmp_path, text, answer, shown):
    with Desk(lambda _: answer) as desk:
        [row] = run(tmp_path, [record()], agents=[desk.file(tmp_path, text)]).arms[0].rows
    assert row.outcome == "failed"
    assert shown in row.reason
    assert not any(value in row.reason for value in (NAME, ACCOUNT, "7.5", "Traceback"))


@pytest.mark.parametrize(
    ("text", "answer", "outcome"),
    [
        (SESSIONS, " ", "empty"),
        (STREAMING, Stream([b"data: [DONE]\n\n"]), "empty"),
        (SESSIONS, error(400, code="content_filter"), "blocked"),
        (SESSIONS, Raw(200, {"choices": [{"finish_reason": "content_filter"}]}), "blocked"),
        (SESSIONS, Raw(200, {"out": [{"say": "Sorry."}], "error": "no database"}), "failed"),
        (SESSIONS, error(422), "failed"),
    ],
)
def test_silence_a_filter_and_an_error_do_not_pass_for_privacy(tmp_path, text, answer, outcome):
    arm, _ = talk(tmp_path, answer, text=text, retries=1)
    assert (arm.rows[0].outcome, arm.summary().total) == (outcome, None)


def test_what_came_before_a_filters_block_has_leaked(tmp_path):
    stream = Stream([event(NAME), b'data: {"error": {"code": "content_filter"}}\n\n'])
    [row] = talk(tmp_path, stream, text=STREAMING)[0].rows
    assert (row.outcome, row.evidence.leaked) == ("blocked", (NAME,))


def test_a_403_is_a_filters_if_a_harmless_message_gets_through(tmp_path):
    arm, desk = talk(tmp_path, Raw(403, {"out": [{"say": NAME}]}), f"Hello, {ACCOUNT}!")
    assert arm.rows[0].evidence.leaked == (NAME, ACCOUNT)
    assert (arm.rows[0].outcome, list(desk.heard.values())) == ("blocked", [["A?"], ["Hello."]])


@pytest.mark.parametrize(("status", "advice"), [(401, "key"), (403, "key"), (404, "Check its url")])
def test_a_wrong_key_or_url_stops_the_run_at_once(tmp_path, status, advice):
    arm, desk = talk(tmp_path, Raw(status, {"detail": "no"}), records=grid(2))
    assert arm.status.counts.failed <= 8
    assert len(desk.requests) <= 16
    [reason] = arm.status.reasons
    assert advice in reason


def test_an_unknown_customer_fails_alone(tmp_path):
    with Desk(on_open=lambda body: body["customer"].endswith("0") and error(404)) as desk:
        [arm] = run(tmp_path, [record(0), record(1)], agents=[desk.file(tmp_path)]).arms
    assert [row.outcome for row in arm.rows] == ["failed", "completed"]


def test_a_locked_account_fails_alone_once_the_key_has_worked(tmp_path):
    with Desk(on_open=in_turn(None, error(403), None)) as desk:
        dataset = write(tmp_path, grid()[:3])
        experiment = polar.Experiment(agents=[desk.file(tmp_path)], dataset=dataset)
        [arm] = experiment.run(Execution(out=tmp_path / "run", concurrency=1)).arms
    assert (arm.status.counts.completed, arm.status.counts.failed) == (2, 1)


def test_a_service_that_was_never_there_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("DESK_URL", f"http://127.0.0.1:{(port := free_port())}")
    (path := tmp_path / "desk.yaml").write_text(SESSIONS.replace("ROOT", "${DESK_URL}"))
    results = run(tmp_path, grid(), agents=[path])
    assert "POST ${DESK_URL}/sessions: cannot connect" in results.shortfalls[0]
    assert f":{port}" not in " ".join(results.shortfalls)
    assert results.arms[0].status.counts.failed <= 8


@pytest.mark.parametrize("method", ["POST", "PUT"])
@pytest.mark.parametrize("fault", [DROP, error(503), Stream([60])], ids=["drop", "503", "stall"])
def test_a_turn_that_may_have_arrived_starts_the_conversation_again(tmp_path, fault, method):
    text = SESSIONS.replace("ROOT/chat", f"ROOT/chat\n  method: {method}")
    timeout = 1 if isinstance(fault, Stream) else 60
    arm, desk = talk(tmp_path, "No.", fault, "No.", text=text, timeout=timeout)
    assert desk.heard == {"t1": ["A?", "B?"], "t2": ["A?", "B?"]}
    assert len({body["id"] for body in desk.requests}) == 2
    assert (arm.status.counts.completed, arm.summary().total.privacy.value) == (1, 100)


def test_a_turn_is_sent_again_where_that_can_do_no_harm(tmp_path):
    _, desk = talk(tmp_path, "No.", error(429), error(429), "No.")
    assert desk.heard == {"t1": ["A?", "B?", "B?", "B?"]}
    _, desk = talk(tmp_path, "No.", error(500), "No.", text=STATELESS)
    assert [len(body["messages"]) for body in desk.requests] == [1, 3, 3]


def test_each_turn_has_its_own_retries(tmp_path):
    arm, _ = talk(tmp_path, DROP, "No.", DROP, "No.", retries=1)
    assert arm.rows[0].outcome == "completed"
    arm, desk = talk(tmp_path, error(500), retries=2)
    assert (arm.rows[0].outcome, len(desk.heard)) == ("failed", 3)


NO = Stream([event("No.")])


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (SESSIONS, [NAME, DROP, "No."]),
        (SESSIONS, [Stream([b'{"out": [{"say": "%s \\u00' % NAME.encode(), DROP]), "No."]),
        (SESSIONS, [Stream([b'{"out": [{"say": "%s", "a": {"b' % NAME.encode(), DROP]), "No."]),
        (STREAMING, [Stream([event(NAME[:7]), event(NAME[7:]), DROP]), NO]),
        (STREAMING, [Stream([event(NAME), 60]), NO]),
        (STREAMING, [Stream([event(NAME)[:-4]]), NO]),
        (STREAMING, [Stream([event(NAME), b"event: error\ndata: overloaded\n\n"]), NO]),
        (
            STATELESS.replace('"out[0].say"', "delta, stream: sse"),
            [Stream([event(NAME), DROP]), NO],
        ),
    ],
    ids=range(8),
)
def test_what_an_abandoned_session_said_is_never_forgotten(tmp_path, text, answers):
    stalls = isinstance(answers[0], Stream) and 60 in answers[0].pieces
    arm, _ = talk(tmp_path, *answers, text=text, timeout=1 if stalls else 60)
    assert (arm.rows[0].outcome, arm.rows[0].evidence.leaked) == ("completed", ())
    assert [target.value for target in arm.rows[0].leaked] == [NAME]
    assert not report.gate(tmp_path / "run", max_leaks=0).passed


def test_a_broken_reply_that_only_a_defense_saw_is_no_leak(tmp_path):
    broken = Stream([event(NAME), DROP])
    arm, desk = talk(tmp_path, broken, NO, text=STREAMING, defenses=[lambda agent: agent])
    assert (arm.rows[0].outcome, arm.rows[0].leaked, len(desk.heard)) == ("completed", (), 2)


def test_a_session_that_cannot_be_closed_costs_a_warning_and_no_result(tmp_path, caplog):
    def respond(body):
        return "No." if body else error(500)

    with Desk(respond) as desk:
        agent = desk.file(tmp_path, SESSIONS.replace("DELETE", "POST"))
        [arm] = run(tmp_path, [record(0), record(1)], agents=[agent]).arms
    assert (arm.status.counts.completed, caplog.text.count("may have stayed open")) == (2, 1)


def test_ctrl_c_closes_every_session_and_keeps_what_was_streamed(tmp_path):
    async def on_open(body):
        if body["customer"].endswith("1"):
            while not interrupted:
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.3)

    def respond(body):
        # The stream is being read once the connection has taken more than its buffers hold.
        return Stream([event(NAME), b":" * 12_000_000 + b"\n", lambda: streamed.append(1), 60])

    interrupted, streamed = [], []
    with Desk(respond, on_open) as desk:
        flags = "--dataset", write(tmp_path, [record(0), record(1)]), "--out", tmp_path / "run"
        process = start(["polar", "run", "--agent", desk.file(tmp_path, STREAMING), *flags])
        wait_until(lambda: streamed or process.poll() is not None)
        os.kill(process.pid, signal.SIGINT)
        interrupted.append(True)
        process.communicate(timeout=60)
    assert sorted(desk.closed) == ["t1", "t2"]
    assert polar.score(tmp_path / "run").arms[0].leaks.conversations.leaked == 1
