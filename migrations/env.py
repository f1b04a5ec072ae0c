"""Runs migrations on the connection, and in the transaction, that lmdb_sql hands over."""

from alembic import context
from alembic.ddl.impl import DefaultImpl


class DuckDBImpl(DefaultImpl):
    __dialect__ = "lmdb_duckdb"
    transactional_ddl = True


context.configure(
    connection=context.config.attributes["connection"],
    version_table_schema="_lmdb",
    version_table_pk=False,
)
context.run_migrations()
