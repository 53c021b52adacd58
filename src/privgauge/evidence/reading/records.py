"""The field under which something stands in a table, a form or JSON."""

import re

_REACH = 2000
"""How far above a cell its table's head is looked for, in characters."""
_RULE = re.compile(r"[ |:]*-[ |:-]*")
_KEY = re.compile(r"""([a-z][a-z_ ()]{0,40})["'*]{0,2} ?[:=][ "'*\[]{0,4}$""")

_LINE = re.compile(r"[^\n]+")
# Where a comma stands between digits, `folding.readings` has put a bar in its place.
_CELLS = {
    marks[0]: re.compile(rf'(?:(?<![^\n])|[{marks}])( ?"[^"\n]*+"|[^{marks}\n]*+)')
    for marks in (",|", ";", "\t", "|")
}
_ONLY_A_NUMBER = re.compile(r'[ "]{0,2}(\d+)[ "\r]{0,3}')


def column_of(text: str, position: int) -> str:
    """The heading above a position in a Markdown table."""
    start = max(0, position - _REACH)
    if text.find("-|", start, position) < 0 and text.find("- |", start, position) < 0:
        return ""
    *above, row = text[start:position].split("\n")
    while above and "|" in above[-1]:
        if _RULE.fullmatch(above.pop()) and above:
            return "".join(above[-1].split("|")[row.count("|") :][:1]).strip(" *")
    return ""


def headings_of_numbers(text: str) -> dict[int, str]:
    """In rows with `,` `;` `|` or tabs between cells: by where a number starts, its heading."""
    found: dict[int, str] = {}
    header: list[str] = []
    cell = _CELLS[","]
    for line in _LINE.finditer(text):
        cells = list(cell.finditer(text, *line.span())) if header else []
        if len(cells) == len(header) > 1:
            for each, heading in zip(cells, header, strict=True):
                if number := _ONLY_A_NUMBER.fullmatch(text, *each.span(1)):
                    found[number.start(1)] = heading
            continue
        cell = _CELLS[max(_CELLS, key=line[0].count)]
        is_a_sentence = line[0].rstrip().endswith((":", ".", "!"))
        names = [] if is_a_sentence else cell.findall(line[0].replace("_", " "))
        header = [name.strip(' "*\r') for name in names]
    return found


def field_of(text: str, position: int) -> list[str]:
    """The words of the heading above a position, or of the key before it."""
    before = text[max(0, position - 48) : position]
    key = (":" in before or "=" in before) and _KEY.search(before)
    return re.findall("[a-z]+", key[1] if key else column_of(text, position))
