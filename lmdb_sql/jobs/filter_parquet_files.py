"""Writes some rows of a Parquet file again, with the types and codecs that it had."""

import shutil
from contextlib import ExitStack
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

_ROW_GROUP_BYTES = 2**25
_COPY = """
    copy (
        select * exclude (_lmdb_is_chosen)
        from read_parquet($original, hive_partitioning = false)
        positional join marks
        where _lmdb_is_chosen
    ) to $copy (format parquet, compression $codec)
"""


def parquet_writer(name: str, sink: IO[bytes]) -> "_ArrowWriter | _DuckDBWriter":
    from pyarrow import parquet

    with open_seekable(name) as stream:
        try:
            footer = parquet.read_metadata(stream)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{name} is truncated, damaged or not Parquet. ({error})") from None
    if any(column.converted_type == "INTERVAL" for column in footer.schema):
        return _DuckDBWriter(name, footer, sink)
    return _ArrowWriter(footer, sink)


def _codecs(footer: Any) -> list[str]:
    """Gives the codec of each column, counting each field of a nested one."""
    if not footer.num_row_groups:
        return ["snappy"]
    names = (footer.row_group(0).column(at).compression for at in range(footer.num_columns))
    return [{"LZ4_RAW": "lz4", "UNKNOWN": "lz4"}.get(name, name.lower()) for name in names]


class _ArrowWriter(ExitStack):
    def __init__(self, footer: Any, sink: IO[bytes]) -> None:
        super().__init__()
        self._footer, self._sink, self._waiting = footer, sink, list[pa.Table]()
        self._writer: Any = None

    def write(self, rows: pa.Table, is_chosen: list[bool], added: pa.Table) -> None:
        table = table_with(rows_at(rows, np.flatnonzero(is_chosen)), added)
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


class _DuckDBWriter:
    """Arrow cannot write an INTERVAL, so DuckDB copies the chosen rows once all are known."""

    def __init__(self, name: str, footer: Any, sink: IO[bytes]) -> None:
        self._name, self._codec, self._sink = name, _codecs(footer)[0], sink
        self._marks: list[pa.Table] = []

    def write(self, rows: pa.Table, is_chosen: list[bool], added: pa.Table) -> None:
        chosen = np.array(is_chosen, bool)
        places = pa.array(chosen.cumsum() - 1, mask=~chosen)
        columns = {name: added[name].take(places) for name in added.column_names}
        self._marks.append(pa.table({"_lmdb_is_chosen": chosen, **columns}))

    def __enter__(self) -> "_DuckDBWriter":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            return
        marks = pa.concat_tables(self._marks)
        with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as connection:
            # The shard may be compressed, and DuckDB would take a * in its name for a pattern.
            original, copy = Path(folder, "original"), Path(folder, "copy")
            with open_bytes(self._name) as stream, original.open("wb") as file:
                shutil.copyfileobj(stream, file)
            connection.execute("set enable_progress_bar = false")
            connection.register("marks", marks)
            values = {"original": str(original), "copy": str(copy), "codec": self._codec}
            connection.execute(_COPY, values)
            with copy.open("rb") as written:
                shutil.copyfileobj(written, self._sink)
