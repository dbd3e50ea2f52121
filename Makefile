PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest lint

demo: .venv/installed
	$(BIN)/thermovolt demo

# One thread each, because the tests already share out the cores.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4

# At the lowest versions that pyproject.toml allows, less training. They have wheels for Python 3.11.
test-lowest: | $(BIN)/python
	$(BIN)/python -m pip install -qq uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --only-binary :all: --editable ".[web,cluster,dev]"
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest -q --ignore tests/learn --ignore tests/archive/test_identify.py

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --no-audit --no-fund

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -qq --editable ".[web]"
	touch $@

# Not compiling ahead saves a minute on PyTorch's many modules that are never imported.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -qq --no-compile --editable ".[web,cluster,train,dev]" torch==2.14.1 torchvision==0.29.1
	touch $@ .venv/installed
