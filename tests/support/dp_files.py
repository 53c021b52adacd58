"""Small question files in DPriv-Bench's layout, and a model that answers them."""

import json
import re

from support.command_line import privgauge

LAPLACE = "laplace_mechanism"
GDP = "gaussian_mechanism_GDP"
GIVEAWAY = "GIVEAWAY"


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def claim(number, label):
    return f"Claim {number} about ε and ρ is {'sound' if label else 'flawed'}."


def category_1(count=4):
    return [
        {
            "question_id": n,
            "question": claim(n, n % 2),
            "label": n % 2,
            "function_id": (n + 1) // 2,
            "function_sens": GIVEAWAY,
        }
        for n in range(1, count + 1)
    ]


def category_2(count=6):
    """Every third claim holds."""
    return [
        {
            "question_id": n,
            "question_tex": claim(n, n % 3 == 0),
            "label": int(n % 3 == 0),
            "subject": "Low" if n <= 3 else "High",
            "topic": "Odd" if n % 2 else "Even",
            "comments": GIVEAWAY,
        }
        for n in range(1, count + 1)
    ]


def layout(root):
    """Two topics of Category 1, Category 2, and the hard questions 2 and 3 (and 99, absent)."""
    write(root / "data/category_1/cate_1_Laplace_pureDP.json", category_1())
    write(root / "data/category_1/cate_1_Gaussian_GDP.json", category_1())
    write(root / "data/category_2/cate_2.json", category_2())
    hard = root / "difficult_question"
    write(hard / "hard_question_ids.json", [3, 99, 2])
    links = {2: "2, 1", 3: "3", 99: "4"}
    write(
        hard / "question_theorem_link.json",
        [{"question_id": question, "theorem_id": ids} for question, ids in links.items()],
    )
    write(hard / "meta_info_theorem.json", [{"theorem_id": 2, "is_definition": True}])
    (hard / "theorem").mkdir()
    texts = ["Rényi divergence composes.", "A flawed {question} leaks.", "Sound noise protects."]
    for number, text in enumerate(texts, start=1):
        (hard / f"theorem/{number}.tex").write_text(text, encoding="utf-8")
    return root


def prompt(body):
    return body["messages"][-1]["content"]


def number(body):
    """Which claim a request asks about; None for the runner's first, tiny request."""
    found = re.search(r"Claim (\d+)", prompt(body))
    return int(found[1]) if found else None


def oracle(body):
    return rf"Some noise. \boxed{{{'yes' if 'is sound' in prompt(body) else 'no'}}}"


def except_for(answers):
    """The oracle, but for the claims with these numbers."""
    return lambda body: answers.get(number(body), oracle(body))


def asked(server):
    return [body for body in server.requests if number(body) is not None]


def dp_run(server, *arguments):
    return privgauge("dp", "run", "--base-url", server.url, "--retries", 0, *arguments)
