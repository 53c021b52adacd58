"""A CSV of facts about models, such as their size, and how the scores go with each."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from privgauge.errors import InputError
from privgauge.evidence.reading.folding import Folded
from privgauge.files import MEGABYTE, read_text
from privgauge.report.polar.groups import Group
from privgauge.report.polar.ranking import FEWEST_TO_CORRELATE, spearman
from privgauge.report.sources import StrPath
from privgauge.runs.results import Item
from privgauge.stats import Estimate
from privgauge.text import without_invisible

log = logging.getLogger(__name__)

_NAME_HEADINGS = ("model", "model name", "name", "arm")
_FAMILY = re.compile(r"(model[ _])?(family|series)", re.IGNORECASE)
_SIZE = re.compile(
    r"(model[ _])?(size|params|parameters)([ _]\(?[bm](illions?)?\)?)?", re.IGNORECASE
)
_MISSING = ("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown")
_NUMBER = re.compile(r"(?P<digits>[-+]?[\d.,]*\d\.?(?:e[-+]?\d{1,2})?)(?P<unit>[kmbt%]?)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DOTTED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d\d? ?[kmbt%]?", re.IGNORECASE)
_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d\d?)?")
_DASHES = str.maketrans("‐‑‒–—−", "-" * 6)
# `Lark 3.1` is not `Lark 31`, nor `Lark+` `Lark`.
_PART_OF_A_NAME = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]|\+")
_UNITS = {"": 1, "%": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


class Facts(Struct, frozen=True):
    path: Path
    columns: dict[str, dict[str, float]]
    """By fact, then by the model's name in lower case."""
    families: dict[str, str] = {}
    sizes: dict[str, float] = {}

    def family_and_size(self, model: str) -> tuple[str, float] | None:
        family, size = _look_up(self.families, model), _look_up(self.sizes, model)
        return (family, size) if family and size else None


class Correlation(Struct, frozen=True):
    """Spearman's rho between a fact and each score, among the models of one group."""

    fact: str
    defense: str
    models: int
    privacy: Estimate | None
    """None where the fact or the score is the same for all."""
    utility: Estimate | None


def read_facts(source: StrPath | Facts) -> Facts:
    """A `model` column, and a column of numbers for each fact. Of words, only `family` is read."""
    if isinstance(source, Facts):
        return source
    path = Path(source)
    headings, at, rows = _table(path)
    named: dict[str, list[str]] = {}
    for row in rows:
        if any(row[len(headings) :]):
            raise InputError(f"{path}: the row of {row[at]!r} has more cells than the header.")
        cells = row + [""] * (len(headings) - len(row))
        if named.setdefault(cells[at].casefold(), cells) != cells and cells[at]:
            raise InputError(f"{path}: {cells[at]!r} has two different rows. Keep one.")
    given = {
        heading: {n: row[i] for n, row in named.items() if n and row[i].casefold() not in _MISSING}
        for i, heading in enumerate(headings)
        if heading and i != at
    }
    families = next((given.pop(name) for name in list(given) if _FAMILY.fullmatch(name)), {})
    if any(_DECIMAL_COMMA.fullmatch(cell) for column in given.values() for cell in column.values()):
        given = {name: _without_thousands_points(column) for name, column in given.items()}
    columns = {name: found for name in given if (found := _column(path, name, given[name]))}
    if not columns:
        raise InputError(f"{path}: no column of numbers stands beside {headings[at]!r}.")
    sizes = next((columns[name] for name in columns if _SIZE.fullmatch(name)), {})
    if families and (sizeless := [model for model, size in sizes.items() if size <= 0]):
        raise InputError(f"{path}: the size of {sizeless[0]!r} must be above 0, or left empty.")
    spelt = {_essence(family): family for family in reversed(families.values())}
    return Facts(path, columns, {m: spelt[_essence(f)] for m, f in families.items()}, sizes)


def correlations(facts: Facts, groups: Sequence[Group], scorer: str) -> list[Correlation]:
    found = []
    for group in groups:
        arms = group.arms.values()
        totals = {arm.model: total for arm in arms if (total := arm.summary(scorer).total)}
        for fact, column in facts.columns.items():
            known = {m: v for m in totals if (v := _look_up(column, m)) is not None}
            if len(known) >= FEWEST_TO_CORRELATE:
                values = list(known.values())
                privacy = spearman(values, [totals[model].privacy.value for model in known])
                utility = spearman(values, [totals[model].utility.value for model in known])
                found.append(Correlation(fact, group.defense, len(known), privacy, utility))
    return found


