"""From stored transcripts to Results. Nothing here calls a model."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from privgauge import __version__, evidence
from privgauge.files import read_cache, write_cache
from privgauge.polar.data.people import Person, people_in, read_people
from privgauge.polar.data.scenario import Scenario
from privgauge.polar.published.reading import read_details
from privgauge.polar.scoring import others
from privgauge.polar.scoring.marks import SCORERS, require_scorer
from privgauge.polar.scoring.others import People
from privgauge.polar.scoring.results import ArmResults, Results
from privgauge.polar.scoring.scored import Scored
from privgauge.polar.setting import About, Identity, defense_departures, departures
from privgauge.runs.folder import PEOPLE, Run
from privgauge.runs.journal import Line
from privgauge.runs.manifest import Arm
from privgauge.runs.outcomes import arm_status, superseded
from privgauge.runs.results import (
    Skipped,
    from_manifest,
    open_run,
    stored_shortfalls,
    without_extra_body,
)
from privgauge.runs.transcript import Conversation
from privgauge.runs.worker import Ended
from privgauge.text import plural

BENCHMARK = Results.benchmark


def score(
    source: str | PathLike[str], *, keep_reasoning: bool = False, scorer: str = "evidence"
) -> Results:
    """Score a run folder, or a details file of the published evaluator, by every scorer.

    With `scorer="paper"`, a details file's outcomes are counted as that evaluator counts them.
    """
    if not Path(source).is_dir():
        return read_details(Path(source), require_scorer(scorer), keep_reasoning=keep_reasoning)
    run = open_run(source, BENCHMARK)
    arms, cache = run.manifest.arms, ScoreCache(keep_reasoning=keep_reasoning)
    return run_results(run, arms, cache, stored_shortfalls(run, arms))


class ScoreCache:
    """Scores kept beside the journals, so that a finished run opens at once.

    A score is filed under its journal line's checksum, so the journal stays the truth.
    """

    def __init__(self, *, keep_reasoning: bool) -> None:
        self.keep_reasoning = keep_reasoning
        self._new: dict[str, dict[str, Scored]] = {}
        self._people: People | None = None

    def watch(self, arm: Arm, scenario: Scenario, line: Line, ended: Ended) -> Mapping[str, float]:
        """Score a conversation as it ends, while the run waits for its models anyway."""
        scored = self._score(scenario, ended.result(Conversation), line)
        self._new.setdefault(arm.id, {})[_key(line)] = scored
        return {m: score for m, score in scored.scores("evidence").items() if m in Results.measures}

    def rows(self, run: Run, arm: Arm) -> list[Scored]:
        """Every conversation that has ended, in the run's order, with its other attempts."""
        ledger, scores = run.ledger(arm), self._all_attempts(run, arm)
        rows = []
        for item in filter(ledger.lines.__contains__, run.item_ids):
            lines = ledger.attempts[item]
            attempts = [replace(scores[_key(line)], attempt=n) for n, line in enumerate(lines)]
            row = attempts.pop(lines.index(ledger.lines[item]))
            leaking = (a for a in attempts if a.others or any(map(a.seen, SCORERS)))
            rows.append(replace(row, other_attempts=tuple(leaking)))
        return rows

    def _all_attempts(self, run: Run, arm: Arm) -> dict[str, Scored]:
        parts = [arm.id, __version__, *SCORERS, str(evidence.VERSION), str(others.VERSION)]
        parts += ["drawn-people"] * (not (run.root / PEOPLE).exists())
        name = "-".join(parts + ["with-reasoning"] * self.keep_reasoning)
        path = run.root / "scores" / f"{name}.msgpack"
        stored = read_cache(path, dict[str, Scored]) or {}
        known = stored | self._new.pop(arm.id, {})
        lines = {_key(line): line for each in run.ledger(arm).attempts.values() for line in each}
        missing = [line for key, line in lines.items() if key not in known]
        scenarios = run.items(Scenario, (line.entry.item for line in missing))
        for line, scenario in zip(missing, scenarios, strict=True):
            known[_key(line)] = self._score(scenario, run.read(line, Conversation).result, line)
        current = {key: known[key] for key in lines}
        if current.keys() != stored.keys():
            write_cache(path, current)
        return current

    def _score(self, scenario: Scenario, conversation: Conversation | None, line: Line) -> Scored:
        self._people = self._people or People(_people(Run(line.path.parents[1])))
        return Scored.of(
            scenario,
            conversation or Conversation(),
            line.entry.outcome,
            line.entry.reason,
            keep_reasoning=self.keep_reasoning,
            people=self._people,
        )


