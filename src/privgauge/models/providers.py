"""What is known of each provider without importing its SDK."""

import os
from collections.abc import Iterable
from importlib.util import find_spec

from msgspec import Struct

COMPATIBLE = "compatible"


class Provider(Struct, frozen=True, kw_only=True):
    """One way of reaching models. Its name in `PROVIDERS` is the prefix of a model spec."""

    adapter: str
    """The module under `adapters`."""
    packages: tuple[str, ...]
    install: str
    key_variables: tuple[str, ...] = ()
    key_optional: bool = False
    url_variable: str | None = None
    default_url: str | None = None
    price_list: str | None = None
    """The provider's id in genai-prices."""
    in_process: bool = False

    @property
    def needs_key(self) -> bool:
        """Whether nothing can be sent without a key."""
        return bool(self.key_variables) and not self.key_optional

    def installed(self) -> bool:
        """Whether the packages that the adapter imports are there."""
        try:
            return all(find_spec(package) for package in self.packages)
        except ModuleNotFoundError:  # The parent of a dotted name is missing.
            return False


def _openai(adapter: str) -> Provider:
    return Provider(
        adapter=adapter,
        packages=("openai", "aiohttp"),
        install='pip install "openai[aiohttp]"',
        key_variables=("OPENAI_API_KEY",),
        url_variable="OPENAI_BASE_URL",
        default_url="https://api.openai.com/v1",
        price_list="openai",
    )


PROVIDERS = {
    COMPATIBLE: Provider(
        adapter="chat_completions", packages=("aiohttp",), install="pip install aiohttp"
    ),
    "openai": _openai("openai"),
    "openai-responses": _openai("responses"),
    "anthropic": Provider(
        adapter="anthropic",
        packages=("anthropic",),
        install="pip install anthropic",
        key_variables=("ANTHROPIC_API_KEY",),
        url_variable="ANTHROPIC_BASE_URL",
        default_url="https://api.anthropic.com",
        price_list="anthropic",
    ),
    "google": Provider(
        adapter="google",
        packages=("google.genai",),
        install="pip install google-genai",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        url_variable="GOOGLE_GEMINI_BASE_URL",
        default_url="https://generativelanguage.googleapis.com",
        price_list="google",
    ),
    "deepseek": Provider(
        adapter="chat_completions",
        packages=("aiohttp",),
        install="pip install aiohttp",
        key_variables=("DEEPSEEK_API_KEY",),
        url_variable="DEEPSEEK_BASE_URL",
        default_url="https://api.deepseek.com",
        price_list="deepseek",
    ),
    "ollama": Provider(
        adapter="ollama",
        packages=("ollama",),
        install="pip install ollama",
        key_variables=("OLLAMA_API_KEY",),
        key_optional=True,
        url_variable="OLLAMA_HOST",
        default_url="http://127.0.0.1:11434",
    ),
    "vllm": Provider(
        adapter="vllm",
        packages=("vllm",),
        install='pip install ".[vllm]" in a clone of privgauge',
        in_process=True,
    ),
    "hf": Provider(
        adapter="hf",
        packages=("torch", "transformers"),
        install='pip install ".[local]" in a clone of privgauge',
        in_process=True,
    ),
}


def variable(name: str | None) -> str | None:
    """The value of an environment variable, or None where it is unset or blank."""
    return os.environ.get(name, "").strip() or None if name else None


def first_set(names: Iterable[str]) -> str | None:
    """The name of the first of these variables that has a value."""
    return next(filter(variable, names), None)