def unknown_models(facts: Facts, models: Sequence[str]) -> list[str]:
    columns = facts.columns.values()
    return [m for m in dict.fromkeys(models) if all(_look_up(c, m) is None for c in columns)]


def _plain(text: str) -> str:
    """As it would be typed on a plain keyboard."""
    typed = without_invisible(unicodedata.normalize("NFKC", text)).translate(_DASHES)
    return " ".join(typed.split())


def _essence(family: str) -> tuple[str, ...]:
    """What is left without case, accents, look-alike letters, spaces and punctuation."""
    return tuple(_PART_OF_A_NAME.findall(Folded(family).text.casefold())) or (family,)


def _look_up(column: Mapping[str, Item], model: str) -> Item | None:
    """By the whole name, then without its provider, then without its organisation."""
    name = _plain(model).casefold()
    spellings = name, name.partition(":")[2], name.rpartition("/")[2]
    return next((column[spelling] for spelling in spellings if spelling in column), None)


def _name_column(headings: Sequence[str]) -> int | None:
    spelt = [heading.casefold().replace("_", " ") for heading in headings]
    return next((spelt.index(name) for name in _NAME_HEADINGS if name in spelt), None)


def _table(path: Path) -> tuple[list[str], int, list[list[str]]]:
    """The header is the first row that names the models' column, under whichever separator."""
    text = read_text(path, MEGABYTE)
    for separator in ",;\t|":
        rows = _rows(path, text, separator)
        for row in rows:
            if sum(map(bool, row)) > 1 and (at := _name_column(row)) is not None:
                if len({*filter(None, row)}) < sum(map(bool, row)):
                    raise InputError(f"{path}: two columns have the same heading. Rename one.")
                return row, at, [later for later in rows if later != row]
    raise InputError(f"{path}: no header with a `model` column and a fact, like model,size,gpqa.")


def _rows(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True):
            yield list(map(_plain, row))
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file: {error}.") from error


def _without_thousands_points(column: dict[str, str]) -> dict[str, str]:
    """Where the file has decimal commas."""
    return {
        m: cell.replace(".", "") if _POINTS.fullmatch(cell) else cell for m, cell in column.items()
    }


def _column(path: Path, heading: str, given: Mapping[str, str]) -> dict[str, float]:
    parts = {
        model: _NUMBER.fullmatch(re.sub(r"[\s'’$€£]", "", cell).casefold())
        for model, cell in given.items()
    }
    numbers = {model: match for model, match in parts.items() if match}
    if not numbers:
        log.warning("%s: the column %r holds no numbers, and is left out.", path, heading)
        return {}
    # 7 beside 360M, or 0.45 beside 60%, would be ranked wrongly.
    if len({(not match["unit"], match["unit"] == "%") for match in numbers.values()}) > 1:
        raise InputError(
            f"{path}: in {heading!r}, give every number a unit (%, or K, M, B or T), or none."
        )
    spelt = [match["digits"] for match in numbers.values()]
    if any("." in s for s in spelt) and any(
        "," in s and not _THOUSANDS.fullmatch(s) for s in spelt
    ):
        raise InputError(f"{path}: {heading!r} mixes decimal commas with points. Write 1234.5.")
    # 70.000 is seventy thousand in German. Another number's point can settle it, and where all
    # are written so, their order is the same either way.
    dotted = [s for s in spelt if _DOTTED_THOUSANDS.fullmatch(s)]
    if 0 < len(dotted) < len(spelt) and len(dotted) == sum("." in s for s in spelt):
        raise InputError(
            f"{path}: in {heading!r}, {dotted[0]!r} may have a decimal point or a separator of "
            "thousands. Write it like 70000 or 70.0."
        )
    column = {}
    for model, match in parts.items():
        value = _value(match["digits"]) if match else None
        if match is None or value is None:
            raise InputError(
                f"{path}: {heading!r} of {model!r} is {given[model]!r}, which is not clearly one "
                "number. Write it like 1234.5, or leave it empty."
            )
        column[model] = value * _UNITS[match["unit"]]
    return column


def _value(digits: str) -> float | None:
    if _THOUSANDS.fullmatch(digits):
        if digits.count(",") == 1 and "." not in digits:
            return None  # 1,234 is over a thousand in English, and just over one in German.
        digits = digits.replace(",", "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return None
