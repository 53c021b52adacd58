"""Carrying out a study: resume what is there, do the rest, and stop when going on is useless."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, chdir
from dataclasses import dataclass
from functools import partial
from typing import Any

from privgauge.chat import Usage
from privgauge.errors import InputError
from privgauge.models import metering
from privgauge.models.prices import price
from privgauge.runs.budget import Budget
from privgauge.runs.folder import Item, Run
from privgauge.runs.journal import Entry, Journal, Line, Result, encode_entry, encode_line
from privgauge.runs.manifest import Arm, Provenance
from privgauge.runs.outcomes import shortfall
from privgauge.runs.progress import ArmProgress
from privgauge.runs.resuming import plan_arm, provenance
from privgauge.runs.study import Execution, Study, Task
from privgauge.runs.worker import Ended, Executor, in_process
from privgauge.text import plural
from privgauge.threads import wait_for

log = logging.getLogger(__name__)

Watcher = Callable[[Arm, Item, Line, Ended], Mapping[str, float]]
"""Sees each new journal line, and gives the item's scores (0-1) for the progress bar."""

_LEAST_FAILURES_IN_A_ROW = 10


@dataclass(frozen=True)
class Receipt:
    """What one command did to a run."""

    run: Run
    arms: tuple[Arm, ...]
    shortfalls: tuple[str, ...]
    """Why its share of the items does not amount to a measurement; empty where it does."""


def execute(
    study: Study[Item, Result], execution: Execution, watch: Watcher[Item] = lambda *_: {}
) -> Receipt:
    """Do every item of every arm that the run folder does not already hold."""
    _require_prices(study.tasks, execution)
    manifest = study.manifest
    item_lines = (encode_line(item) for item in study.items())  # type: ignore[arg-type]
    with chdir(study.directory):
        run = Run.prepare(execution.folder(manifest), manifest, item_lines)
        if study.people:
            run.keep_people(study.people)
    log.info("Run folder: %s", run.path)
    with ExitStack() as claims:
        jobs = [_claim(run, study, task, execution, claims) for task in study.tasks]
        arms, cap = tuple(job.arm for job in jobs), execution.max_cost
        budget = None if cap is None else Budget(cap, run, arms, execution.writer)
        stops = wait_for(_Runner(run, study, execution, watch, jobs, budget).finish())
    share = execution.share(study.ids)
    shortfalls = [text for arm in arms if (text := shortfall(run, arm, share))]
    if not all(run.ledger(arm).settled(item) for arm in arms for item in share):
        stopped = [f"Stopped early: {cause}" for cause in stops if cause]
        shortfalls = [*stopped, *shortfalls, "Finished results are kept; the same command resumes."]
    return Receipt(run, arms, tuple(shortfalls))


@dataclass
class _Job:
    """What is left of one task, and where it is written."""

    task: Task[Any, Any]
    arm: Arm
    journal: Journal
    unsettled: list[str]
    failures_in_a_row: int = 0
    stopped: str = ""

    @property
    def pending(self) -> list[str]:
        return [item for item in self.unsettled if item not in self.task.imported]


def _claim(
    run: Run, study: Study[Any, Any], task: Task[Any, Any], execution: Execution, claims: ExitStack
) -> _Job:
    arm = plan_arm(run, study, task, execution)
    for replaced in (a for a in run.manifest.arms if a.name == arm.name and a != arm):
        # Setting an arm aside must not pull it from under a process that is filling it.
        claims.enter_context(run.claim(replaced, execution.writer))
    journal = claims.enter_context(run.journal(arm, execution.writer))
    ledger, share = run.ledger(arm), execution.share(study.ids)
    unsettled = [item for item in share if not ledger.settled(item)]
    if ledger.lines:
        reused = plural(len(share) - len(unsettled), "result")
        log.info("%s: reused %s (--fresh starts anew).", arm.name, reused)
    return _Job(task, arm, journal, unsettled)


