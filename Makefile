PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --no-warn-conflicts
UV_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
LOCK := requirements-dev.txt
LOCKED := --constraint $(LOCK)
PYTEST := $(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder
OLD_CLIENTS := 1.4 1.5
CTC := $(VENV)/ctc
NEWEST := $(VENV)/newest
ACTIONLINT := $(or $(shell command -v actionlint),$(VENV)/actionlint/bin/actionlint)
GECKODRIVER := $(or $(shell command -v geckodriver),$(VENV)/geckodriver/bin/geckodriver)
# Between them these import, train, ask and filter, in about a minute.
NEWEST_TESTS := tests/cli/test_commands.py tests/cli/test_windows.py tests/core/test_parallel.py \
	tests/query/test_loaded.py tests/text/test_forms.py tests/jobs/filtering/test_rules.py

# Modules are compiled on first use, and the tests start hundreds of processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-all test-spark test-ctc test-page test-newest
.PHONY: lint docs site examples lock ready

demo: $(VENV)/.product
	$(BIN)/lmdb-sql demo $(FILES)

# CONTRIBUTING.md says which tests count as slow.
test: $(VENV)/.test
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: $(VENV)/.test $(OLD_CLIENTS:%=$(VENV)/clients/%)
	LMDB_SQL_CLIENTS=$(abspath $(VENV)/clients) $(PYTEST) -m slow $(ARGS)

test-all: test test-slow

# Needs Java 17, and LMDB_SQL_DATA for the cluster. LMDB_SQL_SPARK=1 tries every setting.
test-spark: $(VENV)/.test $(VENV)/.spark
	$(BIN)/pytest -q tests/spark/test_*.py $(ARGS)

# Needs Chromium and Firefox.
test-page: $(VENV)/.test $(GECKODRIVER)
	GECKODRIVER=$(abspath $(GECKODRIVER)) $(BIN)/pytest -q tests/server/page/test_*.py $(ARGS)

# pyctcdecode, and the loaded model on the old numpy and pyarrow that it brings.
test-ctc: $(VENV)/.ctc
	LMDB_SQL_NEEDS_KENLM= $(CTC)/bin/pytest -q tests/ctc/test_*.py tests/test_kenlm.py tests/query/test_loaded.py $(ARGS)

# The newest Python gets newer libraries than the oldest, and so their new warnings.
test-newest: $(VENV)/.newest
	$(NEWEST)/bin/python --version
	$(NEWEST)/bin/pytest -q $(NEWEST_TESTS) $(ARGS)

lint: $(VENV)/.lint $(ACTIONLINT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/lint_sql.py lint schema --processes 0
	$(ACTIONLINT)

# Writes the reference at the end of docs/cli.md from the commands' own help.
docs: $(VENV)/.product
	$(BIN)/python docs/write_reference.py

site: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

# Runs the examples of the README and docs/ against a wheel, outside the checkout.
examples: $(VENV)/.lint
	$(BIN)/python .ci/run_examples.py "$(LMDB_SQL_DATA)/data"

# Pins the packages of $(VENV). ARGS=--upgrade also moves those that are pinned already.
lock: | $(VENV)/pyvenv.cfg
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--extra docs --extra lint --extra spark --extra test \
		--custom-compile-command 'make lock' --output-file $(LOCK) pyproject.toml $(ARGS)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lmdb-sql needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml $(LOCK) | $(VENV)/pyvenv.cfg
	$(INSTALL) $(LOCKED) -e .
	@touch $@

# Installs everything, so that the targets above can run side by side. uv saves a minute.
# Tests compare with datatrove, and with KenLM's module, which needs a C++ compiler.
ready: | $(VENV)/pyvenv.cfg
	$(INSTALL) $(LOCKED) uv
	$(UV_INSTALL) $(LOCKED) -e '.[test,spark,lint,docs]' kenlm==0.3.0 datatrove regex
	@touch $(VENV)/.test $(VENV)/.spark $(VENV)/.lint $(VENV)/.docs
	$(MAKE) INSTALL='$(UV_INSTALL)' $(OLD_CLIENTS:%=$(VENV)/clients/%) $(VENV)/.ctc $(VENV)/.newest $(ACTIONLINT) $(GECKODRIVER)

$(VENV)/.test $(VENV)/.spark $(VENV)/.lint $(VENV)/.docs: $(VENV)/.%: pyproject.toml $(LOCK) | $(VENV)/pyvenv.cfg
	$(INSTALL) $(LOCKED) -e '.[$*]'
	@touch $@

# An environment of its own, so that the other tests keep the newest numpy and pyarrow.
$(VENV)/.ctc: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) $(LOCKED) uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(CTC)
	$(BIN)/uv pip install --quiet --python $(CTC)/bin/python -e '.[ctc]' pytest
	@touch $@

# micromamba installs the newest Python. Without it, uv takes the newest of its own.
$(VENV)/.newest: pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) $(LOCKED) uv
	rm -rf $(NEWEST)
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(NEWEST)) --channel conda-forge python; \
	else \
		$(BIN)/uv venv --quiet --managed-python --python 3 $(NEWEST); \
	fi
	$(BIN)/uv pip install --quiet --python $(NEWEST)/bin/python -e '.[test]'
	@touch $@

# Analysts open stores with older DuckDB clients, so the tests do too.
$(VENV)/clients/%: | $(VENV)/pyvenv.cfg
	$(INSTALL) --target $@ 'duckdb==$*.*'

$(VENV)/actionlint/bin/actionlint $(VENV)/geckodriver/bin/geckodriver: | $(VENV)/pyvenv.cfg
	@command -v micromamba >/dev/null || { echo "This needs $(@F), or micromamba to install it."; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(VENV)/$(@F)) --channel conda-forge $(@F)
