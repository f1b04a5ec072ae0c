import pytest

from lmdb_sql.core.errors import StoreError
from lmdb_sql.db.dialect import engine_for


def test_each_connection_holds_one_lease_until_it_is_returned(lender):
    engine = engine_for(lender)
    with engine.connect(), engine.connect():
        assert len(lender.leases) == 2
    assert lender.leases == []


def test_a_closed_store_refuses_work_but_takes_a_connection_back_quietly(lender, caplog):
    with engine_for(lender).connect() as connection:
        connection.exec_driver_sql("create table t (a integer)")
        lender.on_entry = StoreError("closed")
        with pytest.raises(StoreError, match="closed"):
            connection.exec_driver_sql("select 1")
        with pytest.raises(StoreError, match="closed"):
            connection.commit()
    assert lender.leases == []
    assert caplog.records == []
    assert lender.database.execute("show tables").fetchall() == []


def test_a_failure_after_a_commit_reaches_the_user(lender):
    with engine_for(lender).connect() as connection:
        connection.exec_driver_sql("create table t (a integer)")
        lender.on_exit = StoreError("no checkpoint")
        with pytest.raises(StoreError, match="no checkpoint"):
            connection.commit()
    assert lender.database.execute("show tables").fetchall() == [("t",)]


def test_work_whose_rollback_was_refused_is_never_committed(lender):
    with engine_for(lender).connect() as connection:
        connection.exec_driver_sql("create table t (a integer)")
        lender.on_entry = StoreError("busy")
        connection.rollback()
        lender.on_entry = None
        connection.exec_driver_sql("select 1")
        with pytest.raises(Exception, match="nothing was committed"):
            connection.commit()
    assert lender.database.execute("show tables").fetchall() == []
