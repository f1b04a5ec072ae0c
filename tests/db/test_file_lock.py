"""What programs do to a store's file while it is open: copy it, move it, and write to it."""

import gc
import os
import shutil
import sys

import duckdb
import pytest
from db.outside import fill, text_of, write_from_outside
from helpers import rows, sentences

import lmdb_sql

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, and renames of open files")


@pytest.fixture
def filled(path, made_once):
    return made_once(path, fill, "a b")


@pytest.fixture
def other(path, made_once):
    return made_once(path.with_name("other.duckdb"), fill, "a z")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a lock that lasts")
@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.slow
def test_the_lock_outlasts_a_copy(filled, read_only):
    with lmdb_sql.connect(filled, read_only=read_only):
        shutil.copy(filled, filled.with_name("copy.duckdb"))
        assert "Could not set lock" in write_from_outside(filled).stderr
    assert write_from_outside(filled).returncode == 0


@pytest.mark.slow
def test_the_lock_outlasts_importing_the_folder_of_the_store(filled, write, store):
    with lmdb_sql.connect(filled) as holder:
        for importer in (holder, store):
            importer.import_files(write("text.txt", "c d").parent)
        assert "Could not set lock" in write_from_outside(filled).stderr


@pytest.mark.slow
def test_where_no_lock_lasts_a_write_notices_who_came_by(filled, monkeypatch):
    monkeypatch.setattr("lmdb_sql.db.file_lock.HAS_OPEN_FILE_LOCKS", False)
    with lmdb_sql.connect(filled) as store:
        filled.read_bytes()
        assert write_from_outside(filled).returncode == 0
        with pytest.raises(lmdb_sql.StoreError, match="someone else"):
            store.import_texts(["c d"])
    with lmdb_sql.connect(filled) as store:
        assert (sentences(store), rows(store, "from t")) == (["a b"], [])


def test_a_copy_of_an_idle_store_has_every_commit(filled):
    with lmdb_sql.connect(filled) as store:
        store.sql("create table notes as select 1 as x")
        with store.engine.begin() as connection:
            connection.exec_driver_sql("insert into notes values (2)")
        copy = shutil.copy(filled, filled.with_name("copy.duckdb"))
    with lmdb_sql.connect(copy) as store:
        assert rows(store, "from notes") == [(1,), (2,)]


def through_the_engine(store):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("create table t (x int)")


@pytest.mark.parametrize("swap", [os.replace, shutil.copyfile])
def test_no_write_goes_to_a_file_that_was_swapped(filled, other, swap):
    expected = other.read_bytes()
    with lmdb_sql.connect(filled) as store:
        swap(other, filled)
        for write in [
            lambda: store.import_texts(["c"]),
            lambda: store.sql("create table t (x int)"),
            lambda: through_the_engine(store),
            store.train,
            store.compact,
        ]:
            with pytest.raises(lmdb_sql.StoreError, match="someone else"):
                write()
    assert filled.read_bytes() == expected
    assert not list(filled.parent.glob("*.wal*"))


def test_a_file_that_is_moved_in_mid_import_gets_none_of_it(filled):
    moved = filled.with_name("moved.duckdb")

    def texts():
        yield "c d"
        filled.rename(moved)

    with lmdb_sql.connect(filled) as store, pytest.raises(lmdb_sql.StoreError, match="moved"):
        store.import_texts(texts())
    assert (list(filled.parent.iterdir()), text_of(moved)) == ([moved], ["a b"])


@pytest.mark.parametrize("swap", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("old_reads", [False, True])
@pytest.mark.parametrize("new_reads", [False, True])
def test_a_new_connection_finds_the_new_file(filled, other, swap, old_reads, new_reads):
    with lmdb_sql.connect(filled, read_only=old_reads) as old:
        model = old.model()
        swap(other, filled)
        with lmdb_sql.connect(filled, read_only=new_reads, wait=0) as new:
            assert new.model().prob("z", "a") == 1
            if old_reads and new_reads and swap is os.replace:
                assert model.prob("b", "a") == 1
            else:
                with pytest.raises(lmdb_sql.StoreError, match="Connect to it again"):
                    model.prob("b", "a")


def test_a_bare_connection_of_this_process_keeps_its_lock(filled):
    with duckdb.connect(filled):
        with pytest.raises(lmdb_sql.StoreLockedError, match="another DuckDB connection"):
            lmdb_sql.connect(filled, wait=0)
        assert "Could not set lock" in write_from_outside(filled).stderr


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.slow
def test_a_store_that_is_dropped_lets_go(filled):
    lmdb_sql.connect(filled).import_texts(["c"])
    gc.collect()
    assert write_from_outside(filled).returncode == 0


@pytest.mark.parametrize("name", ["what?.duckdb", "what?/a#b%20 [c]'.duckdb", "a?/b?/c?"])
@pytest.mark.slow
def test_any_sign_may_stand_in_the_path(tmp_path, cli, name):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    before = set(tmp_path.rglob("*"))
    cli("import", path, "-", stdin="a b")
    with lmdb_sql.connect(path) as store:
        store.compact()
        store.train()
        store.backup(copy := path.with_name("copy?"))
    assert text_of(path) == text_of(copy) == ["a b"]
    assert set(tmp_path.rglob("*")) == before | {path, copy}
