"""The rows of a data set, to be written again with more columns.

They wait in a scratch file, because buckets, and the columns of JSON, are known only at the end.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.arrow_tables import python_rows, take_rows
from lmdb_sql.files.spool import Spool
from lmdb_sql.files.table_writers import output_format, write_rows, write_tables
from lmdb_sql.files.text_rows import as_text, rows_of
from lmdb_sql.files.writing import Target
from lmdb_sql.store.frames import named_apart
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.passages import Passages

Part: TypeAlias = pa.Table | list[dict[str, Any]]


class WaitingRows:
    def __init__(self, folder: Path, target: Target, added: list[str], prefix: str | None) -> None:
        """With a prefix, the added names are checked as the rows come."""
        self._parts, self._target = Spool(folder / "rows"), target
        self._added, self._prefix = added, prefix
        self._needs_types = output_format(target) == "parquet"
        self._metadata = None
        self.types: dict[str, pa.DataType | None] = {}
        """Of each column so far. None stands for values that only text can hold together."""

    def keeping(self, runs: Iterable[Passages]) -> Iterator[Passages]:
        for run in runs:
            part = pa.table({"text": strings(run.texts)}) if run.original is None else run.original
            self._note_columns(part)
            self._parts.add(part)
            yield run

    def _note_columns(self, part: Part) -> None:
        if isinstance(part, list):
            names = dict.fromkeys(name for row in part for name in row)
            found = {
                name: _type_of(_column(part, name)) if self._needs_types else None for name in names
            }
        else:
            found = {field.name: field.type for field in part.schema}
            self._metadata = part.schema.metadata
        if self._prefix is not None:
            named_apart(self._added, list(found), self._prefix)
        for name, kind in found.items():
            self.types[name] = _common_type(self.types.get(name, kind), kind)

    def write(self, added: pa.Table, raw: bool, places: Any = None) -> None:
        """`places` says which row each added one belongs to, in order, unless one to one."""
        if not self.types:
            raise InputError("There are no rows in the input. Nothing was written.")
        parts = self._beside(added, np.arange(len(added)) if places is None else places)
        if self._needs_types:
            write_tables(self._target, self._tables(parts, added.schema), raw)
        else:
            write_rows(self._target, [*self.types, *added.column_names], self._rows(parts), raw)

    def _beside(self, added: pa.Table, places: Any) -> Iterator[tuple[Part, pa.Table]]:
        done = 0
        for part in self._parts:
            start, end = places.searchsorted([done, done + len(part)])
            own, done = places[start:end] - done, done + len(part)
            if len(own) > len(part):
                part = [part[at] for at in own] if isinstance(part, list) else take_rows(part, own)
            yield part, added[start:end]

    def _rows(self, parts: Iterable[tuple[Part, pa.Table]]) -> Iterator[list[Any]]:
        for part, added in parts:
            rows = part if isinstance(part, list) else python_rows(part)
            for row, more in zip(rows, rows_of([added]), strict=True):
                yield [*map(row.get, self.types), *more]

    def _tables(
        self, parts: Iterable[tuple[Part, pa.Table]], more: pa.Schema
    ) -> Iterator[pa.Table]:
        fields = [
            pa.field(name, pa.large_string() if kind is None else kind)
            for name, kind in self.types.items()
        ]
        schema = pa.schema([*fields, *more], self._metadata)
        yield schema.empty_table()
        for part, added in parts:
            columns = [_typed(part, name, kind) for name, kind in self.types.items()]
            yield pa.table([*columns, *added.columns], schema)


def _column(part: Part, name: str) -> list[Any]:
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


def _typed(part: Part, name: str, kind: pa.DataType | None) -> Any:
    if not isinstance(part, list) and name in part.column_names and part[name].type == kind:
        return part[name]
    return _as_array(_column(part, name), kind)


def _as_array(values: list[Any], kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        return strings([None if value is None else as_text(value) for value in values])
    return pa.array(values, kind)
