"""Reads an input to its end before any of it enters the store.

That gives its digests, which decide what becomes of it, and finds its faults early.
"""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.fields import field_named
from lmdb_sql.corpus.sources import Source
from lmdb_sql.files.digests import content_of, row_digests, with_weights
from lmdb_sql.files.row_weights import weighed
from lmdb_sql.files.spool import Spool
from lmdb_sql.files.streams import shown
from lmdb_sql.text.arrow import as_json, strings
from lmdb_sql.text.passages import Passages


class StagedInput:
    def __init__(
        self, folder: Path, source: Source, runs: Iterable[Passages], weight_column: str | None
    ) -> None:
        self.tables, self.text_digest = Spool(folder / str(source.source_id)), sha256()
        self.has_text = self.is_table = False
        self.sheet: str | None = None
        self.fields: set[str] = set()
        # A row's place orders it among those of all inputs. A text file is a single row.
        self._source, self._place, self._sum_of_rows = source, source.source_id << 32, 0
        for run in runs:
            self.is_table, self.sheet = run.row_numbers is not None, run.sheet
            self.has_text = self.has_text or any(text and text.strip() for text in run.texts)
            self.fields.update(*run.metadata or [])
            weights, identified = None, run
            if weight_column is not None:
                run, weights = weighed(run, weight_column, shown(source.name))
                identified = with_weights(identified, weights)
            self.text_digest.update(content_of(identified))
            self.tables.add(self._table(run, identified, weights))

    def check_id_column(self, name: str, id_column: str) -> None:
        if not self.is_table:
            raise InputError(f"`id_column=` is for tables, but {name} has no columns.")
        if field_named(id_column, self.fields) is None:
            listed = ", ".join(repr(field[:60]) for field in sorted(self.fields)[:50]) or "none"
            raise InputError(
                f"{name} has no column {id_column!r} for `id_column=`. "
                f"Beside the text, it has: {listed}."
            )

    @property
    def rows_digest(self) -> str | None:
        """A sum does not depend on the order, which a query does not promise."""
        return f"{self._sum_of_rows:x}" if self._sum_of_rows else None

    def _table(self, run: Passages, identified: Passages, weights: list[int] | None) -> pa.Table:
        """`identified` is the run as its digests see it."""
        nothing = [None] * len(run.texts)
        digests = row_digests(identified) if self.is_table and self._source.places else []
        self._sum_of_rows += sum(map(int.from_bytes, digests))
        first, self._place = self._place, self._place + len(nothing) * self.is_table
        columns = {
            "source_id": pa.repeat(self._source.source_id, len(nothing)),
            "place": pa.arange(first, self._place)
            if self.is_table
            else pa.repeat(first, len(nothing)),
            "text": strings(run.texts),
            "source_row": pa.array(run.row_numbers or nothing, pa.int64()),
            "metadata": strings(list(map(as_json, run.metadata)) if run.metadata else nothing),
            "weight": pa.array(weights, pa.int64()) if weights else pa.repeat(1, len(nothing)),
            "row_digest": pa.array(digests or nothing, pa.binary()),
        }
        return pa.table(columns)
