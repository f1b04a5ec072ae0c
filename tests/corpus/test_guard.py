"""No command writes over a store or an input, by whatever name."""

import os
import subprocess
import sys

import pytest

ROWS = "text,year\nthe cat sat,1\nthe dog sat,2\n"


def fill(store):
    store.path.with_name("corpus.csv").write_text(ROWS)
    store.import_files(store.path.with_name("corpus.csv"))
    store.train(order=2)


@pytest.fixture
def trained(path, write, made_once, monkeypatch):
    """It has moved, together with its source."""
    monkeypatch.chdir(path.parent)
    write("corpus.csv", ROWS)
    return made_once(path, fill)


@pytest.mark.parametrize("command", ["score", "explain"])
@pytest.mark.parametrize("given", ["in", "in/deep/a.csv", "hard.csv", "soft.csv"])
def test_a_file_that_is_being_read_is_spared(cli, trained, write, command, given):
    file = write("in/deep/a.csv", "text\nthe end\n")
    os.link(file, "hard.csv")
    os.symlink(file, "soft.csv")
    assert "is an input" in cli.error(command, trained, "--file", given, "--output", file)
    assert file.read_text() == "text\nthe end\n"


@pytest.mark.parametrize(
    "command",
    [
        "export-arpa STORE x.arpa",
        "ngrams STORE --output x.csv",
        "score STORE --file corpus.csv --output x.csv",
        "explain STORE --file corpus.csv --output x.csv",
        "explain STORE cat --html x.html",
        "next STORE the --plot x.svg",
        "next STORE the --unbounded --plot x.svg",
        "study STORE --plot x.svg",
        "trend STORE cat --by year --plot x.svg",
    ],
)
def test_every_command_spares_the_store_and_its_sources(cli, trained, command):
    arguments = command.replace("STORE", trained.name).split()
    for victim, kind in [("corpus.csv", "an input"), (trained, "a store")]:
        os.link(victim, arguments[-1])
        assert f"is {kind}" in cli.error(*arguments)
        assert os.path.samefile(victim, arguments[-1])
        os.unlink(arguments[-1])


def test_an_imported_arpa_file_is_spared(cli, trained, monkeypatch):
    for _ in range(2):
        cli("export-arpa", trained, "lm.arpa")
    cli("import-arpa", "second.duckdb", "lm.arpa")
    monkeypatch.chdir("/")
    file = trained.with_name("lm.arpa")
    assert "is an input" in cli.error("export-arpa", trained.with_name("second.duckdb"), file)


@pytest.mark.slow
def test_the_log_of_any_store_is_spared(cli, trained):
    cli("import", "other.duckdb", "corpus.csv")
    for log in [f"{trained}.wal", "other.duckdb.wal.checkpoint"]:
        assert "log" in cli.error("export-arpa", trained, log)


@pytest.mark.parametrize(
    "command",
    [
        "estimate -o 2 --arpa f.csv < f.csv",
        "estimate -o 2 --text f.csv >> f.csv",
        "score store.duckdb --file - --output f.csv < f.csv",
        "explain store.duckdb - --html f.csv < f.csv",
    ],
)
@pytest.mark.slow
def test_a_file_behind_a_standard_stream_is_spared(trained, write, command):
    file = write("f.csv", "the cat\n")
    result = subprocess.run(
        f'"{sys.executable}" -m lmdb_sql {command}', shell=True, capture_output=True, text=True
    )
    assert (result.returncode, file.read_text()) == (1, "the cat\n")
    assert "is an input" in result.stderr


@pytest.mark.parametrize("name", ["new/", "new/."])
@pytest.mark.slow
def test_the_name_of_a_folder_does_not_become_a_file(cli, trained, name):
    assert "Name a file in a folder" in cli("export-arpa", trained, name, status=1).stderr
    assert not os.path.exists("new")
