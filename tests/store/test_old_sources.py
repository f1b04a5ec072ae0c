"""Stores of older formats, with copies, ids and removed rows in them, obey the rules of sources."""

import gzip
import shutil
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest
from helpers import rows, sentences
from stores.make_sources import CHANGED, FILES, QUERY, write_files

import lmdb_sql
from lmdb_sql import UsageError

WORDS = ["one", "two", "three", "kept", "snow", "red", "green", "new", "same"]


@pytest.fixture(scope="module", params=["0001", "0002"])
def upgraded(request, tmp_path_factory):
    file = tmp_path_factory.mktemp("old") / request.param
    kept = Path(__file__).parents[1] / f"stores/{request.param}_sources.duckdb.gz"
    file.write_bytes(gzip.decompress(kept.read_bytes()))
    lmdb_sql.connect(file).close()
    return file


@pytest.fixture
def store(upgraded, path, monkeypatch):
    """It has moved, together with its files."""
    monkeypatch.chdir(path.parent)
    write_files()
    Path("nightly.csv").write_text(CHANGED)
    with lmdb_sql.connect(shutil.copy(upgraded, path)) as opened:
        yield opened
        assert all(check.ok for check in opened.check())


def counts(store, words=WORDS):
    return [sentences(store).count(word) for word in words]


@pytest.mark.parametrize("ids", [None, "id"])
@pytest.mark.slow
def test_unchanged_files_and_their_copies_change_nothing(store, ids):
    before = rows(store, "from documents order by document_id")
    for name in ["a.csv", "b.csv", "cut.csv", "ids.csv"]:
        store.import_files([name, shutil.copy(name, f"copy of {name}")], id_column=ids)
    store.import_files("book.xlsx", sheet="Sheet", id_column=ids)
    store.import_files("nightly.csv", id_column="id")
    assert rows(store, "from documents order by document_id") == before
    assert (counts(store), store.count("secret")) == ([1] * len(WORDS), 0)
    assert not store.model("main").is_stale


@pytest.mark.slow
def test_a_copy_keeps_the_text_and_the_models_lose_what_goes(store):
    store.import_files("b.csv")
    assert store.remove(source="a.csv").documents == 0
    assert store.remove(source="b.csv").remade_models == ("main", "small")
    assert store.model("small").prob_many(["two"])[0].is_oov
    assert store.remove(source="in").documents == 1


@pytest.mark.slow
def test_ids_go_on_where_they_were(store, write):
    write("ids.csv", "id,text\n1,red\n2,blue\n")
    write("nightly.csv", "id,text\n1,newer\n")
    store.import_files(["ids.csv", "nightly.csv"], id_column="id")
    assert counts(store, ["red", "green", "blue", "new", "newer", "same"]) == [1, 0, 1, 0, 1, 1]
    for (name,) in rows(store, "select source from documents where '#' in source"):
        store.import_query("sqlite:///shop.db", QUERY, id_column="id", name=name)
        assert store.count("queried") == 1


@pytest.mark.parametrize(("name", "row"), [("a.csv", "9,1,nine"), ("ids.csv", "9,nine")])
@pytest.mark.slow
def test_a_grown_copy_never_doubles_rows(store, write, name, row):
    with suppress(UsageError):
        store.import_files(write("grown.csv", FILES[name] + row), id_column="id")
    assert counts(store) == [1] * len(WORDS)


@pytest.mark.slow
def test_rows_that_were_removed_do_not_come_back_unasked(store, write):
    write("cut.csv", FILES["cut.csv"] + "3,more\n")
    with pytest.raises(UsageError, match=r"an earlier release did not record.*`replace=True`"):
        store.import_files("cut.csv", id_column="id")
    store.import_files("cut.csv", id_column="id", append=True)
    store.import_files(write("cut.csv", "id,text\n4,last\n"), id_column="id")
    assert counts(store, ["kept", "secret", "more", "last"]) == [1, 1, 1, 1]


@pytest.mark.slow
def test_another_sheet_does_not_take_the_place_of_the_first(store):
    with pytest.raises(UsageError, match="another sheet"):
        store.import_files("book.xlsx", sheet="Feb", id_column="id")
    store.import_files("book.xlsx", sheet="Feb", id_column="id", append=True)
    assert counts(store, ["snow", "rain"]) == [1, 1]


@pytest.mark.parametrize("appends", [False, True])
@pytest.mark.slow
def test_a_file_that_was_read_otherwise_never_counts_twice(store, upgraded, appends):
    is_known_by_its_bytes = upgraded.name != "0001"
    with nullcontext() if is_known_by_its_bytes else pytest.raises(UsageError, match="replace"):
        store.import_files("in", append=appends)
    store.import_files("in", replace=True)
    store.import_files(shutil.copytree("in", "moved"))
    assert (store.count("sow beans"), store.count("p")) == (1, 0)
