"""Carrying out a study: resume what is there, do the rest, and stop when going on is useless."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from privgauge.chat import Usage
from privgauge.errors import InputError, MeasurementError
from privgauge.models.prices import price
from privgauge.runs.blocking import wait_for
from privgauge.runs.chores import Chores
from privgauge.runs.executors import Executor, in_process
from privgauge.runs.folder import Item, Run
from privgauge.runs.journal import Entry, Journal, Line, Result, encode_line
from privgauge.runs.manifest import Arm, as_stored, differences
from privgauge.runs.progress import ArmProgress
from privgauge.runs.standing import shortfall
from privgauge.runs.study import Execution, Study, Task
from privgauge.runs.worker import Ended
from privgauge.text import plural

log = logging.getLogger(__name__)

Watcher = Callable[[Arm, Item, Line, bytes], Mapping[str, float]]
"""Sees each new journal line, and gives the item's scores (0-1) for the progress bar."""


@dataclass(frozen=True)
class Receipt:
    """What one command did to a run."""

    run: Run
    arms: tuple[Arm, ...]
    written: int
    """How many entries it added."""
    shortfalls: tuple[str, ...]
    """Why its share of the items does not amount to a measurement; empty where it does."""

    def require_measured(self) -> None:
        if self.shortfalls:
            raise MeasurementError("\n".join(self.shortfalls))


def execute(
    study: Study[Item, Result], execution: Execution, watch: Watcher[Item] | None = None
) -> Receipt:
    """Do every item of every arm that the run folder does not already hold."""
    _require_prices(study.tasks, execution)
    manifest = study.manifest
    item_lines = (encode_line(item) for item in study.items())  # type: ignore[arg-type]
    run = Run.prepare(execution.folder(manifest), manifest, item_lines)
    log.info("Run folder: %s", run.path)
    return wait_for(_Runner(run, study, execution, watch).finish())


def plan_arm(run: Run, task: Task[Any, Any], execution: Execution) -> Arm:
    """The arm whose results a task continues."""
    arm = run.manifest.arm_for(task.name, as_stored(task.subject))
    if execution.fresh and run.ledger(arm).lines:
        return replace(arm, generation=arm.generation + 1)
    for earlier in run.manifest.arms:
        if earlier.name == arm.name and (changes := differences(earlier.subject, arm.subject)):
            log.warning(
                "%s has changed, so its last results are set aside: %s.",
                arm.name,
                "; ".join(changes),
            )
    return arm


@dataclass
class _Job:
    task: Task[Any, Any]
    arm: Arm
    journal: Journal
    pending: list[str]


