import gc
import json
import os
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner

import lmdb_sql
from lmdb_sql.cli import cli as commands
from lmdb_sql.db.settings import CONFIG

# The tests run side by side, and on small stores DuckDB's threads only wait for each other. Those
# that are about threads ask for more, and other processes keep the default.
CONFIG["threads"] = 1
gc.set_threshold(50_000)
# The tests start hundreds of processes, and without bytecode each would compile the libraries.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
if os.name != "posix":
    # These import `victim`, which forks and limits the size of files.
    collect_ignore = ["jobs/filtering/test_runs.py", "store/test_faults.py"]
SLOWEST = [
    f"test_{name}"
    for name in (
        "properties",
        "faults",
        "suite",
        "stress",
        "lifetime",
        "reference",
        "held_out",
        "shared_connection",
        "training",
        "splitters",
    )
]


def mark_slow(items):
    """Leaves to `make test-all` the tests on real data, and all but one case of each test."""
    sampled = set()
    for item in items:
        if item.get_closest_marker("slow"):
            continue
        test = item.parent, item.originalname
        is_extra = test in sampled and not item.get_closest_marker("every_case")
        if is_extra or "shared" in item.fixturenames:
            item.add_marker("slow")
        sampled.add(test)


@pytest.hookimpl(tryfirst=True)  # The markers must be there before `-m` selects by them.
def pytest_collection_modifyitems(items):
    def applies(item):
        mark = item.get_closest_marker("cases")
        return mark is None or mark.kwargs["where"](*item.callspec.params["case"])

    # The slowest files first, or one worker would end with them while the other waits.
    items[:] = sorted(filter(applies, items), key=lambda item: item.path.stem not in SLOWEST)
    mark_slow(items)


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` and `reference/`. Once it is named, a missing file fails."""
    folder = os.environ.get("LMDB_SQL_DATA")
    if not folder:
        pytest.skip("LMDB_SQL_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def real_kenlm():
    """KenLM's own module. It needs a compiler, so only CI insists on it."""
    if os.environ.get("LMDB_SQL_NEEDS_KENLM"):
        return import_module("kenlm")
    return pytest.importorskip("kenlm", reason="KenLM's own module is not installed")


@pytest.fixture
def store():
    with lmdb_sql.connect() as opened:
        yield opened


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.duckdb"


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Copies to a path the store that `fill(store, *arguments)` makes."""
    made = {}

    def copy(path, fill, *arguments):
        key = fill, arguments
        if key not in made:
            made[key] = tmp_path_factory.mktemp("made") / "store.duckdb"
            with lmdb_sql.connect(made[key]) as store:
                fill(store, *arguments)
        return shutil.copy(made[key], path)

    return copy


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write_file


class Cli:
    def __call__(self, *arguments, stdin=None, status=0):
        result = CliRunner().invoke(
            commands, list(map(str, arguments)), input=stdin, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def rows(self, *arguments, stdin=None):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        output = self(*arguments, "--format", "json", stdin=stdin).stdout
        return json.loads(output, parse_constant=refuse)

    def error(self, *arguments, stdin=None):
        result = self(*arguments, stdin=stdin, status=1)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture(scope="session")
def cli():
    return Cli()
