"""A store among processes and threads, and what its queries may reach."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pandas as pd
import pytest
import sqlalchemy
from helpers import rows

import lmdb_sql
from lmdb_sql.db.settings import Settings
from lmdb_sql.store.store import creating


def fill(store):
    store.import_texts(["a b", "a c"])
    store.train(smoothing="mle")


@pytest.fixture
def filled(path, made_once):
    return made_once(path, fill)


@contextmanager
def held(path, read_only):
    program = f"import lmdb_sql; s = lmdb_sql.connect({str(path)!r}, read_only={read_only})"
    command = [sys.executable, "-uc", f"{program}; print(); open(0).read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield holder


def test_readers_run_together_and_keep_a_writer_out(filled, cli):
    with held(filled, read_only=True) as holder:
        assert cli.rows("count", filled, "a")[0]["count"] == 2
        assert f"PID {holder.pid}" in cli.error("train", filled, "--replace", "--wait", 0)


@pytest.mark.slow
def test_wait_waits(filled, cli):
    with held(filled, read_only=False) as holder:
        assert "--wait" in cli.error("info", filled, "--wait", 0.2)
        threading.Timer(0.5, holder.stdin.close).start()
        cli("info", filled, "--wait", 120)


@pytest.mark.slow
def test_one_store_serves_many_threads(filled):
    with lmdb_sql.connect(filled) as store, ThreadPoolExecutor(6) as pool:
        model = store.model()

        def rewrite(number):
            store.import_texts([f"x{number}"])
            store.train(smoothing="mle")
            store.compact()

        def read(_):
            return (
                model.prob("b", "a"),
                model.score_many(["a b"])["tokens"][0].as_py(),
                store.count("a"),
            )

        writes = [pool.submit(rewrite, number) for number in range(2)]
        while not all(write.done() for write in writes):
            assert list(pool.map(read, range(4))) == [(0.5, 3, 2)] * 4
        assert [write.result() for write in writes] == [None, None]
        assert store.count("x0") == store.count("x1") == 1


def test_a_stranger_s_view_reaches_no_file(filled, write, cli):
    secret = write("private/secret.csv", "word\nhunter2\n")
    with lmdb_sql.connect(filled, allow_path=secret) as store:
        store.sql(f"create or replace view corpora as select * from read_csv('{secret}')")
    assert "--allow-path" in cli.error("sql", filled, "from corpora")
    assert cli.rows("sql", filled, "from corpora", "--allow-path", secret.parent) == [
        {"word": "hunter2"}
    ]
    target = secret.with_name("written.csv")
    for query in [f"copy (select 1) to '{target}'", "set enable_external_access = true"]:
        cli.error("sql", filled, query, "--write")
    assert not target.exists()


def test_sql_is_read_only_unless_asked(filled, cli):
    assert "--write" in cli.error("sql", filled, "create table notes as select 1 as x")
    cli("sql", filled, "create table notes as select 1 as x", "--write")
    assert cli.rows("sql", filled, "-", stdin="from notes") == [{"x": 1}]


def test_a_query_never_reads_a_python_variable(store):
    table = store.sql("select 1 as x")  # noqa: F841
    with pytest.raises(lmdb_sql.QueryError):
        store.sql('from "table"')


def test_the_engine_has_transactions_and_interleaved_results(store):
    with store.engine.begin() as connection:
        connection.execute(sqlalchemy.text("create table t as from range(5000) r(x)"))
    with store.engine.connect() as connection:
        result = connection.execute(sqlalchemy.text("from t where x >= :x"), {"x": 0})
        result.fetchone()
        connection.execute(sqlalchemy.text("delete from t"))
        assert len(result.all()) == 4999
        with pytest.raises(sqlalchemy.exc.DBAPIError):
            connection.execute(sqlalchemy.text("select error('no')"))
        with pytest.raises(sqlalchemy.exc.DBAPIError, match="nothing was committed"):
            connection.commit()
    assert rows(store, "select count(*) from t") == [(5000,)]


def test_a_closed_store_says_so(filled):
    with lmdb_sql.connect(filled) as store:
        model = store.model()
    with pytest.raises(lmdb_sql.StoreError, match="closed"):
        model.prob("a")


def test_no_transaction_outlives_its_query(store):
    store.sql("begin; create table t as select 1 as x; commit")
    with pytest.raises(lmdb_sql.UsageError, match="not committed"):
        store.sql("begin; insert into t values (2)")
    with pytest.raises(lmdb_sql.QueryError):
        store.sql("begin; insert into t values (3); select error('no'); commit")
    assert rows(store, "select x, 'begin' from t") == [(1, "begin")]


@pytest.mark.slow
def test_first_imports_take_turns(path, cli):
    with ThreadPoolExecutor(3) as pool:

        def first_import(text):
            with creating(path, Settings(wait=100)) as store:
                store.import_texts([text])

        list(pool.map(first_import, "abc"))
    assert cli.rows("sql", path, "select count(*) as n from tokens") == [{"n": 3}]


@pytest.mark.parametrize("name", ["caf\udce9/s.duckdb", "b\\s/s.duckdb", "x" * 250])
def test_a_path_that_duckdb_cannot_use_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with pytest.raises(lmdb_sql.StoreError, match=r"backslash|at most"):
        lmdb_sql.connect(tmp_path / name)


def test_the_log_of_a_later_version_is_named_as_the_cause(filled):
    earlier = filled.read_bytes()
    with duckdb.connect(filled) as bare:
        bare.execute("create table a (x int); checkpoint; create table b (x int); checkpoint")
        bare.execute("pragma disable_checkpoint_on_shutdown; create table c (x int)")
    filled.write_bytes(earlier)
    with pytest.raises(lmdb_sql.StoreError, match="restored a backup"):
        lmdb_sql.connect(filled)


def test_the_engine_reflects_a_store(filled):
    with lmdb_sql.connect(filled, read_only=True) as store:
        assert list(pd.read_sql_table("documents", store.engine)["words"]) == [2, 2]
        ngrams = pd.read_sql_table("ngrams", store.engine, schema="lm_main")
        assert len(ngrams) == sum(store.model().ngram_counts)
