"""Corrects texts in batches, and gives the results as tables."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from lmdb_sql.core.parallel import in_batches
from lmdb_sql.query.correction import changes_in, with_changes
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.passages import Passages
from lmdb_sql.text.strings import whole_characters

COLUMNS = ["corrected", "changes"]
_CHANGE = {"start": "int64", "end": "int64", "old": "string", "new": "string", "prob": "double"}
_CHANGES = pa.list_(pa.struct({name: pa.type_for_alias(kind) for name, kind in _CHANGE.items()}))
_CHARACTERS_AT_ONCE = 2**18


def tables(backend: Backend, runs: Iterable[Passages], caution: float) -> Iterator[pa.Table]:
    """Yields at least one table, of `text` and COLUMNS. A text that is None gets None."""
    given = (
        text and whole_characters(text) for text in chain.from_iterable(run.texts for run in runs)
    )
    for texts in in_batches(given, lambda text: len(text or "") + 1, _CHARACTERS_AT_ONCE):
        found = list(zip(texts, backend.ask(changes_in, texts, caution), strict=True))
        corrected = [text and with_changes(text, changes) for text, changes in found]
        changes = [None if text is None else changes for text, changes in found]
        columns = [strings(one).cast(pa.string()) for one in (texts, corrected)]
        yield pa.table([*columns, pa.array(changes, _CHANGES)], ["text", *COLUMNS])
