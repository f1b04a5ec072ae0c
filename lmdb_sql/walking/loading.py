"""Reads a model's table into arrays, a part at a time, so that little more memory is needed."""

from typing import Any

import numpy as np

from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.database.connection import Database
from lmdb_sql.database.settings import bytes_in
from lmdb_sql.errors import UsageError
from lmdb_sql.parallel import map_ahead
from lmdb_sql.templates import ROOT, render
from lmdb_sql.walking import ABSENT, STEPS
from lmdb_sql.walking.arrays import LARGE, ArrayTrie
from lmdb_sql.walking.trie import Integers, in_steps

_ROWS_AT_ONCE = 2**19
_MOST_WORKERS = 4
# A word, with its places in the list and the index of the vocabulary.
_BYTES_PER_WORD = 160


class TooLargeError(UsageError):
    """The model would not fit in memory."""


def read_arrays(database: Database, model: ModelRecord, most_rows: int = 2**62) -> ArrayTrie:
    with database.reading() as session:
        asked = {"trie": f"{model.schema}.ngrams", "order": model.order, "most": most_rows}
        [(last_id, last_context, extreme)] = session.rows(render("model/extent.sql"), **asked)
        limit, threads = session.setting("memory_limit"), session.setting("threads")
    logs = np.int32 if extreme < ABSENT / STEPS else np.int64
    counted = last_id * model.is_trained
    shapes: list[tuple[int, Any]] = [
        (last_context + 2, np.uint32 if last_id < 2**32 - 1 else np.int64),
        (last_id + 1, np.int32),
        (last_id + 1, logs),
        (last_context + 1, logs),
        (counted + 1, np.uint8),
    ]
    needed = sum(size * np.dtype(kind).itemsize for size, kind in shapes)
    needed += model.ngrams[0] * _BYTES_PER_WORD
    too_large = f"The model {model.name} needs {needed / 1e6:,.0f} MB in memory, which is more than"
    if needed > bytes_in(limit):
        raise TooLargeError(
            f"{too_large} the memory limit of {limit}. Raise `memory_limit=`, prune the model, or "
            "ask it in the store."
        )
    try:
        starts, word_ids, probs, backoffs, counts = (np.zeros(*shape) for shape in shapes)
    except MemoryError:
        raise TooLargeError(f"{too_large} is free. Prune it, or ask it in the store.") from None

    def read_part(first: int) -> tuple[int, Integers, Integers, Integers]:
        with database.reading() as session:
            select = f"select * exclude (n) from {model.schema}.ngrams where id between ? and ?"
            last = min(first + _ROWS_AT_ONCE - 1, last_id)
            ids, context_ids, *columns = session.columns(select, first, last).values()
        if not (ids[1:] > ids[:-1]).all():  # SQL promises no order, and sorting there is slow.
            order = ids.argsort()
            ids, columns = ids[order], [column[order] for column in columns]
        part, is_large = slice(first, first + len(ids)), (columns[3] >= LARGE) & (ids <= counted)
        word_ids[part], probs[part] = columns[0], in_steps(columns[1])
        backoffs[part] = in_steps(columns[2][: len(backoffs[part])])
        counts[part] = np.minimum(columns[3][: len(counts[part])], LARGE)
        lowest = context_ids.min()
        return lowest, np.bincount(context_ids - lowest), ids[is_large], columns[3][is_large]

    large_ids, large_counts, workers = [], [], min(threads, _MOST_WORKERS)
    firsts = range(1, last_id + 1, _ROWS_AT_ONCE)
    for lowest, sizes, ids, large in map_ahead(read_part, firsts, workers, workers):
        starts[lowest + 1 : lowest + 1 + len(sizes)] += sizes.astype(starts.dtype)
        large_ids.append(ids)
        large_counts.append(large)
    starts[ROOT], probs[ROOT] = 1, ABSENT
    np.cumsum(starts, out=starts, dtype=starts.dtype)
    large_ones = np.concatenate(large_ids).astype(np.int64), np.concatenate(large_counts)
    return ArrayTrie(starts, word_ids, probs, backoffs, counts, *large_ones)
