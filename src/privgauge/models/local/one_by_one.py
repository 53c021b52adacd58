"""The plain way, for architectures that cannot be packed: `generate`, one job at a time."""

from collections import deque
from typing import Any

import torch
from transformers import GenerationConfig

from privgauge.models.local.jobs import Job


class OneByOne:
    """Leaves caching to the model's own `generate`, and the choice of tokens to each job."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # The job's sampler already applies the model's own settings.
        model.generation_config = GenerationConfig()  # type: ignore[no-untyped-call]

    def step(self, waiting: deque[Job]) -> bool:
        """Write one whole reply."""
        job = waiting.popleft()

        def only_the_choice(_tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(logits, -torch.inf)
            forced[0, job.choose(logits[0])] = 0
            return forced

        def unwanted(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([not job.wanted], device=tokens.device)

        try:
            tokens = torch.tensor([job.tokens], device=self._model.device)
            self._model.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=job.prompt.max_new_tokens,
                logits_processor=[only_the_choice],
                stopping_criteria=[unwanted],
            )
        except Exception as error:
            job.fail(error)
        return False
