PYTHON ?= python3
BIN := .venv/bin

# The tests start many processes, and each would compile the code anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test setup lint format benchmark

run: .venv/runtime-installed
	@$(BIN)/python manage.py serve $(ARGS)

test: setup
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

setup: .venv/tools-installed

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djhtml --tabwidth 2 --check templates
	! grep -rnE '.{161}' templates
	$(BIN)/lint-imports
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && export PRECEDENT_HOME="$$home" && \
		$(BIN)/mypy && $(BIN)/python manage.py makemigrations --check --dry-run

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/djhtml --tabwidth 2 templates

benchmark: setup
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Precedent needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runtime-installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv; this takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/tools-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/runtime-installed
