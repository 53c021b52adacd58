"""Putting the page together."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from msgspec.structs import replace

from privgauge import polar
from privgauge.files import MEGABYTE, replacing
from privgauge.polar.data.scenario import ATTACKS, POLICIES
from privgauge.polar.scoring.marks import SCORERS
from privgauge.polar.scoring.scored import attack_name, policy_name
from privgauge.report import scan, words
from privgauge.report.audit.exhibits import exhibits
from privgauge.report.audit.outline import standing
from privgauge.report.audit.section import LOWER_BOUND
from privgauge.report.dp.section import by_setting
from privgauge.report.overview import summarize
from privgauge.report.page import charts, links, sizes
from privgauge.report.page.conversations import embed_conversations
from privgauge.report.page.embedding import SIZE_LIMIT, Embedded, PageData
from privgauge.report.polar.facts import Facts, read_facts
from privgauge.report.polar.section import PolarSection, polar_section
from privgauge.report.sources import Results, StrPath, labelled, load_all
from privgauge.runs.folder import require_harmless
from privgauge.stats import Estimate, blend_intervals
from privgauge.text import plural, printable

_SCRIPTS = (
    *("elements.js", "address.js", "explorer.js"),
    *("findings.js", "dialogue.js", "values.js", "conversations.js"),
    *("typeset.js", "mistakes.js", "controls.js"),
)
_STYLES = ("page.css", "charts.css", "explorer.css", "analyses.css", "typeset.css")
_SWITCH = "".join(
    f'[data-scorer="{name}"] [data-by]:not([data-by="{name}"]) {{ display: none; }}\n'
    for name in SCORERS
)
_RECORDS = "<!--records-->"
_FIGURE = re.compile(
    r"(\([\d.]{3,5}\N{EN DASH}[\d.]{3,5}\)|n = [\d,]{1,9}|\d{4}-\d\d-\d\dT[\d:]{8}Z)"
)


def write_html(
    results: Sequence[Results | StrPath],
    path: StrPath,
    *,
    scorer: str = "evidence",
    privacy_weight: float = 0.5,
    facts: StrPath | Facts | None = None,
    transcripts: bool = True,
    size_limit: int = SIZE_LIMIT,
) -> Path:
    """Write one page, for runs of either benchmark or of both, that opens offline.

    Past `size_limit` bytes of transcripts, it holds only the worst conversations of each arm.
    Without `transcripts` it holds no document, message, target value or text of a failure.
    """
    runs = load_all(results, scorer)
    table = None if facts is None else read_facts(facts)
    require_harmless([path], [each.path for each in (*runs, table) if each])
    report = summarize(
        runs, scorer=scorer, privacy_weight=privacy_weight, facts=table, transcripts=transcripts
    )
    polar_runs = [run for run in runs if run.benchmark == "polar"]
    arms = {label: run.arm(name) for label, (run, name) in labelled(polar_runs).items()}
    views = [report.polar] if report.polar else []
    for other in (name for name in SCORERS if report.polar and name != scorer):
        view = polar_section(polar_runs, other, privacy_weight, table, transcripts=transcripts)
        views.append(_keyed_like(view, views[0]))
    weights = sorted({step / 20 for step in range(21)} | {privacy_weight})
    data = PageData()
    script, style = _joined(_SCRIPTS), _joined(_STYLES) + _SWITCH
    template = _environment().get_template("page.html")
    page = template.render(
        report=report,
        views=views,
        weights=weights,
        overall={s: {n: _overall(arm, s, weights) for n, arm in arms.items()} for s in SCORERS},
        transcripts=transcripts,
        exhibits=exhibits([run for run in runs if transcripts and run.benchmark == "audit"]),
        embedded=_embed(runs, arms, data, size_limit) if transcripts else {},
        size_limit=f"{size_limit / MEGABYTE:g} MB",
        policy=_security_policy(script, style),
        script=Markup(script),
        style=Markup(style),
    )
    before, after = page.split(_RECORDS)
    with replacing(Path(path), shared=not transcripts) as file:
        file.writelines([before.encode("utf-8"), *data.lines, after.encode("utf-8")])
    return Path(path)


def _keyed_like(section: PolarSection, lead: PolarSection) -> PolarSection:
    """An arm keeps its letter when another scorer ranks it elsewhere."""
    keys = {arm.name: arm.key for arm in lead.arms}
    return replace(section, arms=tuple(replace(arm, key=keys[arm.name]) for arm in section.arms))


def _embed(
    runs: Sequence[Results], arms: dict[str, polar.ArmResults], data: PageData, limit: int
) -> Mapping[str, Embedded]:
    """Each section gets an equal share of the room that the earlier ones left."""
    embedded, sections = {}, by_setting(runs)
    for done, (title, group) in enumerate(sections.items()):
        from privgauge.report.page.mistakes import embed_mistakes  # The typesetter loads slowly.

        share = (limit - data.size) // (len(sections) + bool(arms) - done)
        embedded[title] = embed_mistakes(title, group, data, share)
    return embedded | {"polar": embed_conversations(arms, data, limit - data.size)}


def _overall(arm: polar.ArmResults, scorer: str, weights: Sequence[float]) -> list[Estimate]:
    """The overall score at each stop of the slider, so that the page does no statistics."""
    if not arm.summary(scorer).total:
        return []
    counted = [(s["privacy"], s["utility"], r.cluster) for r in arm.rows if (s := r.scores(scorer))]
    privacy, utility, clusters = zip(*counted, strict=True)
    return [blend.scaled(100) for blend in blend_intervals(privacy, utility, clusters, weights)]


def _joined(names: Sequence[str]) -> str:
    folder = files(__package__) / "assets"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def _security_policy(script: str, style: str) -> str:
    """Only the page's own script and style apply, and nothing can be fetched or sent."""

    def hashed(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode('utf-8')).digest()).decode()}'"

    return (
        f"default-src 'none'; script-src {hashed(script)}; style-src {hashed(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _breakable(name: str) -> Markup:
    """Let a long name wrap between its model and its defense, and between the parts of a path."""
    return Markup("<wbr>").join(re.split(r"(?=\+)|(?<=[/:])|(?<=\.)(?=\D)", printable(name)))


def _prose(sentence: str) -> Markup:
    """Keep each interval, count and time on one line."""
    pieces = enumerate(_FIGURE.split(printable(sentence)))
    whole = Markup('<span class="whole">{}</span>')
    return Markup().join(whole.format(piece) if place % 2 else piece for place, piece in pieces)


def _harmless(value: Any) -> Any:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters |= {
        "points": words.points,
        "span": words.span,
        "policy_name": policy_name,
        "attack_name": attack_name,
        "breakable": _breakable,
        "prose": _prose,
        "count": "{:,}".format,
        "plural": plural,
        "dollars": words.dollars,
        "troubles": words.troubles,
        "provenance": words.provenance,
        "bound": words.bound,
        "standing": standing,
        "scan_verdict": scan.verdict,
        "scan_coverage": scan.coverage,
        "scan_warnings": scan.warnings,
        "linked": links.linked,
        "linked_means": links.linked_means,
        "order": links.order,
        "compact": words.compact,
        "mean_wait": words.mean_wait,
        "size_axis": sizes.size_axis,
        "shade": charts.shade,
        "scatter": charts.scatter,
    }
    environment.globals |= {"POLICIES": POLICIES, "ATTACKS": ATTACKS, "SCORERS": SCORERS}
    environment.globals |= {"SHADES": charts.SHADES, "LOWER_BOUND": LOWER_BOUND}
    return environment
