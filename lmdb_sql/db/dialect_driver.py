"""A DB-API module whose connections run on a lease.

DuckDB's own `cursor()` is a new connection with its own transaction, so it cannot serve.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from typing import Any, Protocol

import duckdb

from lmdb_sql.core.errors import StoreError

# The DB-API's names, which SQLAlchemy looks up. With `$1`, unlike `?`, DuckDB can tell
# that an expression in GROUP BY is the one that was selected.
paramstyle = "numeric_dollar"
Error = duckdb.Error
Binary = bytes


class Lease(Protocol):
    """A native connection, which may be touched only inside `using()`."""

    def using(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]: ...

    def close(self) -> None: ...


class Connection:
    """Begins a transaction at the first statement, unless `autocommit` is set."""

    def __init__(self, lease: Lease) -> None:
        self.autocommit = False
        self._lease = lease
        self._in_transaction = False
        self._failed = False

    def cursor(self) -> "Cursor":
        return Cursor(self)

    @contextmanager
    def statement(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """The native connection, for one statement and its fetch."""
        with self._using() as native:
            if not self.autocommit and not self._in_transaction:
                native.begin()
                self._in_transaction = True
            try:
                yield native
            except BaseException:
                self._failed = self._in_transaction
                raise

    def commit(self) -> None:
        if self._failed:
            # DuckDB would roll back here without a word.
            self.rollback()
            raise duckdb.TransactionException("A statement failed, so nothing was committed.")
        if self._in_transaction:
            with self._using() as native:
                self._in_transaction = False
                native.commit()

    def rollback(self) -> None:
        if self._in_transaction:
            self._failed = True
            # A store that is out of reach has nothing to undo, nor has a transaction that
            # the user's own SQL ended.
            with suppress(StoreError, duckdb.TransactionException), self._using() as native:
                self._in_transaction = self._failed = False
                native.rollback()

    def close(self) -> None:
        with suppress(StoreError):
            self._lease.close()

    @contextmanager
    def _using(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._lease.using() as native:
            try:
                yield native
            except RuntimeError as error:
                if "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise


class Cursor:
    """Fetches each result whole: in DuckDB, the next statement would discard an unfinished one."""

    arraysize = 1
    _rows: Iterator[Any]

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._hold(rowcount=-1)

    def execute(self, statement: str, parameters: Any = None) -> None:
        with self.connection.statement() as native:
            # Text that holds no statement gives None.
            result: Any = native.execute(statement, parameters or None)
            if result is None:
                self._hold(rowcount=-1)
            elif result.rowcount >= 0:
                # The only row is this count.
                self._hold(result.rowcount)
            else:
                rows = result.fetchall()
                self._hold(len(rows), rows, result.description or ())

    def executemany(self, statement: str, parameter_sets: Sequence[Any]) -> None:
        with self.connection.statement() as native:
            self._hold(native.executemany(statement, parameter_sets).rowcount)

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        return list(islice(self._rows, self.arraysize if size is None else size))

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def close(self) -> None:
        self._rows = iter(())

    def _hold(self, rowcount: int, rows: Sequence[Any] = (), columns: Sequence[Any] = ()) -> None:
        self.rowcount = rowcount
        self.description = [(name, str(kind), *rest) for name, kind, *rest in columns] or None
        self._rows = iter(rows)
