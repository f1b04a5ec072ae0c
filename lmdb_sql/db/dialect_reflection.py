"""Answers SQLAlchemy's inspector from DuckDB's catalog."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, exc
from sqlalchemy.engine.default import DefaultDialect

from lmdb_sql.db.dialect_types import type_named

Schema = str | None
# Temporary objects are in a database of their own, and hide others of the same name.
_IN_SCHEMA = """
    database_name = current_database()
        and lower(schema_name) = lower(coalesce($1, current_schema()))
    or database_name = 'temp' and $1 is null
"""


class Catalog:
    """Keeps what it reads in the inspector's cache, so that many tables cost few queries."""

    def __init__(self, connection: Connection, schema: str | None, options: dict[str, Any]) -> None:
        self._connection = connection
        self._schema = schema
        cache = options.get("info_cache")
        self._cache: dict[Any, Sequence[Any]] = {} if cache is None else cache

    def schemas(self) -> list[str]:
        rows = self._read("from duckdb_schemas() where database_name = current_database()")
        return sorted(row.schema_name for row in rows)

    def rows(self, kind: str) -> Sequence[Any]:
        """The schema's rows of `duckdb_tables()`, `duckdb_columns()` and so on."""
        plural = "indexes" if kind == "index" else f"{kind}s"
        return self._read(f"from duckdb_{plural}() where {_IN_SCHEMA}", self._schema)

    def names(self, kind: str, temporary: bool = False) -> list[str]:
        found = (row for row in self.rows(kind) if row.temporary == temporary)
        return sorted(getattr(row, f"{kind}_name") for row in found)

    def find(self, name: str, *kinds: str) -> Any:
        """The object that a query would mean by the name, or None."""
        # DuckDB ignores the case of ASCII letters only, as `bytes.lower` does.
        found = [
            row
            for kind in kinds
            for row in self.rows(kind)
            if getattr(row, f"{kind}_name").encode().lower() == name.encode().lower()
        ]
        return max(found, key=lambda row: row.temporary, default=None)

    def relation(self, name: str, kinds: Sequence[str] = ("table", "view")) -> Any:
        if (found := self.find(name, *kinds)) is None:
            raise exc.NoSuchTableError(f"{self._schema}.{name}" if self._schema else name)
        return found

    def parts(self, name: str, kind: str) -> list[Any]:
        """The columns, constraints or indexes of a table or view."""
        path = _path(self.relation(name))
        return [row for row in self.rows(kind) if _path(row) == path]

    def describe(self, name: str) -> Sequence[Any]:
        """The columns as a query sees them; the catalog has a view's as they once were."""
        quote = self._connection.dialect.identifier_preparer.quote_identifier
        return self._read("describe " + ".".join(map(quote, _path(self.relation(name)))))

    def _read(self, query: str, *parameters: Any) -> Sequence[Any]:
        key = (query, parameters)
        if key not in self._cache:
            self._cache[key] = self._connection.exec_driver_sql(query, parameters).all()
        return self._cache[key]


def _path(row: Any) -> tuple[str, str, str]:
    return row.database_name, row.schema_name, getattr(row, "table_name", None) or row.view_name


