"""Sharing out long work that has no effects among the processor's cores.

Not with `multiprocessing`, which either forks a process that has threads, or runs the caller's
script again.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_FOR_A_PROCESS = 1000
_MOST_PROCESSES = 8
_WHILE_ANOTHER_STARTS = 200
"""This process does so many more items than the others, which first have to import the code."""
_CHILD = """
import gc, pickle, sys
sys.path[:], threshold, job = pickle.load(sys.stdin.buffer)
gc.set_threshold(*threshold)
function, items = pickle.loads(job)
sys.stdout.buffer.write(pickle.dumps(list(map(function, items))))
"""


def on_all_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The result for each item, in order. What another process fails to do is done in this one."""
    count = max(1, min(_cores(), len(items) // _LEAST_FOR_A_PROCESS, _MOST_PROCESSES))
    ahead = min(len(items), _WHILE_ANOTHER_STARTS)
    ends = (ahead + (len(items) - ahead) * number // count for number in range(1, count + 1))
    own, *others = (items[start:end] for start, end in pairwise([0, *ends]))
    with ExitStack() as running:
        children = [_start(pickle.dumps((function, share)), running) for share in others]
        results = list(map(function, own))
        for child, share in zip(children, others, strict=True):
            results += _results_of(child) or map(function, share)
    return results


def _cores() -> int:
    if not sys.executable or getattr(sys, "frozen", False):
        return 1  # There is no Python to start.
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _start(job: bytes, running: ExitStack) -> Popen[bytes] | None:
    with suppress(OSError):
        # -P keeps modules in the working directory from standing in for the standard ones.
        child = Popen([sys.executable, "-P", "-c", _CHILD], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        running.enter_context(child)
        running.callback(child.kill)
        assert child.stdin
        with child.stdin:
            pickle.dump((sys.path, gc.get_threshold(), job), child.stdin)
        return child
    return None


def _results_of(child: Popen[bytes] | None) -> Any:
    with suppress(EOFError, pickle.UnpicklingError):
        return child and child.stdout and pickle.load(child.stdout)
    return None
