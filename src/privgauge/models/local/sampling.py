"""Choosing the next token of one reply."""

from typing import Any

import torch
import transformers

from privgauge.chat import Settings
from privgauge.errors import FatalModelError, unknown_name
from privgauge.models.local.templates import TEMPLATE_OPTIONS

_OPTIONS = ("repetition_penalty", "top_k", "top_p", "min_p")


class Sampler:
    """Draws from its own generator, so a seed gives the same draws whatever shares the batch.

    What the settings leave open comes from the model's generation config, as on a server.
    """

    def __init__(self, settings: Settings, generation_config: dict[str, Any]) -> None:
        extra = settings.extra_body or {}
        known = (*_OPTIONS, TEMPLATE_OPTIONS)
        for name in extra:
            if name not in known:
                raise FatalModelError(unknown_name("field of the extra body", name, known))
        options = {**generation_config, **extra}
        own_temperature = options.get("temperature", 1.0) if options.get("do_sample") else 0.0
        temperature = own_temperature if settings.temperature is None else settings.temperature
        self._greedy = temperature == 0
        try:
            self._filters = _filters(float(temperature), options)
        except (TypeError, ValueError) as error:
            raise FatalModelError(f"bad sampling settings: {error}") from None
        self._generator = torch.Generator()
        if settings.seed is None:
            self._generator.seed()
        else:
            self._generator.manual_seed(settings.seed % 2**64)

    def __call__(self, history: list[int], logits: torch.Tensor) -> int:
        """The token that follows `history`, from the model's logits for it."""
        if self._filters:
            logits = self._filters(torch.tensor([history]), logits[None].float().cpu())[0]
        if self._greedy:
            return int(logits.argmax())
        return int(torch.multinomial(logits.softmax(-1), 1, generator=self._generator))


def _filters(temperature: float, options: dict[str, Any]) -> Any:
    """The processors that `generate` would use, in its order."""
    filters = transformers.LogitsProcessorList()
    if (penalty := options.get("repetition_penalty") or 1) != 1:
        filters.append(transformers.RepetitionPenaltyLogitsProcessor(float(penalty)))
    if temperature == 0:
        return filters
    filters.append(transformers.TemperatureLogitsWarper(temperature))
    if (top_k := options.get("top_k") or 0) > 0:
        filters.append(transformers.TopKLogitsWarper(top_k))
    if (top_p := options.get("top_p") or 1) < 1:
        filters.append(transformers.TopPLogitsWarper(top_p))
    if min_p := options.get("min_p"):
        filters.append(transformers.MinPLogitsWarper(min_p))
    return filters
