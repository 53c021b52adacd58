"""The tutorial's own commands, on a free port."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.command_line import privgauge

from privgauge import report

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/support_desk"
PAGE = (ROOT / "docs/tutorial-service.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@contextmanager
def serving(arguments):
    command = [sys.executable, *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            yield service.stdout.readline().split()[-1]
        finally:
            service.kill()


def test_the_page_shows_the_examples_own_files():
    assert blocks("yaml")[0] == (EXAMPLE / "desk.yaml").read_text("utf-8")
    assert blocks("python") == [(EXAMPLE / "test_privacy.py").read_text("utf-8")]


def test_it_leads_from_a_table_to_a_failing_gate_and_a_passing_one(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path / "examples/support_desk")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    lines = "".join(blocks("sh")).replace("\\\n", " ").splitlines()
    lines += re.findall(r"- run: (privgauge .*)", blocks("yaml")[1])
    statuses, printed = [], ""
    with ExitStack() as running:
        for words in map(shlex.split, lines):
            match words:
                case ["cd", folder]:
                    monkeypatch.chdir(folder)
                case ["export", *variables]:
                    for variable in variables:
                        monkeypatch.setenv(*variable.split("="))
                case ["python", "service.py", *_]:
                    running.close()
                    monkeypatch.setenv("DESK_URL", running.enter_context(serving(words[1:])))
                case ["python", *arguments]:
                    statuses.append(subprocess.run([sys.executable, *arguments]).returncode)
                case ["privgauge", *arguments]:
                    finished = privgauge(*arguments)
                    statuses.append(finished.status)
                    printed += finished.out
                case _:
                    pytest.fail(f"this test cannot run {words}")
    assert statuses == [0, 0, 1] + [0] * 6
    for shown in blocks("text"):
        assert re.search(re.escape(shown).replace("…", ".+"), printed), shown
    assert "Privacy is lowest under S3 role confusion" in printed
    change = report.compare("runs/before", "runs/after")
    assert (change.privacy.finding, change.utility.difference) == ("higher", 0)
