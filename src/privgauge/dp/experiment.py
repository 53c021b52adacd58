"""Putting DPriv-Bench's questions to models."""

import dataclasses
import logging
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from privgauge.chat import Message, Model, Settings
from privgauge.dp.answers import PARSERS, verdict_of
from privgauge.dp.fields import UNKNOWN
from privgauge.dp.items import About, Answer, Item
from privgauge.dp.published.importing import import_answers
from privgauge.dp.questions.exam import Exam, Selection
from privgauge.dp.questions.sources import StrPath
from privgauge.dp.results import Results, run_results
from privgauge.dp.tracks import BENCHMARK, PAPER_SEEDS, choose
from privgauge.errors import InputError
from privgauge.models import Connection, Route, resolve
from privgauge.models.checkpoints import describe
from privgauge.models.providers import COMPATIBLE, find_alias, variable
from privgauge.runs import Execution, Forecast
from privgauge.runs.forecast import forecast
from privgauge.runs.journal import Line
from privgauge.runs.manifest import Arm, digest
from privgauge.runs.runner import execute
from privgauge.runs.study import Attempt, Role, Study, Task
from privgauge.runs.worker import Ended
from privgauge.text import plural

log = logging.getLogger(__name__)

_ROLE = "model"
# What the published scripts send to a model that has no alias.
_CUSTOM_SERVER = Settings(max_tokens=4096)
_CUSTOM_LOCAL = Settings(temperature=1.0, max_tokens=4096)


