"""Writes some rows of a Parquet file again, with the types and codecs that it had."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import duckdb
import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.streams import open_bytes, open_seekable
from lmdb_sql.jobs.added_columns import rows_at, table_with
from lmdb_sql.jobs.filter_shards import Part

Write = Callable[[Part, list[bool], pa.Table], None]
"""Takes some rows, which of them to write, and the columns to add to those."""

_ROW_GROUP_BYTES = 2**25
_COPY = """
    copy (
        select * exclude (_lmdb_is_chosen)
        from read_parquet($original, hive_partitioning = false)
        positional join marks
        where _lmdb_is_chosen
    ) to $copy (format parquet, compression $codec)
"""


def parquet_writer(name: str, sink: IO[bytes]) -> AbstractContextManager[Write]:
    from pyarrow import parquet

    with open_seekable(name) as stream:
        try:
            footer = parquet.read_metadata(stream)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{name} is truncated, damaged or not Parquet. ({error})") from None
    if any(column.converted_type == "INTERVAL" for column in footer.schema):
        return _duckdb_writer(name, _codecs(footer)[0], sink)
    return _ArrowWriter(footer, sink)


def _codecs(footer: Any) -> list[str]:
    """Gives the codec of each column, counting each field of a nested one."""
    if not footer.num_row_groups:
        return ["snappy"]
    names = (footer.row_group(0).column(at).compression for at in range(footer.num_columns))
    return [{"LZ4_RAW": "lz4", "UNKNOWN": "lz4"}.get(name, name.lower()) for name in names]


class _ArrowWriter(ExitStack):
    """Gathers the rows into row groups. The first part, which may be empty, gives the schema."""

    def __init__(self, footer: Any, sink: IO[bytes]) -> None:
        super().__init__()
        self._footer, self._sink, self._waiting = footer, sink, list[pa.Table]()
        self._writer: Any = None

    def __call__(self, part: Part, is_chosen: list[bool], added: pa.Table) -> None:
        table = table_with(rows_at(part.original, np.flatnonzero(is_chosen)), added)
        if self._writer is None:
            self._writer = self.enter_context(self._opened(table.schema))
            self.callback(self._flush)
        self._waiting.append(table)
        if sum(table.nbytes for table in self._waiting) > _ROW_GROUP_BYTES:
            self._flush()

    def _opened(self, schema: pa.Schema) -> Any:
        from pyarrow import parquet

        # Arrow has its own names for the parts of a list, and an empty file shows them.
        parquet.write_metadata(schema, empty := pa.BufferOutputStream())
        paths = [
            one.path for one in parquet.read_metadata(pa.BufferReader(empty.getvalue())).schema
        ]
        known = ["none" if codec == "uncompressed" else codec for codec in _codecs(self._footer)]
        codecs = dict(zip(paths, chain(known, repeat(known[0])), strict=False))
        # Arrow writes either all timestamps as INT96 or none.
        kinds = {
            kind
            for one in self._footer.schema
            for kind in (one.physical_type, one.logical_type.type)
        }
        is_int96 = "INT96" in kinds and "TIMESTAMP" not in kinds
        return parquet.ParquetWriter(
            self._sink, schema, compression=codecs, use_deprecated_int96_timestamps=is_int96
        )

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        if any(map(len, waiting)):
            self._writer.write_table(pa.concat_tables(waiting))


@contextmanager
def _duckdb_writer(name: str, codec: str, sink: IO[bytes]) -> Iterator[Write]:
    """Arrow cannot write an INTERVAL, so DuckDB copies the chosen rows once all are known."""
    marks: list[pa.Table] = []

    def mark(part: Part, is_chosen: list[bool], added: pa.Table) -> None:
        chosen = np.array(is_chosen, bool)
        places = pa.array(chosen.cumsum() - 1, mask=~chosen)
        columns = {column: added[column].take(places) for column in added.column_names}
        marks.append(pa.table({"_lmdb_is_chosen": chosen, **columns}))

    yield mark
    with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as connection:
        # The shard may be compressed, and DuckDB would take a * in its name for a pattern.
        original, copy = Path(folder, "original"), Path(folder, "copy")
        with open_bytes(name) as stream, original.open("wb") as file:
            shutil.copyfileobj(stream, file)
        connection.execute("set enable_progress_bar = false")
        connection.register("marks", pa.concat_tables(marks))
        connection.execute(_COPY, {"original": str(original), "copy": str(copy), "codec": codec})
        with copy.open("rb") as written:
            shutil.copyfileobj(written, sink)
