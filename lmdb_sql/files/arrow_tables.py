"""Parquet files and data frames, through Arrow."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.files.streams import open_seekable, shown
from lmdb_sql.files.tables import passages
from lmdb_sql.files.text_fields import choose_text_column
from lmdb_sql.text.passages import Passages, ReadOptions, Row

_BATCH_ROWS = 1000
# DuckDB stores an infinite date or timestamp as the largest number of its width.
_INFINITY = {32: 2**31 - 1, 64: 2**63 - 1}


def read_parquet(name: str, options: ReadOptions) -> Iterator[Passages]:
    from pyarrow import parquet

    with open_seekable(name) as stream:
        try:
            # In nanoseconds, the default, Spark's times would wrap around outside 1677 to 2262.
            file = parquet.ParquetFile(
                stream, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            batches = file.iter_batches(_BATCH_ROWS)
            yield from passages_of(file.schema_arrow, batches, shown(name), options)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{shown(name)} is truncated, damaged or not Parquet. ({error})"
            ) from None


def read_frame(frame: Any, text_column: str | None) -> Iterator[Passages]:
    """Reads anything that offers the Arrow stream interface, as pandas and Polars do."""
    if not hasattr(frame, "__arrow_c_stream__"):
        raise UsageError(
            f"import_table takes a pandas, Polars or Arrow table, not {type(frame).__name__}."
        )
    try:
        reader = pa.RecordBatchReader.from_stream(frame)
        yield from passages_of(
            reader.schema, reader, "the table", ReadOptions(text_column=text_column)
        )
    except (pa.ArrowException, ValueError) as error:
        raise InputError(
            f"The table cannot be read as Arrow. Give each column one type and name; "
            f"a single column goes to import_texts. ({error})"
        ) from None


def take_rows(table: pa.Table, places: Any) -> pa.Table:
    """Does what `table.take` does, which Arrow lacks for `string_view` and `binary_view`."""
    plain = pa.schema(map(_without_views, table.schema))
    if plain == table.schema:
        return table.take(places)
    return table.cast(plain).take(places).cast(table.schema)


def _without_views(field: pa.Field) -> pa.Field:
    kind = field.type
    if isinstance(kind, pa.BaseExtensionType):
        stored = field.with_type(kind.storage_type)
        return field if _without_views(stored) == stored else _without_views(stored)
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_without_views, kind))
    elif pa.types.is_map(kind):
        kind = pa.map_(_without_views(kind.key_field), _without_views(kind.item_field))
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_without_views(kind.value_field), kind.list_size)
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_without_views(kind.value_field))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_views(kind.value_field))
    plain = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    return field.with_type(plain.get(str(kind), kind))


def python_rows(table: pa.Table | pa.RecordBatch) -> list[dict[str, Any]]:
    """Gives each row as a dict. A time that Python cannot hold becomes a string."""
    if not any(map(_has_infinity, table.columns)):
        with suppress(ValueError, OverflowError):  # Without pandas, nanoseconds fail too.
            return list(table.to_pylist())
    rows = zip(*(map(_python, column) for column in table.columns), strict=True)
    return [dict(zip(table.column_names, row, strict=True)) for row in rows]


def _has_infinity(column: Any) -> bool:
    """Looks for an infinite time in nanoseconds, which pandas would take for a day in 2262."""
    if "timestamp[ns" not in str(column.type):
        return False
    if pa.types.is_struct(column.type):
        return any(map(_has_infinity, column.flatten()))
    if pa.types.is_list(column.type):
        return _has_infinity(pc.list_flatten(column))
    return pa.types.is_timestamp(column.type) and any(map(_infinity, pc.min_max(column).values()))


def _infinity(value: pa.Scalar) -> str | None:
    if not (pa.types.is_timestamp(value.type) or pa.types.is_date(value.type)):
        return None
    largest = _INFINITY[value.type.bit_width]
    return {largest: "infinity", -largest: "-infinity"}.get(value.value)


def _python(value: pa.Scalar) -> Any:
    if value.is_valid and pa.types.is_struct(value.type):
        return {name: _python(inner) for name, inner in value.items()}
    if value.is_valid and pa.types.is_list(value.type):
        return list(map(_python, value.values))
    try:
        return _infinity(value) or value.as_py()
    except (ValueError, OverflowError):
        if pa.types.is_nested(value.type):
            return list(map(_python, value.values))
        if pa.types.is_duration(value.type):
            return f"{value.value} {value.type.unit}"
        if pa.types.is_temporal(value.type):
            return value.cast(pa.string()).as_py().replace(" ", "T")
        raise


def passages_of(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], name: str, options: ReadOptions
) -> Iterator[Passages]:
    # pandas adds an index without a name as a column; the user never saw one.
    columns = [column for column in schema.names if not column.startswith("__index_level_")]
    unread = schema.empty_table()

    def rows() -> Iterator[Row]:
        nonlocal unread
        number = 0
        for batch in batches:
            unread = pa.concat_tables([unread, pa.table(batch)])
            for start in range(0, len(batch), _BATCH_ROWS):
                for cells in python_rows(batch.slice(start, _BATCH_ROWS).select(columns)):
                    number += 1
                    yield Row(number, cells)
        is_flat = not any(pa.types.is_nested(kind) for kind in schema.types)
        if options.wants_text and is_flat and not number:
            choose_text_column(columns, name, options.text_column)

    if options.is_verbatim:
        yield Passages([], [], [], unread)  # Even a table without rows has columns.
    for run in passages(rows(), name, options):
        original, unread = unread.slice(0, len(run.texts)), unread.slice(len(run.texts))
        yield run._replace(original=original)
