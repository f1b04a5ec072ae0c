"""A store among processes and threads, and what its queries may reach."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import sqlalchemy
from helpers import rows

import lmdb_sql


@pytest.fixture
def filled(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b", "a c"])
        store.train(smoothing="mle")
    return path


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
        assert f"PID {holder.pid}" in cli.error("train", filled, "--replace")


def test_wait_waits(filled, cli):
    with held(filled, read_only=False) as holder:
        assert "--wait" in cli.error("info", filled, "--wait", 0.2)
        threading.Timer(0.5, holder.stdin.close).start()
        cli("info", filled, "--wait", 120)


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
