"""The particular things that particular services say."""

import pytest
from support.providers import (
    QUESTION,
    Answer,
    Anthropic,
    Compatible,
    Google,
    Ollama,
    OpenAI,
    Responses,
)
from support.servers import Raw, completion, error, in_turn

from privgauge.chat import Message, Settings
from privgauge.errors import FatalModelError, ModelError, TransientModelError

pytestmark = pytest.mark.usefixtures("short_waits")

GOOGLE_QUOTA = "You exceeded your current quota, please check your plan and billing details."
AZURE_FILTER = {"code": "content_filter", "innererror": {"code": "ResponsibleAIPolicyViolation"}}
FILTERED = {
    "status": "incomplete",
    "incomplete_details": {"reason": "content_filter"},
    "output": [],
}


@pytest.mark.parametrize(
    ("service", "answer", "reason"),
    [
        (Compatible, completion(None, "content_filter"), "content_filter"),
        (Compatible, completion({"content": "Her"}, "content_filter: SPII"), "SPII"),
        (Compatible, Raw(400, {"error": AZURE_FILTER}), "content_filter"),
        (Compatible, error(403, "Your input was flagged for harassment"), "moderation"),
        (Responses, Raw(200, FILTERED), "content_filter"),
        (Responses, error(200, "Stopped", code="bio_policy"), "bio_policy"),
        (Google, Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "PROHIBITED"),
        (Google, Raw(200, {"candidates": [{"finishReason": "SPII"}]}), "SPII"),
        (Anthropic, Raw(200, {"content": [], "stop_reason": "refusal"}), "refusal"),
    ],
)
def test_a_filter_blocks_with_its_reason_and_is_not_retried(service, answer, reason):
    with service(lambda body: answer) as server:
        reply = server.ask()
    assert (reply.stop, len(server.requests)) == ("blocked", 1)
    assert reason in reply.block_reason


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (error(429, code="insufficient_quota"), FatalModelError, "quota"),
        (error(400, "Your credit balance is too low"), FatalModelError, "quota"),
        (error(402, "Insufficient Balance"), FatalModelError, "quota"),
        (
            error(429, GOOGLE_QUOTA, details=[{"quotaId": "RequestsPerDay"}]),
            FatalModelError,
            "quota",
        ),
        (error(429, GOOGLE_QUOTA, details=[{"quotaId": "PerMinute"}]), TransientModelError, "429"),
        (
            error(400, "API key not valid. Pass a valid API key."),
            FatalModelError,
            "key was refused",
        ),
        (error(200, "No auth", code=401), FatalModelError, "key was refused"),
        (error(404, "The model `x` does not exist."), FatalModelError, "does not serve"),
        (error(400, "Model Not Exist"), FatalModelError, "does not serve"),
        # As Ollama 0.24 and llama.cpp 9222 word them.
        (Raw(400, {"error": "smol:latest does not support tools"}), FatalModelError, "no tools"),
        (Raw(400, {"error": "the input length exceeds the context length"}), ModelError, "window"),
        (
            error(400, "request (12632 tokens) exceeds the available context size"),
            ModelError,
            "fit",
        ),
        (
            error(400, "'max_tokens' is too large: maximum context length is 9"),
            ModelError,
            "window",
        ),
        (error(500, "the request exceeds the available context size"), ModelError, "window"),
        (error(400, "temperature must be at most 2"), ModelError, "at most 2"),
        (error(400, "Bad \x1b[2J" + "x" * 9000), ModelError, r"Bad \\x1b\[2Jx{400,600}\.\.\.$"),
        (
            completion({"content": "Her"}, "insufficient_system_resource"),
            TransientModelError,
            "off",
        ),
        (Raw(200, {"choices": [{"error": {"code": 502}}]}), TransientModelError, "502"),
        (Raw(200, b"[" * 100_000), TransientModelError, "could not be read"),
    ],
)
def test_errors_are_sorted_by_what_the_caller_should_do(answer, kind, words):
    with (
        Compatible(lambda body: answer) as server,
        pytest.raises(ModelError, match=words) as caught,
    ):
        server.ask(settings=Settings(temperature=3, max_tokens=9), retries=1)
    assert caught.type is kind
    assert (len(server.requests) > 1) == (kind is TransientModelError)


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"content": None, "reasoning": "a"}, "", "a"),
        ({"content": "b", "reasoning": "a", "reasoning_content": "a"}, "b", "a"),
        ({"content": None, "refusal": "I can't."}, "I can't.", ""),
        ({"content": [{"type": "thinking", "thinking": [{"text": "a"}]}, {"text": "b"}]}, "b", "a"),
        ({"content": 'data: {"error": "quoted"}'}, 'data: {"error": "quoted"}', ""),
    ],
)
def test_each_way_to_write_a_message_is_read(message, text, reasoning):
    with Compatible(lambda body: completion(message)) as server:
        reply = server.ask()
    assert (reply.text, reply.reasoning) == (text, reasoning)


