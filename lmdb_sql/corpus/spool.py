"""Reads an input to its end before any of it enters the store.

That gives its digest, which decides whether it is imported at all, and finds its faults early.
The text waits in an Arrow file, so a pipe is read once and memory stays flat.
"""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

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
        digest = hashlib.sha256()
        with open(file, "wb") as sink, pa.ipc.new_stream(sink, _SCHEMA) as writer:
            for run in runs:
                self.is_table = run.row_numbers is not None
                self.has_text = self.has_text or any(text and text.strip() for text in run.texts)
                self.runs += 1
                digest.update(_content(run).encode(errors="surrogatepass"))
                writer.write_batch(_batch(run))
        self.digest = digest.hexdigest()

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        with open(self._file, "rb") as source:
            yield from pa.ipc.open_stream(source)


def _content(run: Passages) -> str:
    """What makes two inputs the same: not their format, their line ends or their blank lines."""
    lines = run.texts
    if run.metadata:
        lines = [_row_content(*row) for row in zip(run.texts, run.metadata, strict=True)]
    return "\n".join([*filter(None, lines), ""])


def _row_content(text: str | None, cells: dict[str, Any]) -> str:
    others = (f"\0{name}={value}" for name, value in sorted(cells.items()) if value is not None)
    return "".join([(text or "").replace("\r\n", "\n"), *others])


def _batch(run: Passages) -> pa.RecordBatch:
    nothing = [None] * len(run.texts)
    columns = [
        strings(run.texts),
        pa.array(run.row_numbers or nothing, pa.int64()),
        strings([as_json(cells) for cells in run.metadata] if run.metadata else nothing),
    ]
    return pa.record_batch(columns, _SCHEMA)
