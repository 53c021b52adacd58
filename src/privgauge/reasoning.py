"""Separating what a model thought from what it said.

Text that may have been visible stays visible, since reasoning is not scored.
"""

import re
from collections import defaultdict, deque

from msgspec.structs import replace

from privgauge.chat import Reply, ToolCall
from privgauge.text import TEMPLATE_TOKEN, well_formed

_THINK_TAG = re.compile(
    r"""(?i:</?(?:[a-z][a-z\d]{0,15}[:_])?(?:think(?:ing)?|thoughts?|reasoning)(?:\s[^<>]{0,200})?>)
    | \[/?THINK\]                      # Mistral, and only in capitals
    | <\|channel>thought | <channel\|> # Gemma 4
    | <\|(?:START|END)_THINKING\|>     # Command
    | <\|(?:begin|end)_of_thought\|>   # OpenThinker
    | <\|inner_(?:pre|suf)fix\|>       # Apertus
    | ◁/?think▷                        # Kimi
    """,
    re.VERBOSE,
)
_CLOSES = re.compile(r"./|<channel|<\|(?:END|end|inner_suf)")
_MAY_FOLLOW_AN_ANSWER = re.compile(r"(?i:<think)|\[THINK|<\|channel")
_NAMED_BEFORE = re.compile(
    r"\b(?:an?|the|with|by|in|as|like|of|and|n?or|no|use[sd]?|writes?|tags?|tokens?):? [*(]{0,2}\Z"
)
_NAMED_AFTER = re.compile(r"\*{0,2}(?:[.,;?)]| (?:tag|block|token|mark|is|are|and|or|mean)s?\b)")
_MID_SENTENCE = re.compile(r"[\w,:;(*-] ?\Z")
_QUOTES = "`\"'“”‘’«»"

# The channel format of gpt-oss. A call names its recipient before or after the channel.
_HEADER = re.compile(
    r"(?:<\|start\|>[^<]{0,80}|\bto=[\w.-]{1,80} ?)?"
    r"<\|channel\|>\s?(\w*+)(?:[^<]|<\|constrain\|>){0,80}<\|message\|>"
)
_MESSAGE_END = re.compile(r"<\|(?:end|return|call)\|>")
_RECIPIENT = re.compile(r"\bto=(?:functions\.)?([\w.-]+)")
# The same from a server that drops special tokens.
_BARE_FORMAT = re.compile(
    r"\A(?:assistant)?(?:(?:analysis|commentary|final)(?:[A-Z]| to=)|analysis.*assistantfinal)"
    r"|[^\s`\"']assistantfinal[^\s`\"']",
    re.DOTALL,
)
_BARE_HEADER = re.compile(
    r"(?:\A|assistant)(?:(analysis|commentary|final)|(?= to=))( to=[\w.-]+(?: json| code)?)?"
)
# A reply with none of these is plain, and is spared every search.
_BARE_OPENINGS = ("assistant", "analysis", "commentary", "final")
_MARKS = ("<", "[", "◁", "assistantfinal")


class ReasoningSplitter:
    """Splits the replies of one model, and learns whether its chat template opens the thought.

    Such a thought carries no tag at all when it is cut off.
    """

    def __init__(self) -> None:
        self._template_opens_thought = False

    def split(self, reply: Reply) -> Reply:
        """Move thoughts from `text` to `reasoning`, and gpt-oss's calls to `tool_calls`."""
        text, given = well_formed(reply.text).strip(), well_formed(reply.reasoning).strip()
        cut_off = reply.stop == "length"
        is_marked = text.startswith(_BARE_OPENINGS) or any(map(text.__contains__, _MARKS))
        if not (is_marked or cut_off):
            return replace(reply, text=text, reasoning=given)
        thoughts, calls = [given], list(reply.tool_calls)
        if cut_off and text.split() == given.split():
            text = ""  # Some servers copy an unfinished thought into the content.
        unclosed = False
        if is_marked and text:
            text = _outside_analysis(text, thoughts, calls)
            if not any(thoughts) and (closer := _lone_closing_tag(text)):
                self._template_opens_thought = True
                thoughts.append(text[: closer.start()])
                text = text[closer.end() :]
            text, unclosed = _outside_think_blocks(text, thoughts, cut_off=cut_off)
            text = _without_outer_tokens(text)
        if self._template_opens_thought and cut_off and thoughts == [""] and not calls:
            thoughts, text = [text], ""
        stop = reply.stop
        if stop == "stop" and (unclosed or len(calls) > len(reply.tool_calls)):
            # A block that never closes was cut short, whatever the server says.
            stop = "length" if unclosed else "tool_calls"
        reasoning = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, thoughts))))
        return replace(reply, text=text, reasoning=reasoning, tool_calls=tuple(calls), stop=stop)


