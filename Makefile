# Every target sets up what it needs, in .venv. PYTHON must be 3.11 or later.

PYTHON ?= python3
BIN := .venv/bin

export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint stubs setup llvm clean

demo: .venv/cuda.installed
	$(BIN)/asmgen demo

# PYTEST passes arguments on, as in: make test PYTEST="tests/cli -x"
test: setup
	$(BIN)/pytest -rfEs --numprocesses auto --maxprocesses 8 $(PYTEST)

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

stubs: .venv/dev.installed
	$(BIN)/python -m tools.generate_stubs
	$(BIN)/python -m tools.generate_reference

setup: .venv/dev.installed llvm

llvm: | $(BIN)/pip
	@sh tools/install_llvm.sh .venv

clean:
	rm -rf .venv dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "asmgen needs Python 3.11 or later; name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

# The stem names an extra in pyproject.toml. Each brings ptxas, in NVIDIA's wheel.
.venv/%.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