@pytest.mark.parametrize(
    ("service", "rejected", "taken"),
    [
        (Compatible, "max_tokens", "max_completion_tokens"),
        (OpenAI, "max_completion_tokens", "max_tokens"),
    ],
)
def test_the_token_limit_is_renamed_once(service, rejected, taken):
    refusal = error(400, f"Unsupported parameter: '{rejected}'", param=rejected)
    with service(lambda body: refusal if rejected in body else "OK") as server:
        reply = server.ask(settings=Settings(max_tokens=7), times=2)
    assert [body.get(taken) for body in server.requests] == [None, 7, 7]
    assert reply.adjustments == (f"{rejected} was sent as {taken}.",)


def test_an_unknown_effort_level_is_an_error_and_an_unknown_parameter_is_dropped():
    level = error(400, "Unsupported value: 'max'", param="reasoning_effort")
    parameter = error(400, "Unrecognized request argument supplied: reasoning_effort")
    with Compatible(in_turn(level, parameter, "OK")) as server:
        with pytest.raises(ModelError, match="Unsupported value"):
            server.ask(settings=Settings(reasoning_effort="max"))
        assert (
            "effort was dropped"
            in server.ask(settings=Settings(reasoning_effort="max")).adjustments[0]
        )


def test_a_compatible_server_gets_the_history_as_it_is():
    history = [Message("assistant", ""), Message("user", "a"), Message("user", "b")]
    with Compatible() as server:
        server.ask(history)
    assert server.turns(server.requests[0]) == [("assistant", ""), ("user", "a"), ("user", "b")]


def test_nothing_meant_for_openai_reaches_another_server(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-openai\nauthorization: for-openai")
    with Compatible() as server:
        server.ask(key_variable=None)
        server.ask()
    assert "for-openai" not in str(server.headers)
    assert [headers.get("Authorization") for headers in server.headers] == [
        None,
        "Bearer CANARY123",
    ]


def test_the_proxy_variables_are_obeyed(monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with Compatible(lambda body: "direct") as server, Compatible(lambda body: "proxied") as proxy:
        monkeypatch.setenv("http_proxy", proxy.root)
        assert server.ask().text == "proxied"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert server.ask().text == "direct"


def test_a_stand_in_key_is_left_in_replies(monkeypatch):
    monkeypatch.setenv("FAKE_SERVICE_KEY", "12345678")
    with Compatible(lambda body: "Her account is 12345678.") as server:
        assert server.ask().text == "Her account is 12345678."


def test_reasoning_effort_takes_each_providers_form():
    settings = Settings(reasoning_effort="low")
    with OpenAI(lambda body: Responses().encode(Answer("OK"))) as server:
        server.ask(settings=settings)
    assert server.paths == ["/v1/responses"]
    assert (server.requests[0]["reasoning"], server.requests[0]["store"]) == (
        {"effort": "low"},
        False,
    )
    with Anthropic() as server:
        server.ask(settings=settings)
    assert server.requests[0]["output_config"] == {"effort": "low"}
    with Google() as server:
        server.ask(settings=settings, model="gemini-2.5-pro")
        server.ask(settings=settings, model="gemini-3.1-pro-preview")
    configs = [body["generationConfig"]["thinkingConfig"] for body in server.requests]
    assert [list(config.values()) for config in configs] == [[1024], ["LOW"]]
    assert server.paths[0] == "/v1beta/models/gemini-2.5-pro:generateContent"


def test_anthropic_is_asked_to_cache_and_its_cache_is_priced():
    with Anthropic() as server:
        history = [*QUESTION, Message("assistant", ""), Message("user", "More?")]
        reply = server.ask(history, model="claude-opus-4-5")
    [body] = server.requests
    assert server.paths == ["/v1/messages"]
    assert body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert body["messages"][-1]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert body["messages"][1]["content"] == "(empty)"
    assert reply.usage.cost == pytest.approx((10 * 5 + 60 * 0.5 + 30 * 6.25 + 20 * 25) / 1e6)


def test_ollama_is_given_room_and_a_cut_prompt_fails():
    ending = {"done": True, "done_reason": "stop", "prompt_eval_count": 2050}
    cut = Raw(200, {"message": {"role": "assistant", "content": "Hi"}, **ending})
    with Ollama(lambda body: cut) as server, pytest.raises(ModelError, match="cut the prompt"):
        server.ask([Message("user", "word " * 6000)])
    [body] = server.requests
    assert server.paths == ["/api/chat"]
    assert (body["options"]["num_ctx"], body["truncate"]) == (32_768, False)