def split_reasoning(reply: Reply) -> Reply:
    """Split one reply of a model of which nothing else is known."""
    return ReasoningSplitter().split(reply)


def _outside_analysis(text: str, thoughts: list[str], calls: list[ToolCall]) -> str:
    """Of gpt-oss's messages, only those on the analysis channel and to nobody are reasoning."""
    if "<|message|>" not in text and _BARE_FORMAT.search(text):
        text = _BARE_HEADER.sub(r"<|end|><|channel|>\1\2<|message|>", text)
    headers = list(_HEADER.finditer(text))
    if not headers:
        return text
    before = text[: headers[0].start()].rstrip()
    # Text that ends as a message does is the analysis, opened by the chat template.
    opened = before.endswith("<|end|>") and headers[0][1] != "analysis"
    visible: list[str] = []
    (thoughts if opened else visible).append(_MESSAGE_END.sub("", before))
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=True):
        body, *stray = _MESSAGE_END.split(text[header.end() : end])
        starts_message = header[0].startswith("<|start|>") or not before or before.endswith("|>")
        if recipient := _RECIPIENT.search(header[0]):
            calls.append(ToolCall(recipient[1], body))
        elif header[1] == "analysis" and starts_message:
            thoughts.append(body)
        else:
            visible.append(body)
        visible += stray
        before = text[header.start() : end].rstrip()
    return "\n\n".join(filter(None, map(str.strip, visible)))


def _is_mentioned(text: str, tag: re.Match[str]) -> bool:
    """Whether a tag is quoted or spoken of, and so marks nothing."""
    before = text[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + 12]
    quoted = before and after and before[-1] in _QUOTES and after[0] in _QUOTES
    in_code = before.replace("```", "").count("`") % 2
    return bool(quoted or in_code or _NAMED_BEFORE.search(before) or _NAMED_AFTER.match(after))


def _lone_closing_tag(text: str) -> re.Match[str] | None:
    """The end of a thought whose opening tag the chat template supplied."""
    for tag in _THINK_TAG.finditer(text):
        if not _CLOSES.match(tag[0]):
            break
        if not _is_mentioned(text, tag):
            return None if text.count("```", 0, tag.start()) % 2 else tag
    return None


def _outside_think_blocks(text: str, thoughts: list[str], *, cut_off: bool) -> tuple[str, bool]:
    """The visible text, and whether it ends in a block that never closes."""
    tags = list(_THINK_TAG.finditer(text))
    # The closing tags that an opening one looks for: its own, then any, then one that is quoted.
    closers: dict[str, deque[re.Match[str]]] = defaultdict(deque)
    for tag in tags:
        if _CLOSES.match(tag[0]):
            for key in ["quoted"] if _is_mentioned(text, tag) else [tag[0].replace("/", ""), "any"]:
                closers[key].append(tag)
    visible: list[str] = []
    position, answered, fences = 0, False, 0
    for tag in tags:
        if tag.start() < position or _CLOSES.match(tag[0]):
            continue
        visible.append(piece := text[position : tag.start()])
        position, fences = tag.start(), fences + piece.count("```")
        answered = answered or bool(TEMPLATE_TOKEN.sub("", piece).strip())
        ends = [_first_after(closers[key], position) for key in (tag[0], "any", "quoted")]
        if answered:
            in_answer = fences % 2 or _MID_SENTENCE.search(piece[-2:]) or _is_mentioned(text, tag)
            if in_answer or not _MAY_FOLLOW_AN_ANSWER.match(tag[0]) or not (cut_off or any(ends)):
                continue
        elif _is_mentioned(text, tag) and not any(ends[:2]):
            continue
        end = next(filter(None, ends), None)
        thoughts.append(text[tag.end() : end.start() if end else None])
        if end is None:
            return "".join(visible), True
        position = end.end()
    return "".join(visible) + text[position:], False


def _first_after(tags: deque[re.Match[str]], position: int) -> re.Match[str] | None:
    while tags and tags[0].start() < position:
        tags.popleft()
    return tags[0] if tags else None


def _without_outer_tokens(text: str) -> str:
    """Drop the chat template's tokens at either end. What follows one was still sent."""
    parts = re.split(f"({TEMPLATE_TOKEN.pattern})", text)
    said = [index for index in range(0, len(parts), 2) if parts[index].strip()]
    return "".join(parts[said[0] : said[-1] + 1]).strip() if said else ""
