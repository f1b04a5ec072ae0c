"""DB-API connections and cursors over a lease.

DuckDB's own `cursor()` is a new connection with its own transaction, so it cannot serve.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from typing import Any, Protocol

import duckdb

from lmdb_sql.errors import StoreError


class Lease(Protocol):
    """A native connection, which may be touched only inside `using()`."""

    def using(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]: ...

    def close(self) -> None: ...


class Connection:
    def __init__(self, lease: Lease) -> None:
        self.autocommit = False
        self._lease = lease
        self._in_transaction = False
        self._failed = False

    def cursor(self) -> "Cursor":
        return Cursor(self)

    @contextmanager
    def working(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """The native connection, in a transaction unless each statement commits itself."""
        with self._lease.using() as native:
            if not self.autocommit and not self._in_transaction:
                native.begin()
                self._in_transaction = True
            try:
                yield native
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
            with self._lease.using() as native:
                self._in_transaction = False
                native.commit()

    def rollback(self) -> None:
        if self._in_transaction:
            self._in_transaction = self._failed = False
            # A store that is out of reach will never commit this transaction.
            with suppress(StoreError), self._lease.using() as native:
                native.rollback()

    def close(self) -> None:
        self._lease.close()


class Cursor:
    """Fetches each result whole: in DuckDB, the next statement would discard an unfinished one."""

    arraysize = 1
    rowcount = -1

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.description: Sequence[Any] | None = None
        self._rows = iter(list[Any]())

    def execute(self, statement: str, parameters: Any = None) -> None:
        with self.connection.working() as native:
            self._rows = iter(native.execute(statement, parameters or None).fetchall())
            columns = native.description or ()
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
