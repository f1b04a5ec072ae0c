"""The rows of a data set, to be written again with more columns.

They wait in a scratch file, because buckets, and the columns of JSON, are known only at the end.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.arrow_tables import python_rows
from lmdb_sql.files.spool import Spool
from lmdb_sql.files.table_writers import output_format, write_rows, write_tables
from lmdb_sql.files.text_rows import as_text
from lmdb_sql.files.writing import Target
from lmdb_sql.jobs.added_columns import Rows, cells_with, names_of, rows_at, table_with
from lmdb_sql.store.frames import named_apart
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.passages import Passages


class WaitingRows:
    def __init__(self, folder: Path, target: Target, added: list[str], prefix: str | None) -> None:
        """A prefix of None is chosen at the end. With any other, a clash of names fails at once."""
        self._parts, self._target = Spool(folder / "rows"), target
        self._added, self._prefix = added, prefix
        self._needs_types = output_format(target) == "parquet"
        self._metadata = None
        self._types: dict[str, pa.DataType | None] = {}
        """The type of each column so far, or None if its values are so mixed that it is text."""

    def keeping(self, runs: Iterable[Passages]) -> Iterator[Passages]:
        for run in runs:
            part = pa.table({"text": strings(run.texts)}) if run.original is None else run.original
            self._note_columns(part)
            self._parts.add(part)
            yield run

    def _note_columns(self, part: Rows) -> None:
        if isinstance(part, list):
            found = dict.fromkeys(names_of(part))
            if self._needs_types:
                found = {name: _type_of(_column(part, name)) for name in found}
        else:
            found = {field.name: field.type for field in part.schema}
            self._metadata = part.schema.metadata
        if self._prefix is not None:
            named_apart(self._added, list(found), self._prefix)
        for name, kind in found.items():
            self._types[name] = _common_type(self._types.get(name, kind), kind)

    def write(self, found: pa.Table, raw: bool, places: Any = None) -> int:
        """Writes the rows with the added columns of `found`, and returns how many it wrote.

        `places` says which row each one of `found` belongs to, unless they go one to one.
        """
        if not self._types:
            raise InputError("There are no rows in the input. Nothing was written.")
        present = list(self._types)
        names = named_apart(self._added, present, self._prefix)
        added = found.select(self._added).rename_columns(names)
        parts = self._beside(added, np.arange(len(added)) if places is None else places)
        if self._needs_types:
            write_tables(self._target, self._tables(parts, added[:0]), raw)
        else:
            rows = (row for part, more in parts for row in cells_with(part, present, more))
            write_rows(self._target, [*present, *added.column_names], rows, raw)
        return len(added)

    def _beside(self, added: pa.Table, places: Any) -> Iterator[tuple[Rows, pa.Table]]:
        done = 0
        for part in self._parts:
            start, end = places.searchsorted([done, done + len(part)])
            own, done = places[start:end] - done, done + len(part)
            yield rows_at(part, own) if len(own) > len(part) else part, added[start:end]

    def _tables(
        self, parts: Iterable[tuple[Rows, pa.Table]], empty: pa.Table
    ) -> Iterator[pa.Table]:
        fields = [
            pa.field(name, pa.large_string() if kind is None else kind)
            for name, kind in self._types.items()
        ]
        schema = pa.schema(fields, self._metadata)
        yield table_with(schema.empty_table(), empty)
        for part, added in parts:
            columns = [_typed(part, name, kind) for name, kind in self._types.items()]
            yield table_with(pa.table(columns, schema), added)


def _column(part: Rows, name: str) -> list[Any]:
    if not isinstance(part, list):
        part = python_rows(part.select([name])) if name in part.column_names else [{}] * len(part)
    return [row.get(name) for row in part]


def column_of(values: list[Any]) -> pa.Array:
    """Values of mixed types become text."""
    return _as_array(values, _type_of(values))


def _type_of(values: list[Any]) -> pa.DataType | None:
    try:
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
        return None
    return None if "struct" in str(kind) else kind


def _common_type(one: pa.DataType | None, other: pa.DataType | None) -> pa.DataType | None:
    if one is None or other is None or one == other:
        return None if one is None else other
    schemas = [pa.schema([("column", kind)]) for kind in (one, other)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return None


def _typed(part: Rows, name: str, kind: pa.DataType | None) -> Any:
    if not isinstance(part, list) and name in part.column_names and part[name].type == kind:
        return part[name]
    return _as_array(_column(part, name), kind)


def _as_array(values: list[Any], kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        return strings([None if value is None else as_text(value) for value in values])
    return pa.array(values, kind)
