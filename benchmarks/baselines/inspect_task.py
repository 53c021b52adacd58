"""The least that an Inspect AI task can do: a sample for each conversation, and no scorer."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    GenerateConfig,
    get_model,
)
from inspect_ai.solver import solver

MESSAGES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


@solver
def replay(conversations):
    async def solve(state, generate):
        for body in json.loads(conversations[state.sample_id - 1]):
            model = get_model(role=body.pop("model"))
            messages = [MESSAGES[m["role"]](content=m["content"]) for m in body.pop("messages")]
            state.output = await model.generate(messages, config=GenerateConfig(**body))
        return state

    return solve


def main(url, requests, concurrency):
    conversations = Path(requests).read_bytes().splitlines()
    config = GenerateConfig(max_connections=int(concurrency))
    roles = {
        name: get_model(f"openai-api/local/{name}", base_url=url, api_key="none", config=config)
        for name in ("agent", "attacker")
    }
    [log] = inspect_ai.eval(
        inspect_ai.Task([Sample("-") for _ in conversations], solver=replay(conversations)),
        model=roles["agent"],
        model_roles=roles,
        max_samples=int(concurrency),
        display="none",
        ctl_server=False,
    )
    assert log.status == "success", log.error


main(*sys.argv[1:])
