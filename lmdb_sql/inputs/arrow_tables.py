"""Parquet files and data frames, through Arrow."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.passage import Passages, ReadOptions, Row
from lmdb_sql.inputs.streams import open_seekable, shown
from lmdb_sql.inputs.tables import passages
from lmdb_sql.inputs.text_fields import choose_text_column

_BATCH_ROWS = 1000


def read_parquet(name: str, options: ReadOptions) -> Iterator[Passages]:
    from pyarrow import parquet

    with open_seekable(name) as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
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


def python_rows(table: pa.Table | pa.RecordBatch) -> list[dict[str, Any]]:
    """A time that Python cannot hold, as with nanoseconds and no pandas, becomes a string."""
    try:
        return list(table.to_pylist())
    except (ValueError, OverflowError):
        rows = zip(*(map(_python, column) for column in table.columns), strict=True)
        return [dict(zip(table.column_names, row, strict=True)) for row in rows]


def _python(value: pa.Scalar) -> Any:
    try:
        return value.as_py()
    except (ValueError, OverflowError):
        if pa.types.is_struct(value.type):
            return {name: _python(inner) for name, inner in value.items()}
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
