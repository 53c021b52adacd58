"""A reply in the making, and the thread that works on such replies."""

import atexit
import threading
from collections import deque
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Protocol
from weakref import WeakSet

import torch

from privgauge.errors import ModelError
from privgauge.models.local.sampling import Sampler
from privgauge.models.local.templates import Prompt

_exiting = threading.Event()
_threads: WeakSet[threading.Thread] = WeakSet()


class Job:
    """One request. `done` is set when its last token is chosen, and is cancelled to drop it."""

    def __init__(self, prompt: Prompt, sampler: Sampler, end_tokens: frozenset[int]) -> None:
        self.prompt = prompt
        self.tokens = list(prompt.tokens)
        self.cached_tokens = 0
        self.ended = False
        """The model ended its reply itself."""
        self.done: Future[None] = Future()
        self._sampler = sampler
        self._end_tokens = end_tokens

    @property
    def answer(self) -> list[int]:
        """The tokens chosen so far, without the one that ends the turn."""
        return self.tokens[len(self.prompt.tokens) :]

    @property
    def wanted(self) -> bool:
        """Whether anybody waits for more of this reply."""
        return not (self.done.done() or _exiting.is_set())

    def choose(self, logits: torch.Tensor) -> int:
        """Take the next token, and finish if it is the last."""
        token = self._sampler(self.tokens, logits)
        self.ended = token in self._end_tokens
        if not self.ended:
            self.tokens.append(token)
        if self.ended or len(self.tokens) >= len(self.prompt.tokens) + self.prompt.max_new_tokens:
            with suppress(InvalidStateError):  # It was cancelled meanwhile.
                self.done.set_result(None)
        return token

    def fail(self, error: Exception) -> None:
        """Finish with what went wrong in the model, such as a full GPU."""
        with suppress(InvalidStateError):
            self.done.set_exception(ModelError(f"{type(error).__name__} in the model: {error}"))


class Scheduler(Protocol):
    """Decides which jobs the model works on."""

    def step(self, waiting: deque[Job]) -> bool:
        """Take jobs from `waiting`, do some work, and say whether any is left unfinished."""


class Worker:
    """Runs a scheduler on a daemon thread, which lives only while there is work."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._arrivals: list[Job] = []
        self._lock = threading.Lock()
        self._running = False

    def submit(self, job: Job) -> None:
        """Queue a job, from any thread."""
        with self._lock:
            self._arrivals.append(job)
            if not self._running:
                self._running = True
                thread = threading.Thread(target=self._run, daemon=True)
                _threads.add(thread)
                thread.start()

    def _run(self) -> None:
        waiting: deque[Job] = deque()
        busy = False
        with torch.inference_mode():
            while True:
                with self._lock:
                    waiting = deque(job for job in (*waiting, *self._arrivals) if job.wanted)
                    self._arrivals.clear()
                    if not (busy or waiting):
                        self._running = False
                        return
                busy = self._scheduler.step(waiting)


@atexit.register
def _stop_workers() -> None:
    # Python aborts if it ends while a daemon thread is inside torch. Workers look once a layer.
    _exiting.set()
    for thread in list(_threads):
        thread.join(timeout=1.5)
