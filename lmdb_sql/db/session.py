"""One of DuckDB's connections to a store: statements with bound values."""

from collections import namedtuple
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection, Statement

from lmdb_sql.core.errors import Error
from lmdb_sql.core.templates import quote
from lmdb_sql.db.failures import translated_errors
from lmdb_sql.db.settings import OWN_SESSION
from lmdb_sql.db.shared_connection import SharedConnection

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


@lru_cache(256)
def _row_type(*columns: str) -> Any:
    return namedtuple("Row", columns, rename=True)


class Session:
    """The store itself changes only within `transaction()`."""

    def __init__(self, shared: SharedConnection, is_users: bool = False) -> None:
        self.shared = shared
        with translated_errors():
            self._native = shared.cursor()
            if not is_users:
                self._native.execute(OWN_SESSION).fetchall()
        self._is_in_transaction = False
        self._made: set[str] = set()

    @contextmanager
    def native(self) -> Iterator[DuckDBPyConnection]:
        self.shared.check()
        yield self._native

    def rows(self, statement: str, /, *places: object, **values: object) -> list[Any]:
        """Runs a statement, and returns its rows as named tuples."""
        with translated_errors(), self.native() as native:
            rows = native.execute(statement, places or values or None).fetchall()
            row_type = _row_type(*(column[0] for column in native.description or ()))
        return list(map(row_type._make, rows))

    def parsed(self, statement: str) -> Statement:
        """Parses a statement for any session to run, which saves a quarter of a small query."""
        with translated_errors(), self.native() as native:
            return native.extract_statements(statement)[0]

    def columns(self, statement: str | Statement, /, *places: object) -> dict[str, Any]:
        """Returns the columns as numpy arrays, which are masked where they have NULL."""
        with translated_errors(), self.native() as native:
            return dict(native.execute(statement, places or None).fetchnumpy())

    def value(self, statement: str, /, **values: object) -> Any:
        rows = self.rows(statement, **values)
        return rows[0][0] if rows else None

    def setting(self, name: str) -> Any:
        return self.value("select current_setting($name)", name=name)

    def run(self, statement: str, /, **values: object) -> None:
        self.rows(statement, **values)

    def add_to(self, table: str, select: str, /, **values: object) -> None:
        """Adds rows to a temporary table of this session, which the first call creates."""
        start = f"insert into {table}" if table in self._made else f"create temp table {table} as"
        self.run(f"{start} {select}", **values)
        self._made.add(table)

    def tidy(self, statement: str) -> None:
        """Cleans up on a connection of its own. A failure must not hide the error before it."""
        with suppress(Error), Session(self.shared) as other:
            other.run(statement)

    def arrow(self, statement: str, values: Any = None, /, **named: object) -> "pa.Table":
        import pyarrow as pa

        with translated_errors(), self.native() as native:
            relation = native.sql(statement, params=values or named or None)
            return pa.table({}) if relation is None else relation.to_arrow_table()

    @contextmanager
    def holding(self, name: str, table: "pa.Table") -> Iterator[None]:
        """Lets this session's statements read an Arrow table by name. An error ends the session."""
        loan = _Loan(table)
        with translated_errors(), self.native() as native:
            # Only a plain table tells the optimizer its size.
            native.register(name, loan if self._is_in_transaction else table)
        yield
        with translated_errors(), self.native() as native:
            native.unregister(name)
        loan.table = table.schema.empty_table()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits all of the block's changes, or none."""
        self.run("begin")
        self._is_in_transaction = True
        try:
            yield
            self.run("select 1")  # After an error, DuckDB's commit rolls back without a word.
            with self.shared.changing():
                self.run("commit")
        except BaseException:
            self.roll_back()
            raise
        finally:
            self._is_in_transaction = False

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """The block sees its own changes, and none of them lasts."""
        self.run("begin")
        try:
            yield
        finally:
            self.roll_back()

    def roll_back(self) -> bool:
        """Returns whether there was a transaction to undo."""
        try:
            self.run("rollback")
        except Error:
            return False
        return True

    def schema(self, name: str) -> str:
        """A schema's full name. The short one is ambiguous in a file that is named like it."""
        return f"{quote(self.shared.catalog)}.{quote(name)}"

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        if not self.shared.is_inherited:
            self._native.close()
