"""Reads an input to its end before any of it enters the store.

That gives its digest, which decides whether it is imported at all, and finds its faults early.
The text waits in an Arrow file, so a pipe is read once and memory stays flat.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from lmdb_sql.inputs.digests import Digest
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.to_arrow import as_json, strings

_SCHEMA = pa.schema(
    [("text", pa.large_string()), ("source_row", pa.int64()), ("metadata", pa.large_string())]
)


class Spool:
    def __init__(self, file: Path, runs: Iterable[Passages]) -> None:
        self._file = file
        self.has_text = False
        self.is_table = False
        self.runs = 0
        digest = Digest()
        with open(file, "wb") as sink, pa.ipc.new_stream(sink, _SCHEMA) as writer:
            for run in runs:
                self.is_table = run.row_numbers is not None
                self.has_text = self.has_text or any(text and text.strip() for text in run.texts)
                self.runs += 1
                digest.add(run)
                writer.write_batch(_batch(run))
        self.digest = str(digest)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        with open(self._file, "rb") as source:
            yield from pa.ipc.open_stream(source)


def _batch(run: Passages) -> pa.RecordBatch:
    nothing = [None] * len(run.texts)
    columns = [
        strings(run.texts),
        pa.array(run.row_numbers or nothing, pa.int64()),
        strings([as_json(cells) for cells in run.metadata] if run.metadata else nothing),
    ]
    return pa.record_batch(columns, _SCHEMA)
