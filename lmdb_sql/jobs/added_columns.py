"""Puts more columns, such as scores, beside the rows of a data set that is written again."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import pyarrow as pa

from lmdb_sql.files.arrow_tables import python_rows, take_rows
from lmdb_sql.files.text_rows import rows_of

Rows: TypeAlias = pa.Table | list[dict[str, Any]]
"""Rows as they were read: a table if their format has types, and else a dict for each."""


def names_of(rows: Rows) -> list[str]:
    if isinstance(rows, list):
        return list(dict.fromkeys(name for row in rows for name in row))
    return list(rows.column_names)


def records_of(rows: Rows) -> list[dict[str, Any]]:
    return rows if isinstance(rows, list) else python_rows(rows)


def rows_at(rows: Rows, places: Any) -> Any:
    return [rows[at] for at in places] if isinstance(rows, list) else take_rows(rows, places)


def cells_with(rows: Rows, columns: Iterable[str], added: pa.Table) -> Iterator[list[Any]]:
    """Yields each row's values for `columns`, followed by its added ones."""
    for record, more in zip(records_of(rows), rows_of([added]), strict=True):
        yield [*map(record.get, columns), *more]


def table_with(table: pa.Table, added: pa.Table) -> pa.Table:
    schema = pa.schema([*table.schema, *added.schema], table.schema.metadata)
    return pa.table([*table.columns, *added.columns], schema=schema)
