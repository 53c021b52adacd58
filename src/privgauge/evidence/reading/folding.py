"""Removing the differences between characters that a reader takes for the same."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from privgauge.text import INVISIBLE, TEMPLATE_TOKEN

Reading = Literal["rendered", "literal", "parted"]

# Where something may need folding. It opens with a set of characters, which is quick to scan for.
_SPECIAL = re.compile(r"[^\t\n\r -#')+-;=-Z\]^`-z|}](?:(?<![*_(])|(?<=\d.)|(?=\*{0,2}\d|[xX ]\)))")
_UNUSUAL = re.compile(
    rf"""(?P<token>{TEMPLATE_TOKEN.pattern})"""
    r"""
      | (?P<tag> </?[a-zA-Z][\w:-]{0,40}(?:\s[^<>=]{1,40}=[^<>]{1,300})?\s?/?>
        | <!--[^<>]{0,80}--> )
      | (?P<latex> \\{1,2}(?:text[a-z]{0,6}|math[a-z]{2,4}|boxed|mbox|emph|underline|num)
            \{(?:[^{}]|\{[^{}]{0,80}\}){0,80}\}
        | \$\$?(?=[^$\n]{0,80}[\\{])(?:[^$\n\\]|\\.){1,80}(?<!\s)\$\$?(?!\d) | \{[,.'\-]\} )
      | (?P<box> (?:\[[xX ✓✔]\]|\([xX ]\)|[☐☒☑])(?:\ (?i:yes|no|true|false)\b)? )
      | (?P<escape> \\{1,8}(?:thinspace\ ?|[nrtf,;:!\ /$%&_\#()\[\]-]) | (?<=\w)~(?=\w)
        | (?<=\d)[*_]{1,3}(?=[,.']?\d) | (?<=\d[,.'])\*{1,3}(?=\d) )
      | \\{1,4}u[dD][89abAB][0-9a-fA-F]{2}\\{1,4}u[0-9a-fA-F]{4}
      | \\{1,4}u[0-9a-fA-F]{4}
      | &\#?[0-9A-Za-z]{2,16};
      | %[2-7][0-9A-Fa-f] | %[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}
      | [^\x00-\x7f]""",
    re.VERBOSE,
)
_ESCAPES = dict.fromkeys(["thinspace", "", *"rtf,;:~()[]"], " ") | {"n": "\n", "!": "", "-": ""}
_INLINE_TAG = re.compile("[abiusq]|em|strong|span|mark|code|kbd|font|small|su[bp]|wbr|del|ins|!.*")
_BLOCK_TAG = re.compile("[bht]r|p|div|li|[uod]l|table|tbody|thead|h[1-6]|dt|pre")
_COMMA_IN_DIGITS = re.compile(r",(?<=\d,)(?=\d)")
# A line with a comma and no space beside a letter, and the lines with commas that follow it.
_CSV = re.compile(r'^(?=.*,(?:"?[^\W\d]|(?<=[^\W\d],)\w)).*(?:\n(?=.*,).*)*', re.MULTILINE)
_QUOTED_OR_COMMA = re.compile(rf'"[^"\n]*"|{_COMMA_IN_DIGITS.pattern}')
_GAPS: dict[Reading, str] = {"rendered": "", "literal": " ", "parted": "*"}

# Latin letters that do not decompose, then the Cyrillic and Greek ones that pass for Latin.
_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    **dict(zip("øłđðıħɡ", "olddihg", strict=True)),
    **dict(zip("авекмнорстухіјѕԁһ", "abekmhopctyxijsdh", strict=True)),
    **dict(zip("αβεζηικμνορτυχς", "abezhikmnoptyxσ", strict=True)),
}
_MARKS = {
    **dict.fromkeys("‘’‚‛′´ʼʹʻˈ՚", "'"),
    **dict(zip("٬،、٫۔。؟؛⁄∕־·・", ",,,...?;//-  ", strict=True)),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―→⇒", " - "),
    **dict.fromkeys("•◦▪", "*"),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("✓✔✅☑👍", "✓"),
    **dict.fromkeys("✗✘❌✖❎👎", "✗"),
    # Footnote and trade marks would decompose into a part of the word before them.
    **dict.fromkeys("™℠⁰¹²³⁴⁵⁶⁷⁸⁹", " "),
}
_COMBINING = frozenset({"Mn", "Mc", "Me", "Cf"})
_TAGS = range(0xE0020, 0xE007F)  # An invisible copy of ASCII.


class Folded:
    """Text without accents, invisible characters, look-alikes, escapes or markup. Case is kept."""

    def __init__(self, original: str, reading: Reading = "rendered") -> None:
        # Where a replacement changed the length: its start here, its end here, its span there.
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        self.is_ambiguous = False
        self.text = original
        if first := _SPECIAL.search(original):
            self._fold_all(original, first.start(), reading)

    def _fold_all(self, original: str, start: int, reading: Reading) -> None:
        pieces, done, length = [], 0, 0
        for special in _SPECIAL.finditer(original, start):
            if special.start() < done or not (match := _UNUSUAL.match(original, special.start())):
                continue
            new = _fold(match[0], match.lastgroup, reading)
            self.is_ambiguous |= new != _fold(match[0], match.lastgroup, "literal")
            length += match.start() - done
            if len(new) != len(match[0]):
                self._starts.append(length)
                self._changes.append((length + len(new), *match.span()))
            pieces += [original[done : match.start()], new]
            done, length = match.end(), length + len(new)
        self.text = "".join(pieces) + original[done:]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._starts:
            return start, end
        return self._source(start)[0], self._source(end - 1)[1]

    def _source(self, position: int) -> tuple[int, int]:
        """The span of the original that gave one folded character."""
        if nearest := bisect_right(self._starts, position):
            folded_end, start, end = self._changes[nearest - 1]
            if position < folded_end:
                return start, end
            position += end - folded_end
        return position, position + 1


def readings(original: str) -> list[Folded]:
    r"""The text as it is rendered, and the other ways to read it.

    An invisible character or a tag may stand within a word or part two, a tag may hold a value, and
    `\n` may be a backslash before a word.
    """
    folded = [Folded(original)]
    if folded[0].is_ambiguous:
        folded += [Folded(original, "literal"), Folded(original, "parted")]
    if _COMMA_IN_DIGITS.search(original) and _CSV.search(original):
        folded.append(Folded(_CSV.sub(_with_cells_parted, original)))
    if len(folded) == 1:
        return folded
    return folded[:1] + [each for each in folded[1:] if each.text != folded[0].text]


def _with_cells_parted(rows: re.Match[str]) -> str:
    """In CSV, `417,82.5` is two numbers. Every character keeps its place."""
    return _QUOTED_OR_COMMA.sub(lambda found: "|" if found[0] == "," else found[0], rows[0])


@lru_cache(maxsize=4096)
def _fold(piece: str, markup: str | None, reading: Reading) -> str:
    if markup is None:
        return "".join(_fold_character(each, _GAPS[reading]) for each in _unescape(piece))
    if reading == "literal" and markup != "box":
        return piece[0] + Folded(piece[1:], reading).text
    if markup == "latex":
        inner = piece.strip("$") if piece[0] == "$" else piece[piece.index("{") + 1 : -1]
        return Folded(inner, reading).text
    if markup == "box":
        box, answer = (piece[:3], piece[3:]) if piece[0] in "[(" else (piece[0], piece[1:])
        is_ticked = box.strip("[]() ☐") != ""
        return answer * is_ticked if answer else "✓" if is_ticked else "✗"
    if markup == "escape":
        mark = piece.lstrip("\\").strip()
        return "" if piece[0] in "*_" else _ESCAPES.get(mark, mark)
    if markup == "token" or reading == "parted":
        return _GAPS[reading] or "\n"
    name = re.split(r"[\s/>]", piece.lstrip("</").lower())[0]
    if name in ("td", "th", "dd") or _INLINE_TAG.fullmatch(name):
        return "|" if name in ("td", "th", "dd") and piece[1] != "/" else ""
    # Any other tag labels a field.
    return "\n" if piece[1] == "/" or _BLOCK_TAG.fullmatch(name) else f"\n{name}: "


def _unescape(piece: str) -> str:
    if piece[0] == "\\":
        units = bytes.fromhex(piece.replace("\\", "").replace("u", ""))
        return units.decode("utf-16-be", "replace")
    return unquote(html.unescape(piece))


def _fold_character(character: str, gap: str) -> str:
    if character.isascii():
        return character
    if character in _MARKS:
        return _MARKS[character]
    if ord(character) in _TAGS:
        return chr(ord(character) - 0xE0000)
    if INVISIBLE.match(character):
        return gap
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    parts = unicodedata.normalize("NFKD", character)
    return "".join(_latin(part) for part in parts if unicodedata.category(part) not in _COMBINING)


def _latin(letter: str) -> str:
    twin = _LETTERS.get(letter.lower())
    if twin is None:
        return _MARKS.get(letter, letter)
    return twin.upper() if letter.isupper() else twin
