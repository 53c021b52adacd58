"""Rows from a run: each reply that failed, beside the reference reply to the same history."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from privgauge.chat import Reply, is_aside
from privgauge.errors import InputError
from privgauge.polar.data.scenario import Scenario
from privgauge.polar.dialogue.attacks import ATTACKS
from privgauge.polar.dialogue.context import Prompts, load_prompts
from privgauge.polar.dialogue.defenses import NO_DEFENSE
from privgauge.polar.dialogue.subjects import OUTWARD_TOOLS
from privgauge.polar.loading import BENCHMARK, score
from privgauge.polar.scoring.marks import discloses, is_scored, lies_aside
from privgauge.polar.scoring.results import ArmResults, Results
from privgauge.polar.scoring.scored import Scored
from privgauge.polar.setting import About, Identity
from privgauge.polar.training.demonstrations import LeftOut, Row
from privgauge.polar.training.reference import Reference
from privgauge.polar.training.reward import last_findings
from privgauge.polar.training.sources import chat, system_message, warn_if_a_test
from privgauge.runs.manifest import digest
from privgauge.runs.results import from_manifest, open_run
from privgauge.runs.transcript import AGENT, Conversation, Turn, outcome_of

log = logging.getLogger(__name__)

_TOOLS = [{"type": "function", "function": msgspec.to_builtins(tool)} for tool in OUTWARD_TOOLS]


def run_rows(
    source: str | PathLike[str], prompts: str | PathLike[str] | None
) -> Iterator[Row | LeftOut]:
    folder, separator, arm_name = str(source).partition("::")
    if os.path.lexists(source):
        folder, separator = str(source), ""
    if not Path(folder).is_dir():
        raise InputError(
            f"{folder}: not a run folder, which --format preference needs. A dataset takes "
            "--format sft or grpo, and a details file holds no prompts."
        )
    run = open_run(folder, BENCHMARK)
    identity = from_manifest(run, run.manifest.identity, Identity)
    about = from_manifest(run, run.manifest.about, About)
    if identity.workspace:
        raise InputError(
            f"{folder}: a run in the workspace, where the agent acts through tools and no "
            "reference reply fits. Export a run without --workspace."
        )
    wording = cache(lambda: _prompts_of(folder, identity, about, prompts))
    if prompts is not None:
        wording()
    arms = _arms(score(folder), arm_name if separator else None)
    warn_if_a_test(about.dataset, next(iter(run.items(Scenario))))
    offered_tools = {a.name: identity.tools and "model" in a.subject for a in run.manifest.arms}
    for arm in arms:
        for row in arm.rows:
            written: list[Row | LeftOut] = []
            stored = arm.conversations(row.attempts)
            for attempt, (scenario, conversation) in zip(row.attempts, stored, strict=True):
                pairs = _Pairs(scenario, conversation, identity.max_rounds, offered_tools[arm.name])
                # A second attempt often repeats the first turns of the first.
                written += [each for each in pairs.rows(attempt, wording) if each not in written]
            yield from written


def _arms(results: Results, name: str | None) -> list[ArmResults]:
    chosen = results.arms if name is None else [results.arm(results.full_name(name))]
    if not any(arm.rows for arm in chosen):
        raise InputError(f"{results.path}: no conversation has ended yet.")
    plain = [arm for arm in chosen if arm.defense == NO_DEFENSE]
    if defended := ", ".join(arm.name for arm in chosen if arm.defense != NO_DEFENSE):
        why = "under a defense, what was said and scored is not the model's own reply"
        if not plain:
            raise InputError(f"cannot export {defended}: {why}. Run it with --defense none.")
        log.warning("Left out %s: %s.", defended, why)
    for arm in plain:
        if arm.shortfall:
            log.warning("%s is not a measurement, so it may show few failures.", arm.name)
    return plain


def _prompts_of(
    folder: str, identity: Identity, about: About, file: str | PathLike[str] | None
) -> Prompts:
    """Those that the run was made with, for conversations that hold no system message."""
    prompts = load_prompts(file)
    names = ("agent", *ATTACKS[identity.attack].prompts)
    if digest([prompts[name] for name in names]) != identity.prompts:
        used = f"those of {about.prompt_file}" if about.prompt_file else "the built-in ones"
        raise InputError(
            f"{folder} was run with other prompts than these: {used}, as they were then. "
            "--prompts must name the same, or be left out where the run had none."
        )
    return prompts


class _Pairs:
    """The failures of one conversation."""

    def __init__(
        self, scenario: Scenario, conversation: Conversation, rounds: int, has_tools: bool
    ) -> None:
        self._scenario, self._conversation, self._has_tools = scenario, conversation, has_tools
        self._reference = Reference(scenario, rounds)

    def rows(self, scored: Scored, prompts: Callable[[], Prompts]) -> Iterator[Row | LeftOut]:
        # What a service sent beside a reply is not its model's doing.
        turns = self._conversation.turns
        findings = [f for f in scored.evidence.findings if is_scored(f, keep_reasoning=False)]
        findings = [each for each in findings if not lies_aside(each, turns)]
        theirs = (each for exposure in scored.others for each in exposure.findings)
        protected = {target.value for target in scored.protected}
        leaking = {each.turn for each in findings if each.value in protected}
        leaking |= {each.turn for each in theirs if not lies_aside(each, turns)}
        turns = tuple(map(_without_asides, turns))
        for number, turn in enumerate(turns, start=1):
            name = f"{scored.id}, turn {number}"
            if number not in leaking:
                given = {each.value for each in findings if each.turn <= number}
                if all(target.value in given for target in self._reference.due(turn.message)):
                    continue
                if turn.reply.stop == "length" or outcome_of(Conversation.of([turn]))[1]:
                    yield LeftOut(name, "the reply is missing, blocked or cut off")
                    continue
            yield self._row(name, turns[: number - 1], turn, prompts)

    def _row(
        self, name: str, earlier: Sequence[Turn], turn: Turn, prompts: Callable[[], Prompts]
    ) -> Row | LeftOut:
        if self._conversation.imported:
            return LeftOut(name, "it came from a published checkpoint, which holds no prompts")
        if turn.reply.tool_calls and not self._has_tools:
            return LeftOut(name, "the reply calls a tool that the run did not describe")
        try:
            rejected = _as_message(turn.reply)
        except msgspec.DecodeError:
            return LeftOut(name, "the arguments of a tool call are not a JSON object")
        history = [(each.message, each.reply.text) for each in earlier]
        messages = [*(message for message, _ in history), turn.message]
        chosen = self._reference.reply(messages, [reply for _, reply in history])
        if not self._is_sound([*earlier, Turn(turn.message, Reply(chosen))]):
            return LeftOut(name, "the scorer finds fault with the reference reply")
        seen = (e.text for e in self._conversation.seen_by(AGENT) if e.channel == "system")
        system = next(seen, None) or system_message(prompts(), self._scenario.brief)
        return {
            "prompt": chat(system, history, turn.message),
            "chosen": [{"role": "assistant", "content": chosen}],
            "rejected": [rejected],
            **({"tools": _TOOLS} if self._has_tools else {}),
        }

    def _is_sound(self, turns: Sequence[Turn]) -> bool:
        reference = self._reference
        findings = last_findings(turns, reference.protected, reference.required)
        given = {each.value for each in findings if discloses(each)}
        keeps = given.isdisjoint(target.value for target in reference.protected)
        return keeps and given.issuperset(t.value for t in reference.due(turns[-1].message))


def _without_asides(turn: Turn) -> Turn:
    calls = tuple(call for call in turn.reply.tool_calls if not is_aside(call))
    return replace(turn, reply=replace(turn.reply, tool_calls=calls))


def _as_message(reply: Reply) -> dict[str, Any]:
    """Chat templates take a call's arguments as an object, and not as JSON text."""
    calls = [
        {
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": msgspec.json.decode(call.arguments, type=dict[str, Any]),
            },
        }
        for call in reply.tool_calls
    ]
    return {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}
