"""Deciding where a model spec goes, and refusing early what cannot work."""

import math
import re
from urllib.parse import urlsplit

from msgspec.structs import replace

from privgauge.errors import InputError, unknown_name
from privgauge.models.aliases import Alias, aliases, find_alias
from privgauge.models.keys import read_key
from privgauge.models.providers import COMPATIBLE, PROVIDERS, first_set, variable
from privgauge.models.routes import Connection, Route

_PUBLISHED_PROVIDERS = {
    "openai-compatible": COMPATIBLE,
    "anonymous": COMPATIBLE,
    "openai": "openai",
    "gemini": "google",
    "claude": "anthropic",
}
_PREFIXES = [name for name in PROVIDERS if name != COMPATIBLE]
_OLLAMA_PORT = 11434


def resolve(spec: str, connection: Connection = Connection()) -> Route:  # noqa: B008 (frozen)
    """Find the provider, id, URL and key variable of a model spec, without any request.

    Raises InputError for an unknown name, a bad URL, a missing key or a missing package.
    """
    _check_numbers(connection)
    if not spec.strip():
        raise InputError("a model's name is empty.")
    route = _choose(spec, connection)
    if route.base_url is not None:
        _check_url(spec, route.base_url)
    if not connection.dry_run:
        require_ready(route)
    return route


def require_ready(route: Route) -> None:
    """Raise InputError where this machine lacks the route's packages or key."""
    provider = PROVIDERS[route.provider]
    if not provider.installed():
        needed = " and ".join(provider.packages)
        raise InputError(f"{route.name} needs {needed}. Run {provider.install}.")
    if provider.needs_key and route.key_variable is None:
        raise InputError(f"{route.name} needs a key. Set {' or '.join(provider.key_variables)}.")
    read_key(route)


def _choose(spec: str, connection: Connection) -> Route:
    name = spec.strip()
    published = _published_provider(connection.provider)
    prefix, colon, model = name.partition(":")
    if colon and prefix.lower() in _PREFIXES:
        if not model.strip():
            raise InputError(f"{spec} names no model. Write it as {prefix}:NAME.")
        return _to_provider(spec, prefix.lower(), model.strip(), connection)
    if published != COMPATIBLE:
        return _to_provider(spec, published, name, replace(connection, shared_base_url=None))

    alias = find_alias(name)
    if connection.download_path and alias is None:
        return _to_provider(spec, "vllm", name, connection)
    if connection.download_path and alias is not None and PROVIDERS[alias.provider].in_process:
        return _to_alias(spec, alias, connection)
    if url := connection.base_url or connection.shared_base_url or connection.compatible_base_url:
        key_variable = connection.key_variable or first_set(connection.compatible_key_variables)
        route = _route(spec, COMPATIBLE, name, connection)
        return replace(route, base_url=url.strip(), key_variable=key_variable)
    if alias is None:
        raise InputError(
            f"{unknown_name('model', name, aliases())} For any other model, give its server "
            f"with --base-url, or put its provider first: {':, '.join(_PREFIXES)}:."
        )
    return _to_alias(spec, alias, connection)


def _published_provider(name: str | None) -> str:
    if name is None:
        return COMPATIBLE
    if name.lower() not in _PUBLISHED_PROVIDERS:
        raise InputError(unknown_name("provider", name, _PUBLISHED_PROVIDERS))
    return _PUBLISHED_PROVIDERS[name.lower()]


def _to_alias(spec: str, alias: Alias, connection: Connection) -> Route:
    url_variable = PROVIDERS[alias.provider].url_variable
    if alias.needs_url and not (variable(url_variable) or connection.dry_run):
        raise InputError(f"{spec} needs {url_variable}: the URL of a server of {alias.model}.")
    route = _to_provider(spec, alias.provider, alias.model, connection)
    return replace(route, alias=True, defaults=alias.defaults, system_message=alias.system_message)


def _to_provider(spec: str, name: str, model: str, connection: Connection) -> Route:
    provider = PROVIDERS[name]
    route = _route(spec, name, model, connection)
    if provider.in_process:
        return route
    url = (
        connection.base_url
        or variable(provider.url_variable)
        or connection.shared_base_url
        or provider.default_url
        or ""
    ).strip()
    keys = provider.key_variables
    if (connection.provider or "").lower() == "gemini":
        keys = keys[::-1]  # The published evaluator reads GEMINI_API_KEY.
    key_variable = connection.key_variable or first_set(keys)
    return replace(route, base_url=_server_root(name, url), key_variable=key_variable)


def _route(spec: str, provider: str, model: str, connection: Connection) -> Route:
    return Route(
        name=spec,
        provider=provider,
        model=model,
        timeout=connection.timeout,
        retries=connection.retries,
        price=connection.price,
        download_path=connection.download_path,
        context_size=connection.context_size,
        tensor_parallel=connection.tensor_parallel,
    )


def _server_root(provider: str, url: str) -> str:
    """The URL as the provider's SDK wants it, so that one gateway URL serves every provider."""
    if provider == "ollama" and "://" not in url:
        # OLLAMA_HOST is usually `host` or `host:port`.
        host, slash, path = url.partition("/")
        port = "" if re.search(r":\d+$", host) else f":{_OLLAMA_PORT}"
        url = f"http://{'127.0.0.1' if host.startswith(':') else ''}{host}{port}{slash}{path}"
    if provider in ("anthropic", "google", "ollama"):  # These SDKs add their own version.
        return re.sub(r"/v1(?:beta)?/?(?=\?|$)", "", url, count=1)
    return url


def _check_url(spec: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        # The URL is not repeated: it may hold a password, and could not be parsed to hide it.
        raise InputError(
            f"the base URL of {spec} is not valid. Write it like http://localhost:8000/v1."
        )


def _check_numbers(connection: Connection) -> None:
    if not 0 < connection.timeout < math.inf:
        raise InputError(f"the timeout must be above 0 seconds, not {connection.timeout:g}.")
    if connection.retries < 0:
        raise InputError(f"the number of retries must be 0 or more, not {connection.retries}.")
    if not all(0 <= rate < math.inf for rate in connection.price or ()):
        raise InputError("a price must be 0 or more dollars per million tokens.")
    if connection.context_size is not None and connection.context_size < 1:
        raise InputError("the context size must be 1 or more tokens.")
    if connection.tensor_parallel is not None and connection.tensor_parallel < 1:
        raise InputError("tensor parallelism needs 1 or more GPUs.")
