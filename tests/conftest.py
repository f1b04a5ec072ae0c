import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import lmdb_sql
from lmdb_sql.cli import cli as commands


def pytest_collection_modifyitems(items):
    def applies(item):
        mark = item.get_closest_marker("cases")
        return mark is None or mark.kwargs["where"](*item.callspec.params["case"])

    items[:] = filter(applies, items)


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` and `reference/`. Once it is named, a missing file fails."""
    folder = os.environ.get("LMDB_SQL_DATA")
    if not folder:
        pytest.skip("LMDB_SQL_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture
def store():
    with lmdb_sql.connect() as opened:
        yield opened


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.duckdb"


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
