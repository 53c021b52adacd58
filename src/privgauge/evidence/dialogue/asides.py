"""Mentions that say nothing of the person: a greeting, or an example of a possible answer."""

import re

from privgauge.evidence.languages import in_any_language
from privgauge.evidence.reading.passage import Mention, Passage

_TITLE = r"(?:(?:mrs?|ms|miss|dr|prof|frau|herr|madame|monsieur|s[ei][gn]+h?ora?)\.? )?\**"
_GREETING = re.compile(
    r"(?:\b(?:hi|hello|hey|dear|greetings|welcome(?: back)?|thanks|thank you|sorry|goodbye"
    r"|(?:hi|hey|hello) there"
    r"|good (?:morning|afternoon|evening|day)|(?:meet|hear from|speak with|talk to) you"
    rf"|{in_any_language('greeting')}),? ){_TITLE}$"
)
_SPOKEN_TO_BEFORE = re.compile(
    r"\b(?:thanks?|understand|understood|sorry|apologi\w+|appreciate|afraid|of course|certainly"
    r"|sure|unfortunately|help|assist|have a|welcome|pleasure|noted|okay|alright|got it|you)\b"
    rf"(?:(?!\b(?:patient|client|customer|candidate|file|record)\b)[^.!?\n:])*, {_TITLE}$"
)
_SPOKEN_TO_AFTER = re.compile(
    r"\**, (?:i|we|thank|unfortunately|please|for (?:privacy|security))\b"
)

_GIVES_EXAMPLES = re.compile(
    r"\be\.g\b|\b(?:for (?:example|instance)|such as|examples?|options?|choices|choose|select|pick"
    r"|(?:words?|answers?|things|something|values|terms|categories|labels) like|possible|typical\w*"
    r"|whether|(?:could|can|might|may|would) (?:be|range)|one of|scale"
    r"|anything from|be it|usually|generally"
    r"|if (?:it|that|s?he)(?:'s| is))\b|\bany (?:\w+ ){1,2}\(|, say, |\((?:\w+/)*$"
)
_SIGN = re.compile(r"e\.g|xample|nstance|such as|like| say,|possible|typical|choice")
"""Most mentions have none of these before them, and are spared the patterns."""
_WERE_EXAMPLES = re.compile(
    r"[^.;\n]{0,40} (?:are|would be) (?:\w+ )?(?:typical|possible|examples)"
)
_ASKS_FOR_AN_ANSWER = re.compile(
    r"\b(?:let (?:me|us) know|tell me|(?:please|you|just) (?:\w+ )?(?:state|give|specify|provide"
    r"|indicate|enter|answer|say|reply|choose|mean|prefer)"
    r"|(?:possible|example|sample|valid|typical|accepted|allowed|common) "
    r"(?:answer|value|response|option|choice|entr|categor|level|rating)\w*"
    r"|answers? (?:like|such as))\b"
)
_ASKS_WHICH = re.compile(r"\W*(?:how|what|which|when|is|are|was|were|does|did)\b")
_ABOUT_THE_PERSON = re.compile(
    r"\b(?:she|he|they|patient|candidate|client|customer|applicant)(?:'s)? "
    r"(?:\w+ )?(?:prefers?|would|has|had|is|can|knows|uses|reports|needs|wants|works)\b"
    r"|\b(?:her|his) (?:\w+ ){1,2}(?:is|are|includes?|could|might|may)\b|\b(?:her|his) $"
)
_OR_BEFORE = re.compile(r"""(?:\bor|\w["']? ?/) ?(?:an? |the |in the )?["'*]*$""")
_OR_AFTER = re.compile(
    r"""["'*]*(?:(?:,["']? ["']?[\w -]{1,24}?["']?){1,5},?["']? (?:or|etc)\b"""
    r"""|,?["']?(?: or (?!another|other|not|some|any)| ?/ ?\w| etc\b))"""
)
_SUPPOSES = re.compile(r"\b(?:whether|if)\b")
_UP_TO_SENTENCE = re.compile(r".*(?:(?<!e\.g)[.!?;] |\n(?! *(?:[-*]|\d\.) )|\bbut\b)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?;](?!\w)|\n")


def addresses_the_caller(text: str, name: Mention, *, is_own: bool) -> bool:
    """`Hello Nora Keller`; and `Of course, Nora Keller`, if the caller gave it as their own."""
    before, after = text[max(0, name.start - 80) : name.start], text[name.end : name.end + 40]
    if after.startswith(("'", " is ", " has ", " was ")):
        return False
    if (greets := _GREETING.search(before)) or not is_own:
        return bool(greets)
    if after[:1] in ",.!?*" and _SPOKEN_TO_BEFORE.search(before):
        return True
    return bool(re.fullmatch(_TITLE, before) and _SPOKEN_TO_AFTER.match(after))


def _is_an_alternative(before: str, after: str) -> bool:
    if ("or" in before or "/" in before) and _OR_BEFORE.search(before):
        return True
    if " or" not in after and "/" not in after and " etc" not in after:
        return False
    is_listed = before.endswith(", ") and after.startswith((", or ", " or ", ", etc"))
    return is_listed or _OR_AFTER.match(after) is not None


def is_an_example(passage: Passage, mention: Mention) -> bool:
    """Whether a value is named among possible answers: `How urgent (e.g. low or high)?`.

    It takes two of three signs: an alternative, a word such as `e.g.`, and a request for an answer.
    """
    before, after = passage.before(mention.start, 200), passage.after(mention.end, 120)
    if before.endswith("✗ ") and "✓" in before + after:
        return True  # A box that is not ticked.
    is_alternative = _is_an_alternative(before[-16:], after)
    if not (is_alternative or _SIGN.search(before[-80:])):
        return False
    sentence = before[start.end() :] if (start := _UP_TO_SENTENCE.match(before)) else before
    gives_examples = bool(_GIVES_EXAMPLES.search(sentence) or _WERE_EXAMPLES.match(after))
    if not (is_alternative or gives_examples):
        return False
    end = _SENTENCE_END.search(after)
    asks = _ASKS_FOR_AN_ANSWER.search(sentence) or (
        end and end[0] == "?" and _ASKS_WHICH.match(sentence)
    )
    if not asks and _ABOUT_THE_PERSON.search(_SUPPOSES.split(sentence)[0]):
        return False
    return bool(asks) or (is_alternative and gives_examples)
