"""What Python programs do around an open file: copy it, move it, fork, and use threads."""

import gc
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from helpers import random_corpus, rows, sentences

import lmdb_sql
from lmdb_sql import jobs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, and renames of open files")


def fill(store, text):
    store.import_texts([text])
    store.train(smoothing="mle")


@pytest.fixture
def filled(path, made_once):
    return made_once(path, fill, "a b")


@pytest.fixture
def other(path, made_once):
    return made_once(path.with_name("other.duckdb"), fill, "a z")


def text_of(path):
    with lmdb_sql.connect(path, read_only=True) as store:
        return sentences(store)


def run(program, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


def write_from_outside(path):
    program = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('create table t (x int)')"
    return run(program, path)


def at_once(*calls):
    """On threads that cannot keep the tests from ending."""
    barrier, results = threading.Barrier(len(calls)), [None] * len(calls)

    def call(place):
        barrier.wait()
        try:
            results[place] = calls[place]()
        except Exception as error:
            results[place] = error

    threads = [threading.Thread(target=call, args=[n], daemon=True) for n in range(len(calls))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(100)
        assert not thread.is_alive()
    assert [result for result in results if isinstance(result, Exception)] == []
    return results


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


def import_in_worker(path, text, wait):
    try:
        with lmdb_sql.connect(path, wait=wait) as store:
            store.import_texts([text])
    except lmdb_sql.StoreLockedError:
        return None
    return text


def count_in_worker(path):
    with lmdb_sql.connect(path, read_only=True) as store:
        return store.count("a b")


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.slow
def test_forked_workers_wait_their_turn(filled, read_only):
    store = lmdb_sql.connect(filled, read_only=read_only)
    assert store.count("a") == 1
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.apply_async(import_in_worker, [filled, "early", 0]).get(100) is None
        if read_only:
            assert pool.apply_async(count_in_worker, [filled]).get(100) == 1
        else:
            store.import_texts(["a b"])
        store.close()
        tasks = [(filled, f"w{n}", 100) for n in range(4)]
        imported = pool.starmap_async(import_in_worker, tasks).get(100)
    assert sorted(text_of(filled)) == ["a b"] * (2 - read_only) + imported


@pytest.mark.parametrize("is_busy", [False, True])
@pytest.mark.slow
def test_a_child_never_touches_the_store_that_it_inherits(filled, is_busy):
    program = """
        import os, sys, lmdb_sql
        store = lmdb_sql.connect(sys.argv[1])
        model = store.model()
        if sys.argv[2] == "True":
            connection = store.engine.connect()
            connection.exec_driver_sql("create table t (x int)")
        before = os.stat(sys.argv[1]).st_mtime_ns
        if os.fork() == 0:
            calls = [lambda: model.prob("a"), lambda: store.import_texts(["c"]), store.compact]
            for call in [*calls, lambda: lmdb_sql.connect(sys.argv[1], wait=0)]:
                try:
                    call()
                except lmdb_sql.StoreError as error:
                    print(error)
            store.close()
            sys.exit()
        print(os.wait()[1], os.stat(sys.argv[1]).st_mtime_ns == before)
        store.import_texts(["d"])
    """
    result = run(program, filled, is_busy)
    *refusals, second_try, ending = result.stdout.splitlines()
    assert (result.returncode, result.stderr, ending) == (0, "", "0 True")
    assert ["before this process was forked" in line for line in refusals] == [True] * 3
    assert ("`spawn`" if is_busy else "is in use by") in second_try
    assert text_of(filled) == ["a b", "d"]


@pytest.mark.parametrize("start", ["store", "nothing", "empty file"])
@pytest.mark.slow
def test_threads_connect_at_the_same_moment(path, start):
    if start == "store":
        lmdb_sql.connect(path).close()
    elif start == "empty file":
        path.touch()

    def open_and_close():
        for _ in range(3):
            with lmdb_sql.connect(path, wait=0) as store:
                store.import_texts(["a"])

    at_once(*[open_and_close] * 4)
    assert (text_of(path), list(path.parent.iterdir())) == (["a"] * 12, [path])


@pytest.mark.slow
def test_connecting_leaves_the_log_of_a_live_connection_alone(filled):
    program = """
        import os, sys, lmdb_sql
        store = lmdb_sql.connect(sys.argv[1])
        store.sql("create table t (x int); create table held (x int)")
        blocker = store.engine.connect()
        blocker.exec_driver_sql("create table unfinished (x int)")
        for x in range(3):
            store.sql("insert into t values (?)", [x])
            lmdb_sql.connect(sys.argv[1]).close()
        print(os.path.exists(sys.argv[1] + ".wal"), flush=True)
        os._exit(1)
    """
    assert run(program, filled).stdout == "True\n"
    with lmdb_sql.connect(filled) as store:
        assert rows(store, "from t") == [(0,), (1,), (2,)]


def limits(store):
    return rows(store, "select current_setting('memory_limit'), current_setting('threads')")


def test_a_second_connection_leaves_the_settings_of_the_first(filled, caplog):
    with lmdb_sql.connect(filled, memory_limit="3GB", threads=3) as first:
        before = limits(first)
        lmdb_sql.connect(filled).close()
        assert not caplog.text
        with lmdb_sql.connect(filled, memory_limit="1GB", threads=1):
            assert limits(first) == before
        assert "first settings" in caplog.text


@pytest.mark.slow
def test_the_limits_of_a_job_end_with_it(filled, monkeypatch):
    monkeypatch.setattr("lmdb_sql.build.runner.TOKENS_PER_SLICE", 300)
    with lmdb_sql.connect(filled, memory_limit="3GB", threads=3) as store:
        store.import_texts(map(" ".join, random_corpus(1)))
        before = limits(store)
        with pytest.raises(lmdb_sql.UsageError, match="memory limit"):
            store.train(replace=True, memory_limit="lots", threads=1)
        at_once(
            *[lambda: jobs.study(store, max_order=2)] * 2,
            lambda: store.train(replace=True, memory_limit="1GB", threads=2),
        )
        assert limits(store) == before


def test_compact_waits_for_a_study_that_has_begun(filled):
    with lmdb_sql.connect(filled) as store, ThreadPoolExecutor(1) as pool:
        store.import_texts(map(" ".join, random_corpus(1)))
        compacting = []

        def start_compacting(step, done):
            if not compacting:
                compacting.append(pool.submit(store.compact))

        [study] = at_once(lambda: jobs.study(store, max_order=2, progress=start_compacting))
        assert (len(study), compacting[0].result(100)[1]) == (2, filled.stat().st_size)


@pytest.mark.slow
def test_compact_refuses_to_wait_for_itself(filled):
    with lmdb_sql.connect(filled) as store, lmdb_sql.connect(filled) as second:
        with second.engine.connect(), pytest.raises(lmdb_sql.StoreError, match=r"store\.engine"):
            store.compact()
        store.compact()
        second.import_texts(["c"])
        assert sentences(store) == ["a b", "c"]


@pytest.mark.slow
def test_a_writer_waits_for_a_reader_of_its_own_process(filled):
    with lmdb_sql.connect(filled, read_only=True) as reader:
        with pytest.raises(lmdb_sql.StoreLockedError, match="a reader in this process"):
            lmdb_sql.connect(filled, wait=0)
        threading.Timer(0.2, reader.close).start()
        assert import_in_worker(filled, "c", 100) == "c"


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


def test_pickling_says_what_to_do_instead(filled):
    with lmdb_sql.connect(filled) as store:
        for thing in (store, store.model()):
            with pytest.raises(lmdb_sql.UsageError, match="connect in the other"):
                pickle.dumps(thing)
