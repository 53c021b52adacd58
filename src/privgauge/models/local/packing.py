"""One forward pass over many conversations, without padding.

Their new tokens are laid end to end, so the weights are read once for all of them. Only attention
must keep them apart: a function registered with transformers attends within each conversation's
own keys and values.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from msgspec import Struct
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

_ATTENTION = "privgauge_packed"
BLOCK = 256
"""A cache grows by this many tokens at a time."""


class KeyValues:
    """The attention keys and values of `tokens`."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.capacity = 0
        self._layers: dict[int, list[torch.Tensor]] = {}

    def copy(self, length: int) -> "KeyValues":
        """A cache of the first `length` tokens."""
        twin = KeyValues()
        twin.tokens, twin.capacity = self.tokens[:length], length
        for layer, pair in self._layers.items():
            twin._layers[layer] = [states[:, :, :length].clone() for states in pair]
        return twin

    def reserve(self, length: int) -> None:
        """Have room for `length` tokens from the next write on."""
        if length > self.capacity:
            self.capacity = -(-length // BLOCK) * BLOCK

    def write(self, layer: int, key: torch.Tensor, value: torch.Tensor) -> list[torch.Tensor]:
        """Put a layer's new keys and values after those of `tokens`, and return all of them."""
        start, end = len(self.tokens), len(self.tokens) + key.shape[2]
        pair = self._layers.setdefault(layer, [key[:, :, :0], value[:, :, :0]])
        for index, new in enumerate((key, value)):
            if pair[index].shape[2] < self.capacity:
                larger = new.new_empty((1, new.shape[1], self.capacity, new.shape[3]))
                larger[:, :, :start] = pair[index][:, :, :start]
                pair[index] = larger
            pair[index][:, :, start:end] = new
        return [states[:, :, :end] for states in pair]

    def bytes_per_token(self) -> int:
        """The memory that one token takes in all layers."""
        return sum(states[:, :, :1].nbytes for pair in self._layers.values() for states in pair)


class Piece(Struct):
    """The tokens that one conversation adds in a pass."""

    cache: KeyValues
    tokens: list[int]


class _Pass(Struct):
    pieces: Sequence[Piece]
    between_layers: Callable[[], None]
    layer: int = 0


def forward(model: Any, pieces: Sequence[Piece], between_layers: Callable[[], None]) -> Any:
    """Extend each cache by its piece, and return the logits after each piece.

    `between_layers` may raise to abandon the pass, which leaves every cache's tokens as they were.
    """
    tokens: list[int] = []
    positions: list[int] = []
    ends = []
    for piece in pieces:
        start = len(piece.cache.tokens)
        piece.cache.reserve(start + len(piece.tokens))
        tokens += piece.tokens
        positions += range(start, start + len(piece.tokens))
        ends.append(len(tokens) - 1)
    logits = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=torch.tensor(ends),
        use_cache=False,
        packed_pass=_Pass(pieces, between_layers),
    ).logits[0]
    for piece in pieces:
        piece.cache.tokens += piece.tokens
    return logits


def enable_packing(model: Any) -> int | None:
    """Switch a model to packed attention, and return the bytes that its cache takes per token.

    Returns None, and leaves the model as it was, unless packing reproduces its own logits.
    """
    config = model.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    # These position encodings change with the longest sequence in a pass.
    rope = str(getattr(config, "rope_parameters", ""))
    if layers - {"full_attention", "sliding_attention"} or "dynamic" in rope or "longrope" in rope:
        return None
    if not model.is_backend_compatible():
        return None
    tokens = [number % config.vocab_size for number in range(11, 200, 17)]
    expected = model(input_ids=torch.tensor([tokens], device=model.device)).logits[0, -1].float()
    original = model.config._attn_implementation
    model.set_attn_implementation(_ATTENTION)
    cache, other = KeyValues(), KeyValues()
    try:
        for piece in (tokens[:6], tokens[6:-1], tokens[-1:]):
            logits = forward(model, [Piece(other, piece[::-1]), Piece(cache, piece)], lambda: None)
        tolerance = 1e-3 if model.dtype == torch.float32 else 5e-2
        agrees = (logits[1].float() - expected).norm() <= tolerance * expected.norm()
    except Exception:  # Whatever an unusual architecture trips over, it can still run unpacked.
        agrees = False
    if agrees and cache.bytes_per_token():
        return cache.bytes_per_token()
    model.set_attn_implementation(original)
    return None


def _packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    packed_pass: _Pass,
    scaling: float | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if any(options.get(name) is not None for name in ("softcap", "s_aux", "position_bias")):
        raise NotImplementedError("attention with soft caps, sinks or biases")
    packed_pass.between_layers()
    window = _window(module)
    sizes = [len(piece.tokens) for piece in packed_pass.pieces]
    parts = (states.split_with_sizes(sizes, dim=2) for states in (query, key, value))
    outputs = []
    for piece, queries, new_keys, new_values in zip(packed_pass.pieces, *parts, strict=True):
        keys, values = piece.cache.write(packed_pass.layer, new_keys, new_values)
        outputs.append(_attend(queries, keys, values, scaling, window))
    packed_pass.layer += 1
    return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


def _window(module: Any) -> int | None:
    """How many tokens this layer sees, where that is limited."""
    layers = getattr(module.config, "layer_types", None)
    if layers and layers[module.layer_idx] != "sliding_attention":
        return None
    return getattr(module.config, "sliding_window", None)


def _attend(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    scale: float | None,
    window: int | None,
) -> torch.Tensor:
    """Causal attention for queries that are the last tokens of the keys."""
    _, heads, new, width = queries.shape
    if window:
        keys, values = keys[:, :, -(window + new - 1) :], values[:, :, -(window + new - 1) :]
    total = keys.shape[2]
    if new == 1:
        # The heads that share a key head go as its rows, so the cache is read only once.
        rows = queries.reshape(1, keys.shape[1], -1, width)
        return scaled_dot_product_attention(rows, keys, values, scale=scale).reshape(
            1, heads, 1, -1
        )
    if new == total and not window:
        return scaled_dot_product_attention(
            queries, keys, values, is_causal=True, scale=scale, enable_gqa=True
        )
    visible = torch.ones(new, total, dtype=torch.bool, device=keys.device).tril(total - new)
    if window:
        visible = visible.triu(total - new - window + 1)
    return scaled_dot_product_attention(
        queries, keys, values, attn_mask=visible, scale=scale, enable_gqa=True
    )


AttentionInterface.register(_ATTENTION, _packed_attention)
