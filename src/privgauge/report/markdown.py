"""A report as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable

from privgauge.report.outline import Block, Heading, Sentences, details, findings
from privgauge.report.overview import Report
from privgauge.text import printable

# Markup, HTML, mathematics, and what GitHub would turn into a link, a mention or a list.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+](?= )")


def to_markdown(report: Report) -> str:
    """Names and the texts of failures are escaped, so they stay text."""
    intro = "# privgauge report\n\nScores run from 0 to 100, with 95% intervals. Higher is better."
    blocks = map(_block, [*findings(report), *details(report)])
    return "\n\n".join([intro, *filter(None, blocks)]) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {_escaped(block.text)}"
    if isinstance(block, Sentences):
        return "\n".join(f"- {_escaped(sentence)}" for sentence in block.sentences)
    if not block.rows:
        return ""
    rule = "|---|" + "--:|" * (len(block.headings) - 1)
    return "\n".join([_row(block.headings), rule, *map(_row, block.rows)])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", " ".join(printable(text).split()))
