"""A store's views and macros on the user's own DuckDB connection."""

import duckdb

from lmdb_sql.core.errors import StoreError, UsageError
from lmdb_sql.core.options import DEFAULT_WAIT, StrPath
from lmdb_sql.core.templates import literal, quote
from lmdb_sql.db.settings import absolute
from lmdb_sql.db.shared_connection import is_open
from lmdb_sql.store.store import connect

CATALOG = "lmdb_store"


def attach(
    connection: duckdb.DuckDBPyConnection, path: StrPath, *, wait: float = DEFAULT_WAIT
) -> None:
    """Makes a store's views and macros work on your own DuckDB connection.

    The store is attached read-only, as `lmdb_store`. A macro looks its tables up by their schemas,
    so all of those join the search path, after the connection's own.

    Args:
        connection: Your connection.
        path: The store's file.
        wait: How many seconds to wait if another process has the store locked.
    """
    file = absolute(path)
    attached = _attached(connection)
    if attached not in (None, str(file)):
        raise UsageError(
            f"This connection has the store {attached}, whose macros would read another's tables. "
            "Call `lmdb_sql.detach` first, or use another connection."
        )
    if attached is None:
        if is_open(file):
            raise UsageError(f"{file} is open in this process. Close that store first.")
        connect(file, read_only=True, wait=wait).close()  # It may be no store, or an old one.
    try:
        connection.execute(f"attach if not exists {literal(file)} as {CATALOG} (read_only)")
        schemas = connection.execute(
            "select schema_name from duckdb_schemas() where database_name = ? "
            "order by schema_name <> 'main' asc, schema_name asc",
            [CATALOG],
        ).fetchall()
        ours = [f"{CATALOG}.{quote(schema)}" for (schema,) in schemas]
        connection.execute("set search_path = ?", [",".join([_own_path(connection), *ours])])
    except duckdb.Error as error:
        raise StoreError(f"Cannot attach {file}. {error}") from None


def detach(connection: duckdb.DuckDBPyConnection) -> None:
    """Undoes `attach`, so that the store can be written again.

    Args:
        connection: The connection that has the store attached.
    """
    if _attached(connection):
        connection.execute("set search_path = ?", [_own_path(connection)])
        connection.execute(f"detach {CATALOG}")


def _attached(connection: duckdb.DuckDBPyConnection) -> str | None:
    if not isinstance(connection, duckdb.DuckDBPyConnection):
        raise UsageError(f"Expected a DuckDB connection, but got {type(connection).__name__}.")
    rows = connection.execute(
        "select path from duckdb_databases() join duckdb_schemas() using (database_name) "
        "where schema_name = '_lmdb'"
    ).fetchall()
    return str(rows[0][0]) if rows else None


def _own_path(connection: duckdb.DuckDBPyConnection) -> str:
    [(path, database)] = connection.execute(
        "select current_setting('search_path'), current_database()"
    ).fetchall()
    return str(path).partition(f",{CATALOG}.")[0] or f"{quote(database)}.main"
