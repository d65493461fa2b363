PYTHON ?= python3
BIN := .venv/bin
RUNS ?= 200
# Each worker has a core of its own.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
PYTEST := -m pytest -q -n 2 --dist loadfile

.PHONY: demo test test-slow test-lowest test-3.13 battery grid replicate lint

demo: .venv/installed
	$(BIN)/infotalk analyze examples/talks -o out

test: .venv/installed
	$(ONE_THREAD) $(BIN)/python $(PYTEST) -m "not slow"

test-slow: .venv/installed
	$(ONE_THREAD) $(BIN)/python $(PYTEST) -m slow

# These two record the dependencies with which they passed. Commit that record, and CI skips them until those change.
test-lowest: .venv-lowest/installed
	$(ONE_THREAD) .venv-lowest/bin/python $(PYTEST) -m "not slow"
	.venv-lowest/bin/python .ci/fingerprint > .ci/passed/$@

test-3.13: .venv-3.13/installed
	$(ONE_THREAD) .venv-3.13/bin/python $(PYTEST) -m "not slow"
	.venv-3.13/bin/python .ci/fingerprint > .ci/passed/$@

battery: .venv/installed
	cd tests && $(ONE_THREAD) ../$(BIN)/python -m battery $(RUNS)

grid: .venv/installed
	cd tests && $(ONE_THREAD) ../$(BIN)/python -m battery.grid $(RUNS)

# Rewrites the tables in docs/replication. Miami comes last, since it takes far longer than all of the rest.
STUDIES ?= maes chen xu_reitter xu_reitter_text xu_reitter_rhythms xu_reitter_table4 xu_reitter_prediction noble_khan
replicate: .venv/installed
	for study in $(STUDIES); do $(BIN)/python studies/$$study.py || exit; done

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Each library at the lower bound that pyproject.toml gives it, torch aside.
.venv-lowest/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv-lowest
	grep -oE '"[A-Za-z][]A-Za-z0-9[-]*>=[0-9.]+' pyproject.toml | sed -E 's/"//; s/\[.*\]//; s/>=/==/' \
		| grep -vE '^(torch|hatchling)=' > .venv-lowest/lowest.txt
	grep '^torch==' constraints.txt >> .venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/lowest.txt --editable ".[dev]"
	sh .ci/spacy-model .venv-lowest/bin/python
	touch $@

# conda-forge has Python 3.13, and a torch for it without gigabytes of CUDA.
.venv-3.13/installed: pyproject.toml constraints.txt
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-3.13" --override-channels --channel conda-forge \
		python=3.13 pip 'pytorch=2.14.1=cpu*'
	grep -vE '^(torch|setuptools)==' constraints.txt > .venv-3.13/others.txt
	.venv-3.13/bin/python -m pip install --quiet --constraint .venv-3.13/others.txt --editable ".[dev]"
	sh .ci/spacy-model .venv-3.13/bin/python
	touch $@
