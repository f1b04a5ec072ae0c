"""One connection to a store: statements with bound values, and DuckDB's errors as ours."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import dirname, isdir
from typing import TYPE_CHECKING, Any

import duckdb
from sqlalchemy import Connection, Row
from sqlalchemy.exc import StatementError

from lmdb_sql.errors import Error, QueryError, StoreError
from lmdb_sql.options import JOB_PREFIX
from lmdb_sql.templates import quote

if TYPE_CHECKING:
    import pyarrow as pa


class _Loan:
    """A table that can be taken back: DuckDB keeps what was registered until the commit."""

    def __init__(self, table: "pa.Table") -> None:
        self.table = table

    def __arrow_c_schema__(self) -> object:
        return self.table.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)


class Session:
    """Each statement commits by itself, except within `transaction()`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._driver: Any = connection.connection.dbapi_connection

    def rows(
        self, statement: str, /, *places: object, **values: object
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        return self.connection.exec_driver_sql(statement, places or values).all()

    def value(self, statement: str, /, **values: object) -> Any:
        return self.connection.exec_driver_sql(statement, values).scalar()

    def run(self, statement: str, /, **values: object) -> None:
        self.connection.exec_driver_sql(statement, values).close()

    def arrow(self, statement: str, values: Any = None) -> "pa.Table":
        import pyarrow as pa

        tables: list[pa.Table | None] = []
        self.connection.exec_driver_sql(statement, values, {"arrow_into": tables})
        return pa.table({}) if tables[0] is None else tables[0]

    @contextmanager
    def holding(self, name: str, table: "pa.Table") -> Iterator[None]:
        """Lets this session's statements read an Arrow table by name."""
        loan = _Loan(table)
        # Only a plain table tells the optimizer its size.
        self._driver.native.register(name, table if self._driver.autocommit else loan)
        try:
            yield
        except BaseException:
            # After an error the connection may refuse even to forget the table.
            self.connection.invalidate()
            raise
        self._driver.native.unregister(name)
        loan.table = table.schema.empty_table()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's changes, or none."""
        self.connection.commit()
        self._driver.autocommit = False
        try:
            with self.connection.begin():
                yield
        finally:
            self._driver.autocommit = True

    def schema(self, name: str) -> str:
        """A schema's full name. The short one is ambiguous in a file that is named like it."""
        return f"{quote(self.value('select current_database()'))}.{quote(name)}"


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except StatementError as error:
        raise _explained(error.orig or error) from None
    except duckdb.Error as error:
        raise _explained(error) from None


def _explained(error: BaseException) -> Error:
    message = str(error).strip()
    headline = message.partition("\n")[0]
    if "No space left" in message or "File too large" in message:
        return StoreError(f"The disk is full. Free some space and try again. ({headline})")
    if isinstance(error, duckdb.OutOfMemoryException):
        return QueryError(
            "Out of memory or temporary space. Raise --memory-limit, lower --threads or give a "
            f"roomier --temp-dir. ({headline})"
        )
    if folder := re.search(rf"""['"](.*/{JOB_PREFIX}[0-9a-f]+)/""", headline):
        if isinstance(error, duckdb.PermissionException) and isdir(folder[1]):
            return QueryError(
                f"The model is external. Open its files with --allow-path {dirname(folder[1])}."
            )
        return StoreError(
            f"A file of an external model is missing or damaged. Mount or move its folder back to "
            f"{folder[1]}, or train the model again. ({headline})"
        )
    if isinstance(error, duckdb.PermissionException):
        return QueryError(f"{headline}. Queries reach only the files named by --allow-path.")
    if "read-only mode" in message:
        return QueryError(
            "The store is open read-only. To change it, use `sql --write`, or connect without "
            "read_only."
        )
    if isinstance(error, duckdb.IOException | duckdb.FatalException):
        return StoreError(message)
    # DuckDB's suggestions would lead with the models' internal schemas.
    return QueryError(re.sub(r"_lmdb_model_[0-9a-f]{32}\.\w+(, (or )?| or )", "", message))
