"""How threads, forked processes and several connections share the one connection to a file."""

import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from db.outside import fill, run, text_of
from helpers import random_corpus, rows, sentences

import lmdb_sql
from lmdb_sql import jobs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork, and renames of open files")


@pytest.fixture
def filled(path, made_once):
    return made_once(path, fill, "a b")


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


def test_pickling_says_what_to_do_instead(filled):
    with lmdb_sql.connect(filled) as store:
        for thing in (store, store.model()):
            with pytest.raises(lmdb_sql.UsageError, match="connect in the other"):
                pickle.dumps(thing)
