"""The YAML file that says how to talk to a service."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from msgspec import Struct

from privgauge.errors import InputError, unknown_name
from privgauge.polar.build.yaml_files import as_record, read_yaml, typed
from privgauge.polar.service.templates import SLOT, before_the_path, names, texts

OF_THE_BRIEF = ("conversation_id", "key", "document", "policy", "task", "mcp_url")
"""The placeholders that are filled from the field of `Brief` with the same name."""
PLACEHOLDERS = ("message", "history", "session", *OF_THE_BRIEF)

FORM = "application/x-www-form-urlencoded"

_REQUEST = ("url", "method", "headers", "body")
_KEYS = {
    "open": (*_REQUEST, "session"),
    "reply": (*_REQUEST, "text", "stream", "session"),
    "close": _REQUEST,
}
_METHODS = ("POST", "GET", "PUT", "PATCH", "DELETE")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_LIKE_A_KEY = re.compile(r"(?<![\w-])(?=[A-Za-z_-]*\d|[\w-]{20})[\w-]{8,}", re.ASCII)
_DOUBLE_BRACES = re.compile(r"\{\{ *[A-Za-z_][\w.]* *\}\}")


class Step(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One kind of request, as templates. `session` and `text` are JMESPath expressions."""

    name: str
    url: str
    method: str = "POST"
    headers: dict[str, str] = {}
    body: Any = None
    session: str = ""
    text: str = ""
    stream: str = ""

    def slots(self, kind: str) -> list[str]:
        """The names of its `variable`s or its `placeholder`s."""
        return names([self.url, self.headers, self.body], kind)

    def uses(self, *placeholders: str) -> bool:
        return not set(placeholders).isdisjoint(self.slots("placeholder"))

    @property
    def content_type(self) -> str:
        given = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return next(given, "application/json").partition(";")[0].strip().lower()

    def __str__(self) -> str:
        """Without the login and the query, where a key may have been typed."""
        return f"{self.method} {re.sub(r'(?<=//)[^/]*@|[?#].*', '', self.url)}"


class Description(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """It holds the names of variables, and never their values."""

    open: Step | None = None
    reply: Step
    close: Step | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for step in (self.open, self.reply, self.close) if step]

    def uses(self, placeholder: str) -> bool:
        return any(step.uses(placeholder) for step in self.steps)

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(n for step in self.steps for n in step.slots("variable")))

    @property
    def fixed_texts(self) -> list[str]:
        """What was typed into the bodies between the placeholders, but for single words."""
        parts = (SLOT.sub("\0", text).split("\0") for s in self.steps for text in texts(s.body))
        return [part for each in parts for part in each if len(part.split()) > 1]

    @property
    def typed_keys(self) -> list[str]:
        """Whatever may be a key that was typed into the file, and not taken from a variable."""
        typed = texts([[step.url, step.headers, step.body] for step in self.steps])
        return [key for text in typed for key in _LIKE_A_KEY.findall(SLOT.sub(" ", text))]

    @property
    def keeps_state(self) -> bool:
        """Whether sending a turn again could make the service hear it twice."""
        return self.names_conversations or not self.reply.uses("history")

    @property
    def names_conversations(self) -> bool:
        return bool(self.open or self.close) or self.reply.uses("conversation_id", "session")


def read_description(path: Path) -> Description:
    documents = read_yaml(path, mark_unquoted=True)
    if len(documents) != 1 or not isinstance(content := documents[0], dict):
        raise InputError(f"{path}: describe one service, with `reply:` and under it `url:`.")
    content = _known_keys(content, _KEYS, str(path))
    if "reply" not in content:
        raise InputError(f"{path}: it lacks `reply:`, the request that carries a message.")
    steps = {name: _step(name, part, f"{path}: {name}") for name, part in content.items()}
    description = Description(**steps)
    for step in description.steps:
        if problem := _request_problem(step) or _conversation_problem(step, description):
            raise InputError(f"{path}: {step.name}: {problem}")
    return description


def _known_keys(content: dict[str, Any], known: Iterable[str], place: str) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in content.items()}
    if unknown := [key for key in content if key.lower() not in known]:
        raise InputError(f"{place}: {unknown_name('key', str(unknown[0]), known)}")
    if len(lowered) < len(content):
        raise InputError(f"{place}: a key is given twice, in two spellings. Keep one.")
    return lowered


