import gzip
import json
from pathlib import Path

import duckdb
import pytest
from helpers import rows

import lmdb_sql
from lmdb_sql.store import versions

TESTS = Path(__file__).parents[1]


@pytest.fixture
def old(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b"])
        store.train(smoothing="mle")
    return path


def release_a_new_format(monkeypatch):
    folders = [*versions.VERSION_FOLDERS, TESTS / "future_migration"]
    monkeypatch.setattr(versions, "VERSION_FOLDERS", folders)


@pytest.mark.slow
def test_a_reader_is_told_to_upgrade_and_a_writer_does(old, monkeypatch, cli):
    release_a_new_format(monkeypatch)
    before = old.read_bytes()
    assert f"lmdb-sql upgrade '{old}'" in cli.error("info", old)
    assert old.read_bytes() == before
    assert "to 9999" in cli("upgrade", old).stderr
    with lmdb_sql.connect(old, read_only=True) as store:
        assert rows(store, "select language from _lmdb.documents") == [("en",)]
        assert rows(store, "select lm_main.prob('b', 'a')") == [(1,)]


@pytest.mark.slow
def test_a_failed_migration_changes_nothing(old, monkeypatch):
    with monkeypatch.context() as patch:
        release_a_new_format(patch)
        patch.setenv("FAIL_MIGRATION", "1")
        with pytest.raises(lmdb_sql.Error, match="the migration broke"):
            lmdb_sql.connect(old)
    with lmdb_sql.connect(old, read_only=True) as store:
        assert "language" not in store.sql("from _lmdb.documents").column_names


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.slow
def test_a_newer_store_is_refused_untouched(old, monkeypatch, read_only):
    with monkeypatch.context() as patch:
        release_a_new_format(patch)
        lmdb_sql.connect(old).close()
    before = old.read_bytes()
    with pytest.raises(lmdb_sql.StoreError, match="newer"):
        lmdb_sql.connect(old, read_only=read_only)
    assert old.read_bytes() == before


def test_other_files_are_refused_untouched(path, write):
    with duckdb.connect(path) as other:
        other.execute("create view tokens as select 1")
    for file in [path, write("book.txt", "Call me Ishmael."), write("a.csv", "a,b\n" * 9000)]:
        before = file.read_bytes()
        with pytest.raises(lmdb_sql.StoreError, match="not a store"):
            lmdb_sql.connect(file)
        assert file.read_bytes() == before


def test_every_format_keeps_a_store():
    kept = sorted(file.name[:4] for file in (TESTS / "stores").glob("????.duckdb.gz"))
    assert kept == versions.known_revisions()


@pytest.mark.parametrize("revision", versions.known_revisions())
def test_a_kept_store_opens_whole_with_the_same_answers(revision, path):
    path.write_bytes(gzip.decompress((TESTS / f"stores/{revision}.duckdb.gz").read_bytes()))
    answers = json.loads((TESTS / f"stores/{revision}.json").read_text(encoding="utf-8"))
    with lmdb_sql.connect(path) as store:
        for query, expected in answers["sql"].items():
            if revision == "0001" and "tokenizer" in query:
                expected = [
                    ["words-1" if cell == "words" else cell for cell in row] for row in expected
                ]
            found = rows(store, query)
            if revision == "0001" and ".explain(" in query:
                found = [row[:-2] for row in found]  # The counts were added at the end.
            assert found == [pytest.approx(tuple(row)) for row in expected], query
        for name, expected in answers["python"].items():
            model = store.model(name)
            found = [model.prob("t", "a"), model.next_words("a")[0].prob, model.score("we sat")]
            assert found == pytest.approx(expected), name
        assert all(check.ok for check in store.check())
        old_names = "function_name in ('walk', 'spelling')"
        assert rows(store, f"select function_name from duckdb_functions() where {old_names}") == []
        store.import_texts(["More text."], corpus="prose")
        store.train("prose", model="more")
