"""The records that say how a model is reached."""

from urllib.parse import quote, urlsplit

from msgspec import Struct

from privgauge.chat import Settings
from privgauge.models.providers import PROVIDERS, variable

DEFAULT_TIMEOUT = 600.0
# With one request in five failing, all eleven attempts fail once in 50 million requests.
DEFAULT_RETRIES = 10
HIDDEN = "[hidden]"
SHORTEST_SECRET = 4


class Connection(Struct, frozen=True, kw_only=True):
    """How to reach one role's model."""

    base_url: str | None = None
    """This role's own URL."""
    shared_base_url: str | None = None
    """The URL of all roles, `--base-url`."""
    compatible_base_url: str | None = None
    """From POLAR_BASE_URL or CUSTOM_BASE_URL. It serves bare names only."""
    key_variable: str | None = None
    """The name of the variable that holds this role's key. It must be set."""
    compatible_key_variables: tuple[str, ...] = ()
    """Tried in order for a bare name. With none set, no key is sent."""
    provider: str | None = None
    """The published `--model-a-provider`."""
    download_path: str | None = None
    """Where a model in this process keeps its weights. It sends a bare name to vLLM."""
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for one attempt, counted from sending."""
    retries: int = DEFAULT_RETRIES
    price: tuple[float, float] | None = None
    """US dollars per million input and output tokens, for a bare name or an unlisted model."""
    context_size: int | None = None
    """The context window, in tokens, of an `ollama:`, `vllm:` or `hf:` model."""
    tensor_parallel: int | None = None
    """How many GPUs share a `vllm:` model. By default, all that are visible."""
    dry_run: bool = False
    """Nothing will be sent, so `resolve` does not ask for a key or a package."""


class Route(Struct, frozen=True, kw_only=True):
    """A resolved model. It holds the name of its key's variable, never the key."""

    name: str
    """As the user typed it."""
    provider: str
    model: str
    """The id that is sent."""
    base_url: str | None = None
    key_variable: str | None = None
    defaults: Settings = Settings()
    """An alias's own settings, which fill the gaps in a request's."""
    alias: bool = False
    system_message: bool = True
    """Whether DPriv-Bench gives this model a system message."""
    timeout: float = DEFAULT_TIMEOUT
    retries: int = DEFAULT_RETRIES
    price: tuple[float, float] | None = None
    download_path: str | None = None
    context_size: int | None = None
    tensor_parallel: int | None = None

    @property
    def in_process(self) -> bool:
        """Whether the weights are loaded in this process."""
        return PROVIDERS[self.provider].in_process

    @property
    def address(self) -> str | None:
        """The URL without credentials or query."""
        if self.base_url is None:
            return None
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def public_url(self) -> str | None:
        """The address, fit to be shown and stored: some gateways take the key in the path."""
        address, key = self.address, variable(self.key_variable) or ""
        if address is None or len(key) < SHORTEST_SECRET:
            return address
        parts = urlsplit(address)
        path = parts.path.replace(key, HIDDEN).replace(quote(key, safe=""), HIDDEN)
        return parts._replace(path=path).geturl()

    def __repr__(self) -> str:
        return f"Route({self.name!r}, {self.provider}:{self.model}, url={self.public_url!r})"
