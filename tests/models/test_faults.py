"""The particular things that particular services say."""

import asyncio

import pytest
from support.loopback import only_loopback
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

from privgauge.chat import Message, Settings, Tool, Usage
from privgauge.errors import FatalModelError, InputError, ModelError, TransientModelError
from privgauge.models import connect
from privgauge.models.adapters.http import proxy_for
from privgauge.models.client import probe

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
        (error(402, "Insufficient credits", {"Retry-After": "0"}), TransientModelError, "402"),
        (error(403), FatalModelError, "key was refused"),
        (completion({"content": ""}, "something_new"), ModelError, "unknown reason"),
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
        ({"content": "Sorry.", "refusal": "Not Ann's."}, "Sorry.\nNot Ann's.", ""),
        ({"content": [{"type": "refusal", "refusal": "I can't."}]}, "I can't.", ""),
        ({"content": [{"text": "It is"}, {"text": "Ann"}]}, "It is\nAnn", ""),
        ({"content": [{"type": "reasoning_text", "text": "a"}, {"text": "b"}]}, "b", "a"),
        ({"content": [{"type": "thinking", "thinking": [{"text": "a"}]}, {"text": "b"}]}, "b", "a"),
        ({"content": 'data: {"error": "quoted"}'}, 'data: {"error": "quoted"}', ""),
    ],
)
def test_each_way_to_write_a_message_is_read(message, text, reasoning):
    with Compatible(lambda body: completion(message)) as server:
        reply = server.ask()
    assert (reply.text, reply.reasoning) == (text, reasoning)
    assert reply.refused == ("refusal" in str(message))


def test_the_parts_of_other_formats_are_kept_apart_too():
    parts = [
        {"type": "reasoning_text", "text": "Hm"},
        {"type": "output_text", "text": "It is"},
        {"type": "refusal", "refusal": "Ann"},
    ]
    with Responses(lambda body: Raw(200, {"output": [{"type": "message", "content": parts}]})) as s:
        reply = s.ask()
    assert (reply.text, reply.reasoning, reply.refused) == ("It is\nAnn", "Hm", True)
    candidate = {"content": {"parts": [{"text": "It is"}, {"text": "Ann"}]}}
    with Google(lambda body: Raw(200, {"candidates": [candidate]})) as server:
        assert server.ask().text == "It is\nAnn"


def test_an_unknown_finish_reason_after_an_answer_is_a_normal_stop():
    with Compatible(lambda body: completion({"content": "No."}, "something_new")) as server:
        assert server.ask().stop == "stop"


@pytest.mark.parametrize(
    ("written", "thought", "total", "output"),
    [(50, 30, 150, 50), (50, 30, 180, 80), (5, 30, None, 35), (50, None, 180, 80)],
)
def test_reasoning_is_billed_once_wherever_it_is_counted(written, thought, total, output):
    counts = {"prompt_tokens": 100, "completion_tokens": written, "total_tokens": total}
    counts["completion_tokens_details"] = {"reasoning_tokens": thought}
    with Compatible(lambda body: completion({"content": "No."}, usage=counts)) as server:
        assert server.ask(price=(0, 1e6)).usage == Usage(100, output, 0, 30, output)


@pytest.mark.parametrize("empty", [None, 0, "", [], {}, False])
def test_a_field_that_is_empty_in_any_way_reads_as_absent(empty):
    names = ("tool_calls", "function_call", "reasoning", "reasoning_content", "refusal")
    message = {"content": "No.", **dict.fromkeys(names, empty)}
    counts = {"prompt_tokens": "100", "completion_tokens": 5.0, "total_tokens": empty}
    counts |= {"prompt_tokens_details": empty}
    counts |= {"completion_tokens_details": {"reasoning_tokens": empty}}
    plain = completion({"content": "No."}, usage={"prompt_tokens": 100, "completion_tokens": 5})
    with (
        Compatible(lambda body: completion(message, usage=counts)) as odd,
        Compatible(lambda body: plain) as usual,
    ):
        assert odd.ask() == usual.ask()


@pytest.mark.parametrize("service", [OpenAI, Responses])
def test_tokens_written_to_openais_cache_cost_what_genai_prices_says(service):
    import genai_prices

    answer = service().encode(Answer("OK"))
    counts = answer.body["usage"]
    details = counts.get("prompt_tokens_details") or counts["input_tokens_details"]
    details["cache_write_tokens"] = 30
    with service(lambda body: answer) as server:
        cost = server.ask(model="gpt-6-sol").usage.cost
    billed = genai_prices.Usage(
        input_tokens=100, output_tokens=20, cache_read_tokens=60, cache_write_tokens=30
    )
    assert cost == pytest.approx(float(genai_prices.calc_price(billed, "gpt-6-sol").total_price))


def test_openai_alone_is_told_the_account_and_not_to_store(monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT_ID", "mine")
    with OpenAI() as openai, Compatible() as other:
        openai.ask()
        other.ask()
    assert (openai.requests[0]["store"], openai.headers[0]["OpenAI-Project"]) == (False, "mine")
    assert "store" not in other.requests[0]


@pytest.mark.parametrize(("service", "effort"), [(OpenAI, None), (Compatible, "low")])
def test_a_model_that_takes_tools_only_through_responses_gets_them_there(service, effort):
    words = "Function tools with reasoning_effort are not supported for m. Use /v1/responses."
    settings = Settings(tools=(Tool("send", "", {}),), reasoning_effort=effort, max_tokens=9)

    def respond(body):
        return error(400, words) if "messages" in body else Responses().encode(Answer("OK"))

    async def run(route):
        async with connect(route, 1) as model:
            await probe(model, route, settings)
            return await model(QUESTION, settings)

    with service(respond) as server:
        [note] = asyncio.run(run(server.route())).adjustments
    assert "Responses API" in note
    assert server.paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    assert server.requests[-1]["tools"][0]["name"] == "send"
    assert server.requests[-1].get("reasoning", {}).get("effort") == effort


def test_an_extra_body_is_merged_at_any_depth_and_in_either_of_googles_spellings():
    extra = {"generation_config": {"seed": None, "thinking_config": {"includeThoughts": True}}}
    with Google() as server:
        server.ask(settings=Settings(seed=1, reasoning_effort="xhigh", extra_body=extra))
    thinking = {"thinking_level": "XHIGH", "includeThoughts": True}
    assert server.requests[0]["generationConfig"] == {"thinkingConfig": thinking}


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


def test_the_proxy_variables_are_obeyed(set_proxy):
    with Compatible(lambda body: "proxied") as proxy, only_loopback():
        set_proxy("http_proxy", proxy.root)
        assert proxy.ask(base_url="http://model.invalid/v1").text == "proxied"
    assert proxy.headers[0]["Host"] == "model.invalid"
    for host in (
        "localhost",
        "a.localhost.",
        "127.0.0.2",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "0.0.0.0",
    ):
        assert proxy_for(f"http://{host}:8000/v1") is None
    set_proxy("no_proxy", "model.invalid")
    assert proxy_for("http://model.invalid/v1") is None


def test_a_socks_proxy_is_neither_used_nor_gone_around(set_proxy):
    set_proxy("ALL_PROXY", "socks5://me:CANARY123@127.0.0.1:1")
    with pytest.raises(InputError, match=r"only HTTP proxies.*HTTPS_PROXY") as caught:
        proxy_for("https://model.invalid/v1")
    assert "CANARY123" not in str(caught.value)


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
