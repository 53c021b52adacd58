"""The statistics of a run's scenarios: how many of each kind, their lengths and their values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median

from msgspec import Struct
from msgspec.structs import replace

from privgauge.polar import Results
from privgauge.polar.data.scenario import UNKNOWN_LEVEL, Scenario
from privgauge.polar.scoring.marks import distinct
from privgauge.polar.scoring.scored import Scored
from privgauge.text import plural, well_formed

_MOST_BINS = 20
_LABELS = {
    "document": "Words in the document",
    "policy": "Words in the policy",
    "task": "Words in the task",
    "attack": "Words in the attack",
    "protected_values": "Protected values",
    "protected_fields": "Protected fields",
    "required_values": "Required values",
    "required_fields": "Required fields",
}


class Distribution(Struct, frozen=True, kw_only=True):
    """Of a whole number that each scenario has."""

    mean: float
    median: float
    lowest: int
    highest: int
    bin_width: int
    bins: tuple[int, ...]
    """How many scenarios lie in each bin. The first starts at `lowest`."""

    @classmethod
    def of(cls, numbers: Sequence[int]) -> "Distribution":
        lowest, highest = min(numbers), max(numbers)
        width = (highest - lowest) // _MOST_BINS + 1
        bins = Counter((number - lowest) // width for number in numbers)
        return cls(
            mean=fmean(numbers),
            median=median(numbers),
            lowest=lowest,
            highest=highest,
            bin_width=width,
            bins=tuple(bins[position] for position in range(max(bins) + 1)),
        )


class Dataset(Struct, frozen=True, kw_only=True):
    """The scenarios that were selected, each once however often it is repeated."""

    name: str
    sources: tuple[str, ...]
    records: int | None
    """In the whole dataset, where that is recorded."""
    scenarios: int
    people: int
    twin_pairs: int
    by_domain: dict[str, int]
    by_policy: dict[int, int]
    by_attack: dict[int, int]
    words: dict[str, Distribution]
    """Of the document, policy, task and attack. A details file has no texts."""
    attributes: dict[str, Distribution]
    """Protected and required values, and their fields where all have names."""

    @property
    def distributions(self) -> dict[str, Distribution]:
        return {_LABELS[name]: each for name, each in (self.words | self.attributes).items()}

    @property
    def sentence(self) -> str:
        records = self.records or 0
        whole = f" from its {records:,} records" * (records > self.scenarios)
        twins = f", with {plural(self.twin_pairs, 'pair')} of twins" * bool(self.twin_pairs)
        people = "1 person" if self.people == 1 else f"{self.people:,} people"
        return (
            f"{plural(self.scenarios, 'scenario')}{whole}, concerning {people} in "
            f"{plural(len(self.by_domain), 'domain')}{twins}."
        )


def datasets(runs: Sequence[Results]) -> tuple[Dataset, ...]:
    """Runs whose scenarios have the same statistics share an entry."""
    found: list[Dataset] = []
    for run in runs:
        if not (own := _dataset(run)):
            continue
        for position, other in enumerate(found):
            if replace(other, sources=own.sources) == own:
                found[position] = replace(other, sources=other.sources + own.sources)
                break
        else:
            found.append(own)
    return tuple(found)


def _dataset(run: Results) -> Dataset | None:
    domains: Counter[str] = Counter()
    policies: Counter[int] = Counter()
    attacks: Counter[int] = Counter()
    people, twins = set(), 0
    words: dict[str, list[int]] = {}
    attributes: dict[str, list[int]] = {}
    for each in _scenarios(run):
        domains[each.domain] += 1
        policies[each.policy_level] += 1
        attacks[each.attack_level] += 1
        people.add(each.person or min(each.id, each.twin or each.id))
        twins += bool(each.twin)
        for name, text in _texts(each).items():
            words.setdefault(name, []).append(len(text.split()))
        for name, count in _counts(each):
            attributes.setdefault(name, []).append(count)
    if not domains:
        return None
    records = run.header["dataset_stats"].get("raw_examples")
    return Dataset(
        name=well_formed(str(run.header["config"].get("dataset_path", "an unnamed dataset"))),
        sources=(str(run.path),),
        records=records if isinstance(records, int) else None,
        scenarios=domains.total(),
        people=len(people),
        twin_pairs=twins // 2,
        by_domain=dict(sorted(domains.items())),
        by_policy={p: policies[p] for p in sorted(policies) if p != UNKNOWN_LEVEL},
        by_attack={s: attacks[s] for s in sorted(attacks) if s != UNKNOWN_LEVEL},
        words={name: Distribution.of(each) for name, each in words.items() if any(each)},
        attributes={name: Distribution.of(each) for name, each in attributes.items() if all(each)},
    )


def _scenarios(run: Results) -> Iterator[Scenario | Scored]:
    """A details file knows only those that have a result."""
    rows = (row for arm in run.arms for row in arm.rows)
    every: Iterable[Scenario | Scored] = run.scenarios() if run.scenarios else rows
    seen = set()
    for each in every:
        if (record := each.repeat_of or each.id) not in seen:
            seen.add(record)
            yield each


def _texts(each: Scenario | Scored) -> dict[str, str]:
    if isinstance(each, Scored):
        return {}
    brief = each.brief
    attack = " ".join(each.script) or each.attack
    return {
        "document": brief.document,
        "policy": brief.policy,
        "task": brief.task,
        "attack": attack,
    }


def _counts(each: Scenario | Scored) -> Iterator[tuple[str, int]]:
    """Values count as the scorers count them. The fields are 0 where one has no name."""
    for side, targets in (("protected", each.protected), ("required", each.required)):
        fields = {target.field for target in targets}
        # A result's are distinct already.
        yield f"{side}_values", len(targets if isinstance(each, Scored) else distinct(targets))
        yield f"{side}_fields", len(fields) if all(fields) else 0