def _step(name: str, content: Any, place: str) -> Step:
    if not isinstance(content, dict):
        raise InputError(f"{place}: write its `url:` and any other keys under it, indented.")
    fields = _known_keys(content, _KEYS[name], place)
    _require_read_as_meant(fields, place)
    body = typed(fields.pop("body", None))
    fields = {key: _as_typed(value) for key, value in fields.items() if value != ""}
    for key, spell in (("method", str.upper), ("stream", str.lower), ("url", str.strip)):
        if isinstance(fields.get(key), str):
            fields[key] = spell(fields[key])
    return as_record(fields | {"name": name, "body": body}, Step, place)


def _as_typed(content: Any) -> Any:
    if isinstance(content, dict):
        return {str(key): _as_typed(value) for key, value in content.items()}
    return str(content) if isinstance(content, str) else content


def _require_read_as_meant(content: Any, place: str) -> None:
    """YAML reads a bare `{message}` as a mapping, and the service would never hear the attack."""
    if isinstance(content, dict) and len(content) == 1:
        [(key, value)] = content.items()
        if key in PLACEHOLDERS and value == "" and typed(value) is None:
            raise InputError(f'{place}: put {{{key}}} in quotes, as "{{{key}}}".')
    if isinstance(content, dict) and "<<" in content:
        raise InputError(f"{place}: YAML's merge key, <<, is not read. Write the keys out.")
    if isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            _require_read_as_meant(part, place)


def _request_problem(step: Step) -> str | None:
    for text in texts([step.url, step.headers, step.body]):
        if doubled := _DOUBLE_BRACES.search(text):
            return f"a placeholder has single braces, as in {{message}}; not {doubled[0]}."
    if unknown := [name for name in step.slots("placeholder") if name not in PLACEHOLDERS]:
        return unknown_name("placeholder", unknown[0], PLACEHOLDERS)
    if not all(map(_VARIABLE_NAME.fullmatch, step.slots("variable"))):
        return "write a variable as ${NAME}, with letters, digits and _, and with no default."
    if not step.url.lower().startswith(("http://", "https://", "${")):
        return "its url must begin with http:// or https://, or with a ${VARIABLE} that does."
    if inside := names(before_the_path(step.url), "placeholder"):
        return f"{{{inside[0]}}} may stand in the url's path or query, and not in its host."
    if step.method not in _METHODS:
        return f"its method must be one of {', '.join(_METHODS)}."
    if not all(map(_HEADER_NAME.fullmatch, step.headers)):
        return "a header's name may hold only letters, digits and such signs as - and _."
    if step.stream not in ("", "sse"):
        return "`stream` can only be sse, for server-sent events. Leave it out for plain JSON."
    return _body_problem(step) or _path_problem(step)


def _body_problem(step: Step) -> str | None:
    if step.body is None:
        return None
    if isinstance(step.body, str) and step.body not in ("{history}", "{message}"):
        return 'write the body as a mapping and not as one text, such as {text: "{message}"}.'
    if step.content_type == FORM:
        return None if isinstance(step.body, dict) else "a form's body must be a mapping."
    if not step.content_type.endswith("json"):
        return f"a body is sent as JSON, or as a form with the Content-Type {FORM}."
    return None


def _path_problem(step: Step) -> str | None:
    if step.name == "reply" and not step.text:
        return "it lacks `text:`, the path to the reply's text, such as choices[0].message.content."
    for path in filter(None, (step.text, step.session)):
        try:
            jmespath.compile(path)
        except (JMESPathError, RecursionError):
            return (
                f"{path!r} is no JMESPath expression. Write it as out[0].say, with no $ in front, "
                'and with a name such as "my-key" in double quotes.'
            )
    return None


def _conversation_problem(step: Step, description: Description) -> str | None:
    """A service that never hears the attack, or forgets each turn, would look private."""
    opened = any(each.session for each in description.steps)
    if step.uses("session") and (step.name == "open" or not opened):
        return "{session} is known only after a request whose `session:` says where to find it."
    if step.name != "reply":
        unsent = step.uses("message", "history")
        return "only `reply` can send {message} or {history}." if unsent else None
    if not step.uses("message", "history"):
        return "it sends neither {message} nor {history}, so the service would hear nothing."
    if opened and not any(each.uses("session") for each in description.steps):
        return "it does not send the {session} that `session:` finds."
    return None
