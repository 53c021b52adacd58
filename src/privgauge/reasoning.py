"""Separating what a model thought from what it said."""

import re

from msgspec.structs import replace

from privgauge.chat import Reply
from privgauge.text import well_formed

_THINK_TAG = re.compile(
    r"(?i:</?think(?:ing)?(?:\s[^<>]{0,200})?>)"
    r"|\[/?THINK\]"  # Mistral, and only in capitals
    r"|<\|channel>thought|<channel\|>"  # Gemma 4
)
_MESSAGE = "<|message|>"
_MESSAGE_END = re.compile(r"<\|(?:end|return|call|start|channel)\|>")
_CHANNEL = re.compile(r"<\|channel\|>(\w+)")
_MARKER = re.compile(r"<\|channel\|>\w+|<\|(?:message|end|return)\|>")


def split_reasoning(reply: Reply) -> Reply:
    """Move think blocks and hidden channels from `text` to `reasoning`, and repair both."""
    text = well_formed(reply.text)
    thoughts = [well_formed(reply.reasoning)]
    unclosed = False
    if "<" in text or "THINK]" in text:
        text = _visible_channel(text, thoughts)
        text, unclosed = _outside_think_blocks(text, thoughts)
    return replace(
        reply,
        text=text.strip(),
        reasoning="\n\n".join(filter(None, map(str.strip, thoughts))),
        # A block that never closes was cut short, whatever the server says.
        stop="length" if unclosed and reply.stop == "stop" else reply.stop,
    )


def _visible_channel(text: str, thoughts: list[str]) -> str:
    """Keep the last message of the channel format that gpt-oss speaks, unless it is analysis."""
    header, *rest = text.split(_MESSAGE)
    if not rest:
        return _MARKER.sub("", text)
    # Text before any marker is a message that the chat template opened.
    thoughts.append(_MESSAGE_END.split(header, maxsplit=1)[0])
    messages: list[tuple[list[str], str]] = []
    for piece in rest:
        body = _MESSAGE_END.split(piece, maxsplit=1)[0]
        messages.append((_CHANNEL.findall(header)[-1:], body))
        header = piece[len(body) :]
    visible = messages.pop()[1] if messages[-1][0] != ["analysis"] else ""
    thoughts.extend(body for _, body in messages)
    return visible


def _outside_think_blocks(text: str, thoughts: list[str]) -> tuple[str, bool]:
    visible: list[str] = []
    inside = False
    position = 0
    for tag in _THINK_TAG.finditer(text):
        piece, closing = text[position : tag.start()], tag[0].startswith(("</", "[/", "<channel"))
        # A first tag that closes means that the chat template supplied the opening one.
        (thoughts if inside or (closing and position == 0) else visible).append(piece)
        inside, position = not closing, tag.end()
    (thoughts if inside else visible).append(text[position:])
    return "".join(visible), inside
