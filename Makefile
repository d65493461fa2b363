PYTHON ?= python3
BIN := .venv/bin
RUNS ?= 200
# Each worker has a core of its own.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: demo test test-slow battery lint

demo: .venv/installed
	$(BIN)/infotalk analyze examples/talks --outcomes examples/outcomes.csv --target errors -o out

test: .venv/installed
	$(ONE_THREAD) $(BIN)/python -m pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: .venv/installed
	$(ONE_THREAD) $(BIN)/python -m pytest -q -n 2 --dist loadfile -m slow

battery: .venv/installed
	cd tests && $(ONE_THREAD) ../$(BIN)/python -m battery $(RUNS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
