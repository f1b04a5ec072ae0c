"""A SQLAlchemy dialect for DuckDB 2, over connections that a store lends."""

from collections.abc import Callable

import sqlalchemy
from sqlalchemy.dialects import registry

from lmdb_sql.db.dialect_driver import Connection, Lease

registry.register("lmdb_duckdb", "lmdb_sql.db.dialect_base", "DuckDBDialect")


def engine_for(lend: Callable[[], Lease]) -> sqlalchemy.Engine:
    """An engine that holds one lease for each connection that is checked out."""
    return sqlalchemy.create_engine(
        "lmdb_duckdb://", creator=lambda: Connection(lend()), poolclass=sqlalchemy.NullPool
    )