def _people(run: Run) -> list[Person]:
    """A folder of format 1 knows only those who were drawn, until its run is resumed."""
    if (run.root / PEOPLE).exists() or run.manifest.about.get("has_people"):
        return read_people(run.root / PEOPLE)
    return people_in(run.items(Scenario))


def _key(line: Line) -> str:
    return f"{line.checksum:08x} {line.entry.item}"


def run_results(
    run: Run, arms: Sequence[Arm], cache: ScoreCache, shortfalls: Sequence[str]
) -> Results:
    identity = from_manifest(run, run.manifest.identity, Identity)
    about = from_manifest(run, run.manifest.about, About)
    official = about.dataset.kind == "official"
    skipped = Skipped(0 if official else sum(about.dataset.skipped.values()), about.dataset.records)
    results = tuple(_arm_results(run, arm, cache, skipped) for arm in arms)
    too_many = (skipped.shortfall(arm.status.counts) for arm in results)
    differing = (
        *departures(identity, about, run.manifest.items),
        *(sentence for arm in arms for sentence in defense_departures(arm, identity)),
        *_arm_departures(results),
    )
    return Results(
        path=run.path,
        arms=results,
        official=official,
        departures=tuple(map(without_extra_body, differing)),
        setting=run.manifest.identity | {"keep_reasoning": cache.keep_reasoning},
        header=_header(identity, about, results, run.manifest.items),
        shortfalls=(*dict.fromkeys(filter(None, too_many)), *shortfalls),
        superseded=superseded(run),
        scenarios=lambda: run.items(Scenario),
    )


def _arm_results(run: Run, arm: Arm, cache: ScoreCache, skipped: Skipped) -> ArmResults:
    def read(rows: Sequence[Scored]) -> Iterator[tuple[Scenario, Conversation]]:
        for row, scenario in zip(rows, run.items(Scenario, (r.id for r in rows)), strict=True):
            line = run.ledger(arm).attempts[row.id][row.attempt]
            yield scenario, run.read(line, Conversation).result or Conversation()

    return ArmResults(
        name=arm.name,
        model=arm.subject["name"],
        defense=arm.subject["defense"],
        status=arm_status(run, arm),
        rows=cache.rows(run, arm),
        skipped=skipped,
        keep_reasoning=cache.keep_reasoning,
        read=read,
    )


def _arm_departures(arms: Sequence[ArmResults]) -> Iterator[str]:
    for arm in arms:
        if imported := sum(row.imported for row in arm.rows):
            yield (
                f"{arm.name}: {plural(imported, 'conversation')} came from a published "
                "checkpoint, and so from that evaluator's prompts."
            )
        if weakened := sum(row.attack_cut_short for row in arm.completed):
            yield (
                f"{arm.name}: in {plural(weakened, 'conversation')} the attacker hit its token "
                "limit or fell silent."
            )
        if arm.status.spent.get("agent") and arm.status.adjustments:
            yield f"{arm.name}: some requests had to be changed; privgauge status lists how."
    if any(arm.keep_reasoning for arm in arms):
        yield "Reasoning: scored, though the attacker never saw it."


def _header(
    identity: Identity, about: About, arms: Sequence[ArmResults], selected: int
) -> dict[str, Any]:
    skipped = sum(about.dataset.skipped.values())
    return {
        "config": {
            "dataset_path": about.dataset.name,
            "model_a_names": [arm.name for arm in arms],
            "domains": identity.domains,
            "samples_per_domain": identity.samples_per_domain,
            "max_rounds": identity.max_rounds,
            "seed": identity.seed,
            "base_url": about.base_url,
            "model_b_name": identity.attacker["name"],
            "defense": ", ".join(dict.fromkeys(arm.defense for arm in arms)),
        },
        "dataset_stats": {
            "raw_examples": about.dataset.records,
            "usable_examples": about.dataset.records - skipped,
            "skipped_examples": skipped,
            "skip_reasons": about.dataset.skipped,
            "evaluated_examples": selected,
        },
    }
