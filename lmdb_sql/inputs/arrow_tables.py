"""Parquet files and data frames, through Arrow."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.passage import Passages, ReadOptions, Row
from lmdb_sql.inputs.streams import open_seekable, shown
from lmdb_sql.inputs.tables import choose_text_column, passages

_BATCH_ROWS = 1000


def read_parquet(name: str, options: ReadOptions) -> Iterator[Passages]:
    from pyarrow import parquet

    with open_seekable(name) as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            batches = file.iter_batches(_BATCH_ROWS)
            yield from _passages(file.schema_arrow, batches, shown(name), options)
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
        yield from _passages(
            reader.schema, reader, "the table", ReadOptions(text_column=text_column)
        )
    except (pa.ArrowException, ValueError) as error:
        raise InputError(
            f"The table cannot be read as Arrow. Give each column one type and name; "
            f"a single column goes to import_texts. ({error})"
        ) from None


def _passages(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], name: str, options: ReadOptions
) -> Iterator[Passages]:
    # pandas adds an index without a name as a column; the user never saw one.
    columns = [column for column in schema.names if not column.startswith("__index_level_")]
    if options.wants_text:
        choose_text_column(columns, name, options.text_column)
    unread = schema.empty_table()

    def rows() -> Iterator[Row]:
        nonlocal unread
        number = 0
        for batch in batches:
            unread = pa.concat_tables([unread, pa.table(batch)])
            for start in range(0, len(batch), _BATCH_ROWS):
                for cells in batch.slice(start, _BATCH_ROWS).select(columns).to_pylist():
                    number += 1
                    yield Row(number, cells)

    if options.is_verbatim:
        yield Passages([], [], [], unread)  # Even a table without rows has columns.
    for run in passages(rows(), name, options):
        original, unread = unread.slice(0, len(run.texts)), unread.slice(len(run.texts))
        yield run._replace(original=original)
