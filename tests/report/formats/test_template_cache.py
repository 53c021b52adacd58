"""A compiled template is used again only where compiling anew would give the same."""

import sys

import pytest
from jinja2 import DictLoader, Environment

from privgauge.report.page.template_cache import TemplateCache


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)

    def render(template="{{ text }}", settings="first", autoescape=False):
        (module := tmp_path / "settings.py").write_text(settings)
        loader, cache = DictLoader({"page.html": template}), TemplateCache(module)
        environment = Environment(loader=loader, bytecode_cache=cache, autoescape=autoescape)
        return environment.get_template("page.html").render(text="<")

    return render


def test_a_template_is_compiled_again_when_it_or_its_settings_change(render):
    assert render() == "<"
    assert render(autoescape=True) == "<"
    assert render(autoescape=True, settings="second") == "&lt;"
    assert render("{{ text }}!", autoescape=True, settings="second") == "&lt;!"


@pytest.mark.parametrize("kept", [0, 20, 40, 200])
def test_a_damaged_file_is_replaced(render, tmp_path, kept):
    render()
    (stored,) = (tmp_path / "__pycache__").iterdir()
    stored.write_bytes(stored.read_bytes()[:kept])
    assert render() == "<"
    assert stored.stat().st_size > kept


def test_a_folder_that_cannot_be_written_is_no_fault(render, tmp_path):
    (tmp_path / "__pycache__").write_text("")
    assert render() == "<"


def test_nothing_is_written_where_python_writes_no_bytecode(render, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert render() == "<"
    assert not (tmp_path / "__pycache__").exists()
