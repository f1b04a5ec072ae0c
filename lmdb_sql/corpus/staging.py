"""Reads every input to its end before any of it enters the store.

That gives its digests, which decide what becomes of it, and finds its faults early.
"""

from collections.abc import Iterable
from hashlib import sha256
from itertools import repeat
from operator import mul
from pathlib import Path

import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.fields import field_named
from lmdb_sql.corpus.sources import Source
from lmdb_sql.files.digests import content_of, row_digests
from lmdb_sql.files.spool import Spool
from lmdb_sql.files.streams import shown
from lmdb_sql.text.arrow import as_json, strings
from lmdb_sql.text.passages import Passages


class Staging:
    """Keeps the rows of all inputs in one file, and their passages in another.

    `place` links the two, and orders the rows. A text file is a single row with many passages.
    """

    def __init__(self, folder: Path, id_column: str | None) -> None:
        self.rows, self.passages = Spool(folder / "rows"), Spool(folder / "passages")
        self._id_column = id_column

    def add(self, source: Source, runs: Iterable[Passages]) -> tuple[Source, bool]:
        """Returns the source with its sheet and digests, and whether it has anything to import."""
        text_digest, sum_of_rows, fields = sha256(), 0, set[str]()
        place, has_rows = source.source_id << 32, False
        for number, run in enumerate(runs):
            is_table, size, texts = run.row_numbers is not None, len(run.texts), run.counted_texts
            if self._id_column and not is_table:
                raise InputError(
                    f"`id_column=` is for tables, but {shown(source.name)} has no columns."
                )
            has_rows |= bool(self._id_column) or any(text and text.strip() for text in texts)
            source = source._replace(sheet=run.sheet.casefold()) if run.sheet else source
            fields.update(*run.metadata or [])
            text_digest.update(
                content_of(run) + (str(run.weights).encode() if run.weights else b"")
            )
            digests = row_digests(run) if is_table and source.places else []
            sum_of_rows += sum(map(mul, map(int.from_bytes, digests), run.weights or repeat(1)))
            places = pa.arange(place, place + size) if is_table else pa.repeat(place, size)
            self.passages.add(pa.table({"place": places, "text": strings(texts)}))
            if is_table or number == 0:
                self.rows.add(_rows(source, run, places if is_table else places[:1], digests))
            place += size if is_table else 0
        if has_rows and self._id_column and field_named(self._id_column, fields) is None:
            listed = ", ".join(repr(field[:60]) for field in sorted(fields)[:50]) or "none"
            raise InputError(
                f"{shown(source.name)} has no column {self._id_column!r} for `id_column=`. "
                f"Beside the text, it has: {listed}."
            )
        if has_rows and source.places:
            # A sum does not depend on the order of the rows, which a query does not promise.
            rows_digest = f"{sum_of_rows:x}" if sum_of_rows else None
            source = source._replace(text_digest=text_digest.hexdigest(), rows_digest=rows_digest)
        return source, has_rows


def _rows(source: Source, run: Passages, places: pa.Array, digests: list[bytes]) -> pa.Table:
    size, nothing = len(places), [None] * len(places)
    columns = {
        "source_id": pa.repeat(source.source_id, size),
        "place": places,
        "source_row": pa.array(run.row_numbers or nothing, pa.int64()),
        "metadata": strings(
            list(map(as_json, run.metadata[:size])) if run.metadata else ["{}"] * size
        ),
        "weight": pa.array(run.weights or [1] * size, pa.int64()),
        "row_digest": pa.array(digests or nothing, pa.binary()),
    }
    return pa.table(columns)
