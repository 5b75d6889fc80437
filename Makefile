PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test lint test-cluster bench

run: .venv/installed
	$(BIN)/snakemake --cores 4

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement envs/requirements.txt --editable .
	$(BIN)/python -m compileall -q tenfold
	touch $@

.venv/installed-for-tests: .venv/installed envs/requirements-test.txt
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --requirement envs/requirements-test.txt
	touch $@
