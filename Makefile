PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/dev.stamp  ## audit the example transcripts
	$(BIN)/evidence-rules audit fixtures

test: .venv/dev.stamp  ## the quick tests; .ci/run adds real clients, frameworks, Dask and a browser
	$(BIN)/python -m pytest -q

lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python .ci/imports.py

bench: .venv/dev.stamp  ## time the gate beside the fastest rival; see docs/performance.md
	$(BIN)/python -m bench $(BENCH)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
