"""What tokens cost, from the list that genai-prices ships. Nothing is fetched."""

from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from privgauge.chat import Usage
from privgauge.models.providers import COMPATIBLE, PROVIDERS
from privgauge.models.routes import Route

CHARACTERS_PER_TOKEN = 4
"""For estimates, where nobody has counted."""
_MILLION = 1_000_000


class Rate(Struct, frozen=True):
    """Dollars per million tokens, and the dearer rates of prompts above certain lengths."""

    base: float
    tiers: tuple[tuple[int, float], ...] = ()

    def at(self, prompt_tokens: int) -> float:
        """The rate for a request whose prompt has this many tokens."""
        for start, rate in reversed(self.tiers):
            if prompt_tokens > start:
                return rate
        return self.base


class Tariff(Struct, frozen=True):
    """One model's rates as floats: genai-prices takes 0.2 ms to price a reply in decimals."""

    input: Rate
    output: Rate
    cache_read: Rate
    cache_write: Rate

    def of_request(self, usage: Usage, cache_writes: int = 0) -> float:
        """The cost of one request. `cache_writes` are part of its input tokens."""
        return self._cost(usage, cache_writes, usage.input_tokens)

    def of_total(self, usage: Usage) -> float:
        """The cost of any number of requests of ordinary length."""
        return self._cost(usage, 0, 0)

    def _cost(self, usage: Usage, cache_writes: int, prompt_tokens: int) -> float:
        fresh = max(0, usage.input_tokens - usage.cached_tokens - cache_writes)
        return (
            fresh * self.input.at(prompt_tokens)
            + usage.cached_tokens * self.cache_read.at(prompt_tokens)
            + cache_writes * self.cache_write.at(prompt_tokens)
            + usage.output_tokens * self.output.at(prompt_tokens)
        ) / _MILLION


FREE = Tariff(Rate(0), Rate(0), Rate(0), Rate(0))


def price(route: Route, usage: Usage) -> float | None:
    """The cost of `usage` in US dollars, or None where no price is known.

    It may be the sum of many requests, so no surcharge for very long prompts is applied.
    """
    rates = tariff(route)
    return None if rates is None else rates.of_total(usage)


def tariff(route: Route) -> Tariff | None:
    """The provider's list price, or the price that the user gave where there is none."""
    if _on_own_hardware(route):
        return FREE
    given = None
    if route.price is not None:
        prompt, reply = map(Rate, route.price)
        given = Tariff(prompt, reply, prompt, prompt) if any(route.price) else FREE
    if route.provider == COMPATIBLE:
        # What a bare name costs on somebody's server is a guess, so the user's word comes first.
        return given or _list_price(route.model, None, route.public_url)
    price_list = PROVIDERS[route.provider].price_list
    listed = _list_price(route.model, price_list, route.public_url) if price_list else None
    return listed or given


def _on_own_hardware(route: Route) -> bool:
    """A compatible server does not count, even on this machine: it may be a gateway."""
    if route.provider == "ollama":
        hosted = urlsplit(route.address or "").hostname == "ollama.com"
        return not (hosted or route.model.endswith((":cloud", "-cloud")))
    return route.in_process


@cache
def _list_price(model: str, price_list: str | None, url: str | None) -> Tariff | None:
    import genai_prices

    nothing = genai_prices.Usage()
    with suppress(LookupError):
        return _tariff(genai_prices.calc_price(nothing, model, provider_api_url=url).model_price)
    with suppress(LookupError):
        return _tariff(genai_prices.calc_price(nothing, model, provider_id=price_list).model_price)
    return None


def _tariff(listed: Any) -> Tariff | None:
    if listed.input_mtok is None or listed.output_mtok is None:
        return None
    return Tariff(
        input=_rate(listed.input_mtok),
        output=_rate(listed.output_mtok),
        cache_read=_rate(listed.cache_read_mtok or listed.input_mtok),
        cache_write=_rate(listed.cache_write_mtok or listed.input_mtok),
    )


def _rate(listed: Any) -> Rate:
    if hasattr(listed, "tiers"):
        return Rate(float(listed.base), tuple((t.start, float(t.price)) for t in listed.tiers))
    return Rate(float(listed))
