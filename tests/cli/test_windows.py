"""What differs on Windows, tried by making the code that asks believe that it runs there."""

import json
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from lmdb_sql.jobs import filter_workers

WINDOWS = SimpleNamespace(platform="win32")
AS_ON_WINDOWS = """
import os, types, click.core, lmdb_sql.cli
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
lmdb_sql.cli.main()
"""


def fill(store):
    store.import_texts(["We sat down."])
    store.train(order=2)


@pytest.fixture
def file(made_once, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    return made_once(path, fill)


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr("lmdb_sql.cli.wildcards.sys", WINDOWS)


@pytest.mark.slow
def test_click_leaves_texts_as_they_were_typed(file, monkeypatch):
    monkeypatch.setenv("PRICE", "ten")
    texts = ["*", "it costs $PRICE", "~"]
    command = [sys.executable, "-c", AS_ON_WINDOWS, "score", file, *texts, "--format", "json"]
    assert [row["text"] for row in json.loads(subprocess.check_output(command))] == texts


@pytest.mark.slow
def test_only_paths_are_expanded(cli, file, write, windows, monkeypatch):
    for name in ["b[1].txt", "a[1].txt", "a1.txt", "deep/er/c[1].txt"]:
        write(name, name)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(file.parent))

    def texts(*arguments):
        return [row["text"] for row in cli.rows("score", "~/*.duckdb", *arguments)]

    assert texts("*.txt", "~") == ["*.txt", "~"]
    assert texts("--file", "a[1].txt") == ["a[1].txt"]
    assert texts("--file", "?[1].txt") == ["a[1].txt", "b[1].txt"]
    assert texts("--file", "deep/**/*.txt") == ["deep/er/c[1].txt"]
    assert "no file '*.csv'" in cli.error("import", file, "*.csv")
    cli("import", file, "a*.txt", "--corpus", "both")
    counted = cli.rows(
        "sql", file, "select count(*) as n from ngram_counts('both', 1) where word like 'a%'"
    )
    assert counted == [{"n": 2}]
    assert "a*.txt matches 2 files" in cli("rescore", file, "a*.txt", status=2).stderr


def test_elsewhere_wildcards_are_left_to_the_shell(cli, file, write, monkeypatch):
    monkeypatch.setattr("lmdb_sql.cli.wildcards.sys", SimpleNamespace(platform="linux"))
    write("a.txt", "We sat.")
    assert "no file '*.txt'" in cli.error("import", file, "*.txt")


@pytest.mark.parametrize(("platform", "expected"), [("win32", 61), ("linux", 100)])
def test_a_pool_has_no_more_workers_than_the_system_allows(monkeypatch, platform, expected):
    sizes = []

    @contextmanager
    def pool(job, size):
        yield sizes.append(size)

    monkeypatch.setattr(filter_workers, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(filter_workers, "_pool", pool)
    list(filter_workers.each_shard(None, None, [], 100, print))
    assert sizes == [expected]
