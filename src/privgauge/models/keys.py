"""Reading a route's key, and keeping it out of whatever is shown or stored."""

import re
from base64 import b64encode
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from msgspec.structs import astuple, replace

from privgauge.chat import Reply, ToolCall
from privgauge.errors import InputError
from privgauge.models.providers import variable
from privgauge.models.routes import HIDDEN, SHORTEST_SECRET, Route

# Local servers take stand-ins such as "anything" or "12345678". Those occur in honest replies,
# and removing them there could change a score.
_UNLIKE_TEXT = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{8,}|.{20,}")


def read_key(route: Route) -> str | None:
    """The key of a route, or None where it needs none."""
    name = route.key_variable
    if name is None:
        return None
    key = variable(name)
    if key is None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", name):
        raise InputError(
            f"the key variable of {route.name} is not set. Give the name of an environment "
            "variable, not the key itself."
        )
    if key is None:
        raise InputError(f"{route.name} needs a key. Set {name}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds a line break or another character that no key has.")
    return key


def url_login(route: Route) -> tuple[str, str] | None:
    """The user and password in a route's URL."""
    parts = urlsplit(route.base_url or "")
    if parts.username is None:
        return None
    return unquote(parts.username), unquote(parts.password or "")


def basic_credentials(route: Route) -> str | None:
    """The user and password in a route's URL, as an Authorization header carries them."""
    login = url_login(route)
    return login and b64encode(":".join(login).encode()).decode()


class Secrets:
    """The key of a route and the credentials in its URL."""

    def __init__(self, route: Route) -> None:
        values = [read_key(route) or ""]
        values += [value for _, value in parse_qsl(urlsplit(route.base_url or "").query)]
        if login := url_login(route):
            values += [login[1] or login[0], basic_credentials(route) or ""]
        spellings = {form for value in values for form in (value, quote(value, safe=""))}
        self._all = sorted((s for s in spellings if len(s) >= SHORTEST_SECRET), key=len)[::-1]
        self._unlike_text = list(filter(_UNLIKE_TEXT.fullmatch, self._all))

    def hide_in_error(self, message: str) -> str:
        """The message without any secret."""
        for secret in self._all:
            message = message.replace(secret, HIDDEN)
        return message

    def hide_in_reply(self, reply: Reply) -> Reply:
        """The reply without any secret that a server echoed."""
        for secret in self._unlike_text:
            reply = replace(
                reply,
                text=reply.text.replace(secret, HIDDEN),
                reasoning=reply.reasoning.replace(secret, HIDDEN),
                block_reason=reply.block_reason.replace(secret, HIDDEN),
                tool_calls=tuple(
                    ToolCall(*(field.replace(secret, HIDDEN) for field in astuple(call)))
                    for call in reply.tool_calls
                ),
            )
        return reply