class _Runner:
    def __init__(
        self, run: Run, study: Study[Any, Any], execution: Execution, watch: Watcher[Any] | None
    ) -> None:
        self._run, self._study, self._execution, self._watch = run, study, execution, watch
        self._share = execution.share(study.ids)
        self._written = 0
        self._cost = 0.0
        self._unreachable_in_a_row = 0
        self._stopped = ""

    async def finish(self) -> Receipt:
        with ExitStack() as claims:
            jobs = [self._claim(task, claims) for task in self._study.tasks]
            arms = tuple(job.arm for job in jobs)
            self._check_budget()
            unfinished = [job for job in jobs if job.pending and not self._stopped]
            async with self._executor([job.task for job in unfinished]) as executor:
                # Only now, so that a misspelt model does not stay in the folder as an arm.
                self._run.add_arms(arms)
                for job in takewhile(self._going, unfinished):
                    await self._do(job, executor)
        return Receipt(self._run, arms, self._written, self._shortfalls(arms))

    def _executor(self, tasks: list[Task[Any, Any]]) -> AbstractAsyncContextManager[Executor]:
        if self._execution.cluster and tasks:
            from privgauge.runs.cluster import on_cluster

            return on_cluster(self._execution.cluster, tasks, self._execution.concurrency)
        return in_process(tasks, self._execution.concurrency)

    def _claim(self, task: Task[Any, Any], claims: ExitStack) -> _Job:
        arm = plan_arm(self._run, task, self._execution)
        writer = "{}-of-{}".format(*self._execution.shard or (1, 1))
        for replaced in (a for a in self._run.manifest.arms if a.name == arm.name and a != arm):
            # Setting an arm aside must not pull it from under a process that is filling it.
            claims.enter_context(self._run.journal(replaced, writer).claimed())
        journal = claims.enter_context(self._run.journal(arm, writer).claimed())
        ledger = self._run.ledger(arm)
        self._cost += sum(spend.usage.cost or 0.0 for spend in ledger.spent.values())
        open_items = [item for item in self._share if not ledger.settled(item)]
        if ledger.lines:
            reused = plural(len(self._share) - len(open_items), "result")
            log.info("%s: reused %s (--fresh starts anew).", arm.name, reused)
        job = _Job(task, arm, journal, [item for item in open_items if item not in task.imported])
        self._import(job, [item for item in open_items if item in task.imported])
        return job

    def _import(self, job: _Job, items: list[str]) -> None:
        for item in items:
            attempt = job.task.imported[item]
            entry = Entry(
                arm=job.arm.name,
                item=item,
                outcome=attempt.outcome,
                reason=attempt.reason,
                result=attempt.result,
            )
            self._store(job, encode_line(entry))
        if items:
            log.info("%s: imported %s.", job.arm.name, plural(len(items), "result"))

    async def _do(self, job: _Job, executor: Executor) -> None:
        total = len(self._share)
        order = self._long_ones_early(job.pending)
        items = takewhile(self._going, self._run.items(self._study.item_type, order))
        reused, at_once = total - len(job.pending), self._execution.concurrency
        shown = self._execution.progress
        with ArmProgress(job.arm.name, reused, total, at_once, shown=shown) as progress:

            def show(item: Any, line: Line, text: bytes) -> None:
                scores = self._watch(job.arm, item, line, text) if self._watch else {}
                progress.advance(line.entry.outcome, scores)

            def report(item: Any, ended: Ended) -> None:
                line = self._store(job, ended.line)
                self._consider_stopping(line.entry, ended)
                chores.add(partial(show, item, line, ended.line))

            with Chores(most_waiting=at_once) as chores:
                await executor(job.task, items, report)

    def _long_ones_early(self, ids: list[str]) -> list[str]:
        """Among the last few, so that no lane works on alone at the end."""
        tail = 4 * self._execution.concurrency
        return ids[:-tail] + sorted(ids[-tail:], key=lambda i: -self._study.lengths.get(i, 0))

    def _store(self, job: _Job, text: bytes) -> Line:
        line = job.journal.append(text)
        self._run.ledger(job.arm).add(line)
        self._written += 1
        return line

    def _going(self, _: object) -> bool:
        return not self._stopped

    def _consider_stopping(self, entry: Entry[Any], ended: Ended) -> None:
        self._cost += entry.cost
        self._check_budget()
        self._unreachable_in_a_row = self._unreachable_in_a_row + 1 if ended.unreachable else 0
        if self._unreachable_in_a_row >= max(10, 2 * self._execution.concurrency):
            self._stopped = f"a service seems to be down: {entry.reason}"
        self._stopped = ended.fatal or self._stopped

    def _check_budget(self) -> None:
        limit = self._execution.max_cost
        if limit is not None and self._cost >= limit:
            self._stopped = f"the run has cost ${self._cost:.4f}; raise --max-cost to go on."

    def _shortfalls(self, arms: Sequence[Arm]) -> tuple[str, ...]:
        shortfalls = [text for arm in arms if (text := shortfall(self._run, arm, self._share))]
        if all(self._run.ledger(arm).settled(item) for arm in arms for item in self._share):
            return tuple(shortfalls)
        stopped = [f"Stopped early: {self._stopped}"] if self._stopped else []
        return (*stopped, *shortfalls, "Finished results are kept; the same command resumes.")


def _require_prices(tasks: Sequence[Task[Any, Any]], execution: Execution) -> None:
    if execution.max_cost is None:
        return
    for route in (role.route for task in tasks for role in task.roles.values()):
        if price(route, Usage(1, 1)) is None:
            raise InputError(
                f"--max-cost needs a price for {route.name}, and none is known. "
                "Give one with --price INPUT OUTPUT, in dollars per million tokens."
            )
