"""From messages to tokens and back, by a model's own chat template."""

import re
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from privgauge.chat import Message, Reply, Settings, StopReason, Usage
from privgauge.errors import FatalModelError, InputError, ModelError
from privgauge.models.adapters.bodies import function_tools
from privgauge.models.faults import RefusalError
from privgauge.models.local.tool_calls import split_tool_calls
from privgauge.reasoning import split_reasoning
from privgauge.text import well_formed

TEMPLATE_OPTIONS = "chat_template_kwargs"
"""The key of the extra body that goes to the template, as on a vLLM server."""

# Special tokens that mark reasoning or a tool call, and so must survive decoding.
_MEANINGFUL = re.compile(r"think|tool_call|channel|<\|(?:message|start|end)\|>", re.IGNORECASE)
_OPEN_THOUGHT = re.compile(r"<think>\s*$")
_LONGEST_TOKEN = 100
_MARK = "privgauge-system-mark"


class Prompt(Struct, frozen=True):
    """A conversation as the model reads it."""

    tokens: list[int]
    max_new_tokens: int
    opens_thought: bool
    """The template has written `<think>`, so the reply starts inside it."""
    offers_tools: bool


class ChatFormat:
    """A tokenizer and its template, held to a context window."""

    def __init__(self, name: str, tokenizer: Any, context_size: int) -> None:
        if not getattr(tokenizer, "chat_template", None):
            raise InputError(f"{name} has no chat template. Use its instruct or chat version.")
        self._tokenizer = tokenizer
        self._context_size = context_size
        self._silent_tokens = {
            number
            for number, token in tokenizer.added_tokens_decoder.items()
            if token.special and not _MEANINGFUL.search(token.content)
        }

    def prompt(self, messages: Sequence[Message], settings: Settings) -> Prompt:
        """The tokens of a request. Nothing is ever cut or left out."""
        self._refuse_what_is_ignored(messages, settings)
        text = self._render(messages, settings)
        if len(text) > self._context_size * _LONGEST_TOKEN:
            raise self._overflow(f"{len(text):,} characters")
        tokens = self._tokenizer.encode(well_formed(text), add_special_tokens=False, verbose=False)
        room = self._context_size - len(tokens)
        if room < 1:
            raise self._overflow(f"{len(tokens):,} tokens")
        return Prompt(
            tokens=tokens,
            max_new_tokens=min(room, settings.max_tokens or room),
            opens_thought=bool(_OPEN_THOUGHT.search(text[-40:])),
            offers_tools=bool(settings.tools),
        )

    def reply(self, prompt: Prompt, tokens: Sequence[int], stop: StopReason, cached: int) -> Reply:
        """What the model said with these tokens."""
        spoken = [token for token in tokens if token not in self._silent_tokens]
        text = self._tokenizer.decode(spoken, clean_up_tokenization_spaces=False)
        usage = Usage(len(prompt.tokens), len(tokens), cached)
        opening = "<think>" if prompt.opens_thought else ""
        reply = split_reasoning(Reply(opening + text, stop=stop, usage=usage))
        return split_tool_calls(reply) if prompt.offers_tools else reply

    def _refuse_what_is_ignored(self, messages: Sequence[Message], settings: Settings) -> None:
        """A template skips what it has no place for, and says nothing."""
        greeting = [Message("user", "Hello")]

        def ignores(setting: str) -> bool:
            without = replace(settings, **{setting: None})
            return self._render(greeting, settings) == self._render(greeting, without)

        has_system = any(message.role == "system" for message in messages)
        if has_system and _MARK not in self._render(
            [Message("system", _MARK), *greeting], settings
        ):
            raise RefusalError(400, "System role not supported by the chat template")
        if settings.tools and ignores("tools"):
            raise FatalModelError(
                "its chat template has no place for tools. Use a model trained to call them."
            )
        template = str(self._tokenizer.chat_template)
        if settings.reasoning_effort and "reasoning_effort" not in template:
            raise RefusalError(400, "reasoning_effort is not supported by the chat template")

    def _render(self, messages: Sequence[Message], settings: Settings) -> str:
        options = dict((settings.extra_body or {}).get(TEMPLATE_OPTIONS) or {})
        if settings.reasoning_effort:
            options["reasoning_effort"] = settings.reasoning_effort
        try:
            text: str = self._tokenizer.apply_chat_template(
                to_builtins(list(messages)),
                tools=function_tools(settings),
                add_generation_prompt=True,
                tokenize=False,
                **options,
            )
        except TemplateError as error:
            raise RefusalError(400, f"the chat template says: {error}") from None
        return text

    def _overflow(self, size: str) -> ModelError:
        return ModelError(
            f"the prompt of {size} does not fit the context window of "
            f"{self._context_size:,} tokens."
        )