class Reflection(DefaultDialect):
    def get_schema_names(self, connection: Connection, **kw: Any) -> list[str]:
        return Catalog(connection, None, kw).schemas()

    def get_table_names(self, connection: Connection, schema: Schema = None, **kw: Any) -> Any:
        return Catalog(connection, schema, kw).names("table")

    def get_view_names(self, connection: Connection, schema: Schema = None, **kw: Any) -> Any:
        return Catalog(connection, schema, kw).names("view")

    def get_sequence_names(self, connection: Connection, schema: Schema = None, **kw: Any) -> Any:
        return Catalog(connection, schema, kw).names("sequence")

    def get_temp_table_names(self, connection: Connection, schema: Schema = None, **kw: Any) -> Any:
        return Catalog(connection, schema, kw).names("table", temporary=True)

    def get_temp_view_names(self, connection: Connection, schema: Schema = None, **kw: Any) -> Any:
        return Catalog(connection, schema, kw).names("view", temporary=True)

    def has_table(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> bool:
        self._ensure_has_table_connection(connection)
        return Catalog(connection, schema, kw).find(table_name, "table", "view") is not None

    def has_sequence(
        self, connection: Connection, sequence_name: str, schema: Schema = None, **kw: Any
    ) -> bool:
        return Catalog(connection, schema, kw).find(sequence_name, "sequence") is not None

    def get_view_definition(
        self, connection: Connection, view_name: str, schema: Schema = None, **kw: Any
    ) -> Any:
        return Catalog(connection, schema, kw).relation(view_name, ["view"]).sql

    def get_table_comment(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> Any:
        return {"text": Catalog(connection, schema, kw).relation(table_name).comment}

    def get_columns(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> list[Any]:
        catalog = Catalog(connection, schema, kw)
        stored = {row.column_name: row for row in catalog.parts(table_name, "column")}
        return [_column(row, stored.get(row.column_name)) for row in catalog.describe(table_name)]

    def get_pk_constraint(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> Any:
        for key in _constraints(Catalog(connection, schema, kw), table_name, "PRIMARY KEY"):
            return {"name": key.constraint_name, "constrained_columns": key.constraint_column_names}
        return {"name": None, "constrained_columns": []}

    def get_foreign_keys(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> list[Any]:
        return [
            {
                "name": key.constraint_name,
                "constrained_columns": key.constraint_column_names,
                # A foreign key cannot leave its schema.
                "referred_schema": schema,
                "referred_table": key.referenced_table,
                "referred_columns": key.referenced_column_names,
                "options": {},
            }
            for key in _constraints(Catalog(connection, schema, kw), table_name, "FOREIGN KEY")
        ]

    def get_unique_constraints(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> list[Any]:
        return [
            {"name": key.constraint_name, "column_names": key.constraint_column_names}
            for key in _constraints(Catalog(connection, schema, kw), table_name, "UNIQUE")
        ]

    def get_check_constraints(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> list[Any]:
        return [
            {"name": check.constraint_name, "sqltext": check.expression}
            for check in _constraints(Catalog(connection, schema, kw), table_name, "CHECK")
        ]

    def get_indexes(
        self, connection: Connection, table_name: str, schema: Schema = None, **kw: Any
    ) -> list[Any]:
        indexes = Catalog(connection, schema, kw).parts(table_name, "index")
        return [_index(connection, row) for row in sorted(indexes, key=lambda row: row.index_name)]


def _constraints(catalog: Catalog, table: str, kind: str) -> list[Any]:
    return [row for row in catalog.parts(table, "constraint") if row.constraint_type == kind]


def _column(described: Any, stored: Any) -> dict[str, Any]:
    column = {
        "name": described.column_name,
        "type": type_named(described.column_type),
        "nullable": described.null == "YES",
        "default": described.default,
        "autoincrement": (described.default or "").startswith("nextval("),
        "comment": stored and stored.comment,
    }
    if stored and stored.is_generated:
        # DuckDB wraps the expression in a cast to the column's type.
        cast = re.fullmatch(r"CAST\((.*) AS (.*)\)", stored.generation_expression, re.DOTALL)
        text = cast[1] if cast and cast[2] == stored.data_type else stored.generation_expression
        column |= {"default": None, "computed": {"sqltext": text, "persisted": False}}
    return column


def _index(connection: Connection, row: Any) -> dict[str, Any]:
    # The catalog holds the list as text.
    query = "select cast(? as varchar[])"
    terms = connection.exec_driver_sql(query, (row.expressions,)).scalar_one()
    names = [_column_name(term) for term in terms]
    index = {
        "name": row.index_name,
        "unique": row.is_unique,
        "column_names": names,
        "dialect_options": {},
    }
    if None in names:
        index["expressions"] = [name or term for name, term in zip(names, terms, strict=True)]
    return index


def _column_name(term: str) -> str | None:
    if match := re.fullmatch(r'"((?:[^"]|"")*)"', term):
        return match[1].replace('""', '"')
    return None if "(" in term else term
