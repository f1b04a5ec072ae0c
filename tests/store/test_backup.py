import threading

import duckdb
import pytest
from helpers import rows, sentences

import lmdb_sql


@pytest.fixture
def target(path):
    return path.with_name("backup.duckdb")


@pytest.mark.parametrize("is_in_memory", [False, True])
def test_a_backup_has_everything(path, target, is_in_memory):
    with lmdb_sql.connect(None if is_in_memory else path) as store:
        store.import_texts(["a b"])
        store.train(smoothing="mle")
        store.sql("create table notes as select 'mine' as note")
        if not is_in_memory:
            store.sql("create table tree (id int primary key, up int references tree (id))")
            store.sql("insert into tree values (1, null); insert into tree values (2, 1)")
        store.backup(target)
        store.import_texts(["later"])
    with lmdb_sql.connect(target, read_only=True) as copy:
        assert (sentences(copy), rows(copy, "from notes")) == (["a b"], [("mine",)])
        assert rows(copy, "select lm_main.prob('b', 'a')") == [(1,)]
    assert set(path.parent.iterdir()) - {path} == {target}


@pytest.mark.slow
def test_a_backup_is_as_private_as_the_store(cli, path, target):
    cli("import", path, "-", stdin="a b")
    path.chmod(0o600)
    assert "checked" in cli("backup", path, target).stderr
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
def test_a_backup_has_what_a_crash_left_in_the_log(cli, path, target):
    cli("import", path, "-", stdin="a b")
    with duckdb.connect(path) as bare:
        bare.execute("pragma disable_checkpoint_on_shutdown; create table mine as select 7 as x")
    cli("backup", path, target)
    assert not list(target.parent.glob("backup*wal*"))
    assert cli.rows("sql", target, "from mine") == [{"x": 7}]


@pytest.mark.slow
def test_backups_amid_imports_hold_whole_imports(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a", "b"])
        writer = threading.Thread(target=lambda: [store.import_texts(["a", "b"]) for _ in range(8)])
        writer.start()
        for number in range(3):
            at_least = store.count("a")
            store.backup(target := path.with_name(f"{number}.duckdb"))
            with lmdb_sql.connect(target) as copy:
                assert copy.count("a") == copy.count("b") >= at_least
        writer.join()


@pytest.mark.parametrize("name", ["store.duckdb", "store.duckdb.wal", "notes.txt", "."])
@pytest.mark.slow
def test_a_backup_overwrites_nothing(cli, path, write, name):
    cli("import", path, "-", stdin="a b")
    notes = write("notes.txt", "mine")
    assert "Name a" in cli.error("backup", path, path.parent / name)
    assert (set(path.parent.iterdir()), notes.read_text()) == ({path, notes}, "mine")


@pytest.mark.parametrize("damage", ["rows", "bytes"])
@pytest.mark.slow
def test_a_damaged_store_gives_no_backup(cli, path, target, damage):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b"])
        store.sql("set force_compression = 'uncompressed'")
        store.sql("create table notes as select 'needle' || n as x from range(50000) as r(n)")
        if damage == "rows":
            store.sql("delete from _lmdb.tokens where position = 1")
    if damage == "bytes":
        path.write_bytes(path.read_bytes().replace(b"needle25000", b"noodle25000"))
    assert "No backup was made" in cli.error("backup", path, target)
    assert list(path.parent.iterdir()) == [path]
