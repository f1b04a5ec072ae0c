import signal
import threading

import pytest
import sqlalchemy as sa
from alembic.ddl.impl import DefaultImpl
from alembic.migration import MigrationContext
from alembic.operations import Operations


def test_work_is_private_until_it_is_committed(engine, connection):
    connection.exec_driver_sql("create table t (a integer)")
    assert not sa.inspect(engine).has_table("t")
    connection.commit()
    connection.exec_driver_sql("insert into t values (1)")
    connection.rollback()
    with engine.connect() as other:
        assert other.exec_driver_sql("from t").all() == []


def test_commit_after_a_failed_statement_says_that_nothing_was_committed(engine, connection):
    connection.exec_driver_sql("create table t (a integer)")
    with pytest.raises(sa.exc.ProgrammingError):
        connection.exec_driver_sql("select missing")
    with pytest.raises(sa.exc.OperationalError, match="nothing was committed"):
        connection.commit()
    assert not sa.inspect(engine).has_table("t")


def test_interleaved_results_lose_no_rows(connection):
    first = connection.exec_driver_sql("from range(5000)")
    assert first.fetchone() == (0,)
    assert connection.exec_driver_sql("select 1").scalar() == 1
    assert len(first.all()) == 4999


def test_plain_sql_takes_both_kinds_of_parameter(connection):
    assert connection.exec_driver_sql("select ?, '%'", (1,)).one() == (1, "%")
    assert connection.exec_driver_sql("select $a + $a", {"a": 2}).scalar() == 4
    assert not connection.exec_driver_sql("-- nothing").returns_rows


def test_ctrl_c_arrives_as_keyboard_interrupt(engine, request):
    # A shell that runs the tests in the background would have this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    interrupt = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    with engine.connect() as connection:
        # After Ctrl-C, DuckDB waits for its other threads to finish their share.
        connection.exec_driver_sql("set threads = 1")
        interrupt.start()
        with pytest.raises(KeyboardInterrupt):
            connection.exec_driver_sql("select sum(hash(range)) from range(10_000_000_000)")
    with engine.connect() as connection:
        assert connection.exec_driver_sql("select 1").scalar() == 1


def test_alembic_runs_on_autocommit_inside_a_transaction_of_the_caller(engine, monkeypatch):
    monkeypatch.setattr(DefaultImpl, "get_by_dialect", lambda dialect: DefaultImpl)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("begin; create schema versions")
        context = MigrationContext.configure(connection, opts={"version_table_schema": "versions"})
        context._ensure_version_table()
        operations = Operations(context)
        operations.execute("insert into versions.alembic_version values ('0001')")
        operations.create_table("t", sa.Column("id", sa.Integer, primary_key=True))
        operations.add_column("t", sa.Column("note", sa.Text))
        connection.commit()
        assert context.get_current_revision() == "0001"
        assert [c["name"] for c in sa.inspect(connection).get_columns("t")] == ["id", "note"]
        connection.exec_driver_sql("rollback")
    assert not sa.inspect(engine).has_table("t")