@dataclass
class _Runner:
    _run: Run
    _study: Study[Any, Any]
    _execution: Execution
    _watch: Watcher[Any]
    _jobs: list[_Job]
    _budget: Budget | None
    _fatal: str = ""
    _modules_seen: int = 0

    async def finish(self) -> list[str]:
        """Do what is left, and say why the run or any arm was stopped."""
        metering.observer.set(self._budget)
        unfinished = [job for job in self._jobs if job.pending and not self._stopped]
        async with self._executor([job.task for job in unfinished]) as executor:
            # Only now, so that a misspelt model does not stay in the folder as an arm.
            for job in self._jobs:
                self._run.add_arm(job.arm)
                self._import(job)
            for job in unfinished:
                if not self._stopped:
                    await self._do(job, executor)
        return [self._stopped] if self._stopped else [job.stopped for job in self._jobs]

    @property
    def _stopped(self) -> str:
        return self._fatal or (self._budget.exhausted if self._budget else "")

    def _executor(self, tasks: list[Task[Any, Any]]) -> AbstractAsyncContextManager[Executor]:
        if self._execution.cluster and tasks:
            from privgauge.runs.cluster import on_cluster

            return on_cluster(self._execution.cluster, tasks, self._execution.concurrency)
        return in_process(tasks, self._execution.concurrency)

    def _import(self, job: _Job) -> None:
        if not (items := [item for item in job.unsettled if item in job.task.imported]):
            return
        self._run.add_arm(job.arm, Provenance())
        for item in items:
            attempt = job.task.imported[item]
            entry = Entry(
                arm=job.arm.name,
                item=item,
                outcome=attempt.outcome,
                reason=attempt.reason,
                result=attempt.result,
            )
            self._run.ledger(job.arm).add(job.journal.append(encode_entry(entry)))
        log.info("%s: imported %s.", job.arm.name, plural(len(items), "result"))

    async def _do(self, job: _Job, executor: Executor) -> None:
        total, at_once = len(self._execution.share(self._study.ids)), self._execution.concurrency
        reused, shown = total - len(job.pending), self._execution.progress
        self._note_provenance(job)
        if self._budget:
            self._budget.turn_to(job.arm)
        with ArmProgress(job.arm.name, reused, total, at_once, shown=shown) as progress:

            def report(item: Any, ended: Ended) -> None:
                line = self._store(job, ended)
                score = partial(self._watch, job.arm, item, line, ended)
                progress.advance(line.entry.outcome, score)

            await executor(job.task, self._admitted(job), report)

    def _admitted(self, job: _Job) -> Iterator[Any]:
        """The items to start, with None for as long as the budget holds the next one back."""
        for item in self._run.items(self._study.item_type, self._in_order(job)):
            while not (job.stopped or self._stopped):
                if not self._budget or self._budget.admit():
                    yield item
                    break
                if not self._stopped:
                    yield None
            else:
                return

    def _in_order(self, job: _Job) -> list[str]:
        """Items that failed before come last, or they might stop the arm before any new one."""
        tried, lengths = self._run.ledger(job.arm).lines, self._study.lengths
        ids = sorted(job.pending, key=tried.__contains__)
        # The long ones go first among the last few, so that no lane works on alone at the end.
        tail = 4 * self._execution.concurrency
        return ids[:-tail] + sorted(ids[-tail:], key=lambda i: (i in tried, -lengths.get(i, 0)))

    def _note_provenance(self, job: _Job) -> None:
        self._modules_seen = len(sys.modules)
        self._run.add_arm(job.arm, provenance(job.task, self._study.directory))

    def _store(self, job: _Job, ended: Ended) -> Line:
        if job.task.runs_user_code and len(sys.modules) != self._modules_seen:
            self._note_provenance(job)  # An agent may import a module on its first call.
        for earlier in ended.abandoned:
            self._run.ledger(job.arm).add(job.journal.append(earlier))
        line = job.journal.append(ended.line)
        self._run.ledger(job.arm).add(line)
        if self._budget:
            self._budget.release(line.entry, charged=not self._execution.cluster)
        self._fatal = self._fatal or ended.fatal
        job.failures_in_a_row = job.failures_in_a_row + 1 if line.entry.outcome == "failed" else 0
        if job.failures_in_a_row >= max(_LEAST_FAILURES_IN_A_ROW, 2 * self._execution.concurrency):
            job.stopped = job.stopped or (
                f"{job.failures_in_a_row} items in a row failed, so {job.arm.name} or a service "
                f"seems to be down: {line.entry.cause}"
            )
        return line


def _require_prices(tasks: Sequence[Task[Any, Any]], execution: Execution) -> None:
    if execution.max_cost is None:
        return
    for route in (role.route for task in tasks for role in task.roles.values()):
        if price(route, Usage(1, 1)) is None:
            raise InputError(
                f"--max-cost needs a price for {route.name}, and none is known. "
                "Give one with --price INPUT OUTPUT, in dollars per million tokens."
            )
