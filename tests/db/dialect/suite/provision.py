"""Gives SQLAlchemy's suite its database."""

from contextlib import nullcontext

import duckdb
import pytest
from sqlalchemy import select
from sqlalchemy.dialects import registry

import lmdb_sql.db.dialect
import lmdb_sql.db.dialect_driver

# The suite names the driver in its URLs.
registry.register("lmdb_duckdb.duckdb", "lmdb_sql.db.dialect_base", "DuckDBDialect")

database = duckdb.connect(
    config={"autoload_known_extensions": False, "enable_external_access": False, "threads": 1}
)
database.execute("create schema test_schema; create schema test_schema_2")


class Lease:
    def __init__(self):
        native = database.cursor()
        self.using = lambda: nullcontext(native)
        self.close = native.close


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart():
    # This module can be imported only once SQLAlchemy's plugin is configured.
    from sqlalchemy.testing import provision

    @provision.update_db_opts.for_db("lmdb_duckdb")
    def connect_by_lease(url, engine_options, options):
        engine_options["creator"] = lambda: lmdb_sql.db.dialect_driver.Connection(Lease())

    @provision.temp_table_keyword_args.for_db("lmdb_duckdb")
    def temporary_table(config, engine):
        return {"prefixes": ["TEMPORARY"]}

    # DuckDB cannot delete a row and its parent in one transaction. Children are the later rows.
    @provision.delete_from_all_tables.for_db("lmdb_duckdb")
    def delete_children_first(connection, config, metadata):
        for table in reversed(metadata.sorted_tables):
            if any(key.references(table) for key in table.foreign_keys):
                (key,) = table.primary_key
                for value in sorted(connection.scalars(select(key)), reverse=True):
                    connection.execute(table.delete().where(key == value))
                    connection.connection.commit()
            connection.execute(table.delete())
            connection.connection.commit()
