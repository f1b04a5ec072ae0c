"""Reads an input to its end before any of it enters the store.

That gives its digest, which decides whether it is imported at all, and finds its faults early.
"""

import errno
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from lmdb_sql.errors import StoreError
from lmdb_sql.inputs.digests import Digest, row_digests
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.spool import Spool
from lmdb_sql.inputs.to_arrow import as_json, strings


class WholeInput:
    def __init__(self, folder: Path, runs: Iterable[Passages], has_ids: bool = False) -> None:
        self.tables, self.digest = Spool(folder / "input"), Digest()
        self.has_text = self.is_table = False
        self.rows = 0
        self.fields: set[str] = set()
        """Those of its metadata, if it has ids."""
        try:
            for run in runs:
                self.is_table = run.row_numbers is not None
                self.has_text = self.has_text or any(text and text.strip() for text in run.texts)
                self.rows += len(run.texts)
                self.digest.add(run)
                if has_ids:
                    self.fields.update(*run.metadata or [])
                self.tables.add(_table(run, has_ids))
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise StoreError(
                f"Cannot write to {folder.parent}: {error.strerror}. Free some space, or give "
                "another `temp_dir=`. Nothing was imported."
            ) from None


def _table(run: Passages, has_ids: bool) -> pa.Table:
    nothing = [None] * len(run.texts)
    rows = pa.array(run.row_numbers or nothing, pa.int64())
    metadata = strings([as_json(cells) for cells in run.metadata] if run.metadata else nothing)
    digests = pa.array(row_digests(run) if has_ids else nothing, pa.binary())
    columns = [strings(run.texts), rows, metadata, digests]
    return pa.table(columns, ["text", "source_row", "metadata", "row_digest"])
