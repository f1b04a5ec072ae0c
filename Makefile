PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --no-warn-conflicts
UV_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
OLD_CLIENTS := 1.4 1.5
CTC := $(VENV)/ctc
NEWEST := $(VENV)/newest
# Between them these import, train, ask and filter, in about a minute.
QUICK_TESTS := tests/cli/test_commands.py tests/cli/test_windows.py tests/core/test_parallel.py \
	tests/query/test_loaded.py tests/corpus/test_forms.py tests/jobs/filtering/test_rules.py

# Modules are compiled on first use, and the tests start hundreds of processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-spark test-ctc test-page test-newest lint docs examples ready

demo: $(VENV)/.product
	$(BIN)/lmdb-sql demo $(FILES)

test: $(VENV)/.test $(OLD_CLIENTS:%=$(VENV)/clients/%)
	LMDB_SQL_CLIENTS=$(abspath $(VENV)/clients) $(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

# Needs Java 17. LMDB_SQL_SPARK=1 adds every smoother, and a cluster whose processes are killed.
test-spark: $(VENV)/.test $(VENV)/.spark
	$(BIN)/pytest -q tests/spark/test_*.py $(ARGS)

# Needs Chromium.
test-page: $(VENV)/.test
	$(BIN)/pytest -q tests/page/test_*.py $(ARGS)

# pyctcdecode, and the loaded model on the old numpy and pyarrow that it brings.
test-ctc: $(VENV)/.ctc
	$(CTC)/bin/pytest -q tests/ctc/test_*.py tests/test_kenlm.py tests/query/test_loaded.py $(ARGS)

# The newest Python gets newer libraries than the oldest, and so their new warnings.
test-newest: $(VENV)/.newest
	$(NEWEST)/bin/python --version
	$(NEWEST)/bin/pytest -q $(QUICK_TESTS) $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/lint_sql.py lint schema --processes 0

# Writes the reference at the end of docs/cli.md from the commands' own help.
docs: $(VENV)/.product
	$(BIN)/python docs/write_reference.py

# Runs the examples of the README and docs/ against a wheel, outside the checkout.
examples: $(VENV)/.lint
	$(BIN)/python .ci/run_examples.py "$(LMDB_SQL_DATA)/data"

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lmdb-sql needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

# Installs everything, so that the targets above can run side by side. uv saves a minute.
ready: | $(BIN)/python
	$(INSTALL) uv
	$(UV_INSTALL) -e '.[test,spark,lint]'
	@touch $(VENV)/.test $(VENV)/.spark $(VENV)/.lint
	$(MAKE) INSTALL='$(UV_INSTALL)' $(OLD_CLIENTS:%=$(VENV)/clients/%) $(VENV)/.ctc $(VENV)/.newest

$(VENV)/.test $(VENV)/.spark $(VENV)/.lint: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	@touch $@

# An environment of its own, so that the other tests keep the newest numpy and pyarrow.
$(VENV)/.ctc: pyproject.toml | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(CTC)
	$(BIN)/uv pip install --quiet --python $(CTC)/bin/python -e '.[ctc]' pytest
	@touch $@

# micromamba installs the newest Python. Without it, uv takes the newest of its own.
$(VENV)/.newest: pyproject.toml | $(BIN)/python
	$(INSTALL) uv
	rm -rf $(NEWEST)
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(NEWEST)) --channel conda-forge python; \
	else \
		$(BIN)/uv venv --quiet --managed-python --python 3 $(NEWEST); \
	fi
	$(BIN)/uv pip install --quiet --python $(NEWEST)/bin/python -e '.[test]'
	@touch $@

# Analysts open stores with older DuckDB clients, so the tests do too.
$(VENV)/clients/%: | $(BIN)/python
	$(INSTALL) --target $@ 'duckdb==$*.*'
