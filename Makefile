PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint

demo: .venv/local.installed
	$(BIN)/privgauge demo

# One thread each, or the workers' models would fight over the cores.
test: .venv/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(INSTALL) --upgrade pip

.venv/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo 'Installing into .venv; the first time takes a few minutes.'
	$(INSTALL) --editable '.[$*]'
	@touch $@
