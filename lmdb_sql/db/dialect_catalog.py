"""Looks up one schema's objects in DuckDB's catalog."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, exc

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
