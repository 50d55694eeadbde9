PYTHON ?= python3
SEEDS ?= 1 2 3
BIN := .venv/bin

.PHONY: demo test lint fuzz crossings lowest references

demo: .venv/.demo
	$(BIN)/regpress build specs/wages.yaml

test: .venv/.test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

references: .venv/.test
	$(BIN)/python -m pytest tests/formats/test_pages.py --update-references

fuzz: .venv/.test
	ulimit -v 6000000; $(BIN)/python -m pytest -n 2 tests/test_fuzz.py tests/test_fuzz_parts.py --hypothesis-profile long

crossings: .venv/.test
	CROSSING_SEEDS="$(SEEDS)" $(BIN)/python -m pytest -n 2 tests/formats/test_crossings.py

lowest: .venv/.test
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --compile-bytecode --editable '.[test]'
	.venv/lowest/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q engine
	touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	$(BIN)/python -m compileall -q engine
	touch $@ .venv/.demo
