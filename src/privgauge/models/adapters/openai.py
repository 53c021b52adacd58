"""OpenAI itself: Chat Completions, or Responses when a reasoning effort is asked for."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from privgauge.chat import Message, Model, Reply, Settings
from privgauge.models.adapters.chat_completions import chat_model
from privgauge.models.adapters.openai_client import openai_endpoint
from privgauge.models.adapters.responses import responses_model
from privgauge.models.routes import Route


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A model on whichever of the two APIs each request calls for."""
    async with openai_endpoint(route) as endpoint:
        chat = chat_model(endpoint, route.model, "max_completion_tokens")
        responses = responses_model(endpoint, route.model)

        async def send(messages: Sequence[Message], settings: Settings) -> Reply:
            return await (responses if settings.reasoning_effort else chat)(messages, settings)

        yield send
