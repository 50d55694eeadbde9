PYTHON ?= python3
SEEDS ?= 1 2 3
BIN := .venv/bin
NEWEST_PYTHON := 3.15
QUICK_TESTS := tests/expressions tests/tables tests/text tests/cli tests/document tests/figures \
	tests/test_api_process.py tests/test_library_internals.py tests/test_registry.py \
	tests/spec/test_faults.py tests/spec/test_meaning.py \
	tests/analyses/test_analyses.py tests/models/test_against_r.py tests/models/test_saved.py \
	tests/data/test_reading.py tests/data/test_steps.py tests/data/test_writing.py \
	tests/formats/test_pages.py tests/formats/test_pdf.py tests/formats/test_word.py \
	tests/pipeline/test_entries.py tests/pipeline/test_incremental.py tests/pipeline/test_workers.py
# Python warns "This process is multi-threaded, use of fork() may lead to deadlocks in the child".
FORK_WARNING := error:This process:DeprecationWarning

.PHONY: demo test lint fuzz crossings keys lowest newest references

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

keys: .venv/.test
	EVERY_KEY=1 $(BIN)/python -m pytest tests/spec/test_every_key.py

lowest: .venv/.test
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --compile-bytecode --editable '.[test]'
	.venv/lowest/bin/python -m pytest -n auto --maxprocesses 4 --dist loadfile

# The variable reaches the commands that tests start, and the option outranks pytest's own filters.
newest: .venv/.newest
	PYTHONWARNINGS='$(FORK_WARNING)' .venv/newest/bin/python -m pytest -W '$(FORK_WARNING)' \
		-n auto --maxprocesses 4 --dist loadfile $(QUICK_TESTS)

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

# pyfixest has no wheel for this Python, and no quick test uses it.
.venv/.newest: pyproject.toml Makefile
	rm -rf .venv/newest
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/newest" --channel conda-forge python=$(NEWEST_PYTHON) uv
	echo pyfixest | .venv/newest/bin/uv pip install --quiet --python .venv/newest --excludes - --editable '.[test]'
	touch $@
