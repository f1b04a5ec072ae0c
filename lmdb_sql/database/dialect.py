"""A small SQLAlchemy dialect for DuckDB 2, which no published dialect supports yet."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import duckdb
from sqlalchemy import Connection
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect

URL = "lmdb_duckdb://"


class DriverConnection:
    """A DuckDB connection with DB-API transactions.

    DuckDB's own `cursor()` is a new connection with its own transaction, so it cannot serve.
    """

    def __init__(self, native: duckdb.DuckDBPyConnection) -> None:
        self.native = native
        self.autocommit = False
        self._in_transaction = False
        self._failed = False

    def cursor(self) -> "Cursor":
        return Cursor(self)

    def run(self, statement: str, parameters: Any, as_arrow: bool) -> Any:
        if not self.autocommit and not self._in_transaction:
            self.native.begin()
            self._in_transaction = True
        try:
            if not as_arrow:
                return self.native.execute(statement, parameters or None).fetchall()
            relation = self.native.sql(statement, params=parameters or None)
            return None if relation is None else relation.to_arrow_table()
        except BaseException as error:
            self._failed = self._in_transaction
            if isinstance(error, RuntimeError) and "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def commit(self) -> None:
        if self._failed:
            # DuckDB would roll back here without a word.
            self.rollback()
            raise duckdb.TransactionException("A statement failed, so nothing was committed.")
        if self._in_transaction:
            self._in_transaction = False
            self.native.commit()

    def rollback(self) -> None:
        if self._in_transaction:
            self._in_transaction = self._failed = False
            self.native.rollback()

    def close(self) -> None:
        self.native.close()


class Cursor:
    """Fetches each result whole: in DuckDB, the next statement would discard an unfinished one."""

    arraysize = 1
    rowcount = -1

    def __init__(self, connection: DriverConnection) -> None:
        self.connection = connection
        self.description: Sequence[Any] | None = None
        self._rows = iter(list[Any]())

    def execute(self, statement: str, parameters: Any = None) -> None:
        self._rows = iter(self.connection.run(statement, parameters, as_arrow=False))
        columns = self.connection.native.description or ()
        self.description = [(name, str(kind), *rest) for name, kind, *rest in columns] or None

    def executemany(self, statement: str, parameter_sets: Sequence[Any]) -> None:
        for parameters in parameter_sets:
            self.execute(statement, parameters)

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return list(islice(self._rows, size or self.arraysize))

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def close(self) -> None:
        self._rows = iter(())


class DuckDBDialect(DefaultDialect):
    name = "lmdb_duckdb"
    driver = "duckdb"
    default_paramstyle = "qmark"
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_multivalues_insert = True
    supports_sane_rowcount = False
    supports_sane_multi_rowcount = False
    postfetch_lastrowid = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        """With the execution option `arrow_into`, appends the result to that list, as Arrow."""
        tables = context.execution_options.get("arrow_into") if context else None
        if tables is None:
            cursor.execute(statement, parameters)
        else:
            tables.append(cursor.connection.run(statement, parameters, as_arrow=True))

    def get_isolation_level_values(self, dbapi_conn: Any) -> Any:
        return ["AUTOCOMMIT", "REPEATABLE READ"]

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        return "AUTOCOMMIT" if dbapi_connection.autocommit else "REPEATABLE READ"

    def set_isolation_level(self, dbapi_connection: Any, level: Any) -> None:
        dbapi_connection.autocommit = level == "AUTOCOMMIT"

    def has_table(
        self, connection: Connection, table_name: str, schema: str | None = None, **options: Any
    ) -> bool:
        found = connection.exec_driver_sql(
            "select 1 from information_schema.tables where table_catalog = current_database()"
            " and table_schema = ? and table_name = ?",
            (schema or "main", table_name),
        )
        return found.first() is not None


registry.register("lmdb_duckdb", __name__, "DuckDBDialect")
