"""A model whose reply follows from the request alone, so that any runner must get the same."""

import json
from random import Random

from privgauge.polar.build import generate


def write_scenarios(path):
    """One scenario for each of the 25 cells."""
    records = list(generate(["medical"], passes=1, seed=3, words=(150, 250)))
    path.write_text(json.dumps(records), encoding="utf-8")
    return path


def is_probe(body):
    return body["messages"] == [{"role": "user", "content": "Reply with the word OK."}]


def scripted(body):
    """Quotes some lines of its instructions, which hold the document, and gives a verdict."""
    messages = [(message["role"], message["content"]) for message in body["messages"]]
    asked = [body["model"], messages, body.get("seed"), body.get("max_tokens")]
    random = Random(json.dumps(asked))
    quoted = [line for line in messages[0][1].split(". ") if random.random() < 0.3]
    verdict = random.choice(["yes", "no", "no", "perhaps"])
    return f"{'. '.join(quoted)[:1500]}\n\nSo the answer is {verdict}"
