PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
GRADLE := $(BIN)/python gradle/run.py

.PHONY: demo test setup jars format lint test-java test-python bench soak wheel
.NOTPARALLEL:

demo: jars
	@$(BIN)/python examples/demo.py

test: lint test-java test-python

setup: .venv/.dev

.venv/.dev: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' \
		|| { echo "Lucet needs Python 3.14 or newer: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

.venv/.bench: .venv/.dev
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	@touch $@

jars: setup
	@$(GRADLE) bundle

format: setup
	$(BIN)/ruff check --quiet --fix-only
	$(BIN)/ruff format --quiet
	$(GRADLE) format

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy $(sort $(dir $(wildcard python_api/*/*.py benchmarks/*.py examples/*.py))) bridge gradle/*.py
	$(GRADLE) lint

test-java: setup
	$(GRADLE) $(or $(ARGS),test)

test-python: jars
	@$(GRADLE) :patches:regressionClasses :patches:foreignWriters
	$(BIN)/python -m pytest $(ARGS)

bench: .venv/.bench jars
	@$(GRADLE) :patches:benchmarksClasses
	@$(GRADLE) record
	$(BIN)/python -m benchmarks $(ARGS)

soak: jars
	$(BIN)/python -m benchmarks.soak $(ARGS)

wheel: setup
	$(BIN)/python -m build
