# Each target makes the environment that it needs. Set PYTHON to choose an interpreter.
PYTHON ?= python3

BIN := .venv/bin
DEMO_BIN := .venv-demo/bin
CORE := $(wildcard csrc/*.* csrc/kernels/*) setup.py
C_CODE := $(wildcard csrc/*.[ch] csrc/kernels/* benchmarks/*.c tests/*/*.[ch] tests/*/*.cpp tests/*/*/*/*.h platform_plugins/*/*.cpp)
WARNINGS := -Wall -Wextra -Wshadow -Werror

.PHONY: demo test sanitize wheel lint bench bench-quick clean

demo: .venv-demo/installed
	@rm -rf demo
	@PATH="$(CURDIR)/$(DEMO_BIN):$$PATH" sh examples/demo.sh

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto
	$(MAKE) -j 2 sanitize wheel

sanitize: .venv/installed
	PYTHON=$(BIN)/python tests/sanitize.sh

wheel: .venv/installed
	PYTHON=$(BIN)/python tests/install.sh

lint: .venv/core-checked
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(C_CODE)

# For example: make bench SECTIONS="trees mdlp"
bench: .venv/core-fast build/histogram_limit
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks $(SECTIONS)
	@build/histogram_limit

bench-quick: .venv/core-fast
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks --quick

clean:
	rm -rf .venv .venv-demo build demo *.egg-info platform_plugins/core/*.so

.venv-demo/installed: pyproject.toml $(CORE)
	@rm -f .venv/core-*
	$(PYTHON) -m venv .venv-demo
	$(DEMO_BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

# The core is built in place, with assertions for the tests and without for the benchmarks.
.venv/core-checked: ASSERTIONS := -DPP_CHECKED
.venv/core-checked .venv/core-fast: .venv/installed $(CORE)
	@rm -f .venv/core-*
	CFLAGS='$(WARNINGS) $(ASSERTIONS)' $(BIN)/python setup.py --quiet build_ext --inplace --force
	@touch $@

build/histogram_limit: benchmarks/histogram_limit.c $(CORE)
	@mkdir -p build
	$(CC) -std=c11 -O3 -ffp-contract=off -Icsrc -pthread $< csrc/team.c csrc/kernels/*.c -lm -o $@