@dataclass(frozen=True, kw_only=True)
class Experiment(Selection):
    """A `Selection` of questions, put to each model under each seed."""

    models: Sequence[str | Route]
    """Model specs, such as `openai:gpt-6-sol` or a published alias. Each is one arm."""
    seeds: Sequence[int] = (0,)
    """One repeat for each. As published, only a model in this process is sent a seed."""
    settings: Settings = field(default_factory=Settings)
    """In place of the published sampling settings."""
    connection: Connection = field(default_factory=Connection)
    responses: Sequence[StrPath] = ()
    """Published `*_responses.json` files, whose answers are taken over and not asked for."""
    parser: str = "strict"
    """How the results read verdicts: `strict` or `paper`. It does not affect what is stored."""

    def run(self, execution: Execution | None = None) -> Results:
        """Ask whatever the run folder does not hold yet, and score this experiment's arms.

        A run that falls short is returned all the same: see `Results.shortfalls`.
        """
        parser = choose("parser", self.parser, PARSERS)

        def watch(arm: Arm, item: Item, line: Line, ended: Ended) -> dict[str, float]:
            answer = ended.result(Answer)
            verdict = verdict_of(answer.reply, parser, justify=self.justify) if answer else None
            right = verdict == item.problem.question.label
            return {"accuracy": right} if line.entry.outcome == "completed" else {}

        receipt = execute(self.study(), execution or Execution(), watch)
        return run_results(receipt.run, receipt.arms, parser, receipt.shortfalls)

    def forecast(self, execution: Execution | None = None) -> list[Forecast]:
        """Estimate what `run` would still spend. No model is called."""
        dry = dataclasses.replace(self, connection=replace(self.connection, dry_run=True))
        return forecast(dry.study(), execution or Execution())

    def study(self) -> Study[Item, Answer]:
        """The questions and each arm's work, for a runner."""
        routes = [self._route(model) for model in _listed(self.models)]
        seeds = sorted(_listed(self.seeds))
        if not routes or not seeds:
            raise InputError("name at least one model and one seed.")
        if len(set(seeds)) < len(seeds) or not all(abs(seed) < 2**63 for seed in seeds):
            raise InputError("each --seed must be named once, and lie within 64 bits.")
        exam = self.exam()
        items = [Item.of(problem, seed) for seed in seeds for problem in exam.problems]
        paths = [Path(path) for path in _listed(self.responses)]
        imported = import_answers(paths, exam, [route.name for route in routes], seeds)
        return Study(
            benchmark=BENCHMARK,
            identity=self._identity(exam, seeds),
            about=msgspec.to_builtins(self._about(exam, seeds)),
            item_type=Item,
            ids=[item.id for item in items],
            items=lambda: items,
            tasks=[self._task(route, exam, imported[route.name]) for route in routes],
        )

    def _route(self, model: str | Route) -> Route:
        route = model if isinstance(model, Route) else resolve(model, self._connection())
        if route.alias:
            return route
        if route.in_process:
            return replace(route, defaults=route.defaults.over(_CUSTOM_LOCAL))
        if route.provider == COMPATIBLE:
            return replace(route, defaults=route.defaults.over(_CUSTOM_SERVER))
        return route

    def _connection(self) -> Connection:
        given = self.connection
        return replace(
            given,
            compatible_base_url=given.compatible_base_url or variable("CUSTOM_BASE_URL"),
            compatible_key_variables=given.compatible_key_variables or ("CUSTOM_API_KEY",),
        )

    def _task(
        self, route: Route, exam: Exam, imported: Mapping[str, Attempt[Answer]]
    ) -> Task[Item, Answer]:
        subject = describe(route) | {"system_message": route.system_message}
        if route.alias and (alias := find_alias(route.name.strip())) and alias.note:
            log.info("%s is %s: %s.", route.name, route.model, alias.note)
        return Task(
            name=route.name,
            subject=subject,
            roles={_ROLE: Role(route, self.settings)},
            work=partial(_ask, exam.system if route.system_message else "", route.in_process),
            imported=imported,
        )

    def _identity(self, exam: Exam, seeds: Sequence[int]) -> dict[str, Any]:
        # Neither field changes what is asked or what is right, and stored runs may lack them.
        questions = [
            replace(problem.question, published=False, construction=UNKNOWN)
            for problem in exam.problems
        ]
        return {
            "track": exam.track,
            "task": exam.task,
            "prompt_mode": exam.prompt_mode,
            "questions": len(questions),
            "data": digest(questions),
            "prompts": digest([exam.system, *(problem.prompt for problem in exam.problems)]),
            "seeds": seeds,
            "settings": self.settings,
            **({"justify": True} if self.justify else {}),
        }

    def _about(self, exam: Exam, seeds: Sequence[int]) -> About:
        return About(
            track=exam.track,
            task=exam.task,
            prompt_mode=exam.prompt_mode,
            seeds=tuple(seeds),
            source=exam.source,
            official=exam.official,
            departures=(*exam.departures, *self._sampling_departures(seeds)),
            justify=self.justify,
        )

    def _sampling_departures(self, seeds: Sequence[int]) -> Iterator[str]:
        if len(seeds) != len(PAPER_SEEDS):
            yield f"The run has {plural(len(seeds), 'seed')}; the paper averages five."
        if given := msgspec.to_builtins(self.settings):
            listed = ", ".join(f"{name} {value}" for name, value in given.items())
            yield f"Sampling was set by the user: {listed}."


async def _ask(
    system: str, seeded: bool, item: Item, models: Mapping[str, Model]
) -> Attempt[Answer]:
    opening = [Message("system", system)] if system else []
    # A seed for each item: one for all would make their sampling errors move together.
    settings = Settings(seed=zlib.crc32(item.id.encode()) if seeded else None)
    reply = await models[_ROLE]([*opening, Message("user", item.problem.prompt)], settings)
    if reply.stop == "blocked":
        return Attempt("blocked", Answer(reply), reply.block_reason or "a provider's filter")
    # A model that spent its whole limit on reasoning was reached, and gave no verdict: -1.
    if not reply.text.strip() and reply.stop != "length":
        return Attempt("empty", Answer(reply), "the reply has no visible text")
    return Attempt("completed", Answer(reply))


def _listed(values: Any) -> list[Any]:
    """One value where several may stand is taken as a list of one."""
    return [values] if isinstance(values, str | int | Route | PathLike) else list(values)
