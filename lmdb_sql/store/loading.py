"""Reads a model's tables into arrays, a part at a time, so that little more memory is needed."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from lmdb_sql.core.constants import ROOT
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.parallel import map_ahead
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.db.connection import Database
from lmdb_sql.db.settings import bytes_in
from lmdb_sql.query import ABSENT, arrays
from lmdb_sql.query.arrays import BACKOFF, EXTREME, FIRST_CHILD, PROB, WORD, ArrayTrie
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.vocabulary import PackedVocabulary
from lmdb_sql.store.stored_trie import StoredTrie, fixed_point

_ROWS_AT_ONCE = 2**19
_MOST_WORKERS = 4
_MOST_NGRAMS = 2**31 - 3
# The hash index has this many slots for each of its entries.
_SLOTS = 1.6
# A word takes about this much, with its places in the arrays and in the vocabulary's index.
_BYTES_PER_WORD = 45

Allocate = Callable[[int, Any], Any]
"""Returns an array of zeros, given its length and its type."""


class TooLargeError(UsageError):
    """The model would not fit in memory."""


def in_memory(database: Database, model: ModelRecord) -> Allocate:
    """Returns a function that allocates in memory. Raises if the model would not fit there."""
    needed = 17 * sum(model.ngrams) + _BYTES_PER_WORD * model.ngrams[0]
    too_large = f"The model {model.name} needs {needed / 1e6:,.0f} MB in memory, which is more than"
    remedy = "prune it, ask it in the store, or map the file that `model.compile()` writes."
    with database.reading() as session:
        if needed > bytes_in(limit := session.setting("memory_limit")):
            raise TooLargeError(
                f"{too_large} the memory limit of {limit}. Raise `memory_limit=`, {remedy}"
            )

    def zeros(size: int, kind: Any) -> Any:
        try:
            return np.zeros(size, kind)
        except MemoryError:
            raise TooLargeError(f"{too_large} is free. You can {remedy}") from None

    return zeros


def read_arrays(stored: ModelData, zeros: Allocate) -> ModelData:
    from lmdb_sql.query.compiled import entry_point

    # Once glibc has freed a block this large, it keeps smaller ones for reuse (see mallopt(3)),
    # which takes a sixth off the time of loading.
    np.empty(30_000_000, np.uint8)
    vocabulary = stored.vocabulary
    trie, words = _read_trie(stored.trie, zeros), vocabulary.packed()
    probes, word_probes = entry_point(arrays.fill_indexes, trie, words)(trie, words)
    words = words._replace(most_word_probes=word_probes)
    packed = PackedVocabulary(words, vocabulary.orders, vocabulary.is_word)
    return ModelData(trie._replace(most_probes=probes), packed, stored.trust)


def _read_trie(stored: StoredTrie, zeros: Allocate) -> ArrayTrie:
    database, model = stored.database, stored.model
    with database.reading() as session:
        extent = "max(id) + 1, coalesce(max(case when n < ? then id end), 0) + 1"
        [(size, contexts)] = session.rows(
            f"select {extent} from {model.schema}.ngrams", model.order
        )
        workers = min(session.setting("threads"), _MOST_WORKERS)
    if size > _MOST_NGRAMS:
        raise TooLargeError(f"Outside its store, a model has at most {_MOST_NGRAMS:,} n-grams.")
    cells = zeros(2 * (size + contexts + 2), np.int32)
    rows, longest = cells[: 4 * contexts + 4].reshape(-1, 4), cells[4 * contexts + 4 :]
    counts, firsts = zeros(size if model.is_trained else 0, np.uint8), rows[:, FIRST_CHILD]

    def read_part(span: tuple[int, int]) -> tuple[int, Any, Any, list[tuple[Any, Any, Any]]]:
        """Fills in a range of rows, and returns what cannot be written from several threads."""
        with database.reading() as session:
            select = f"select * exclude (n) from {model.schema}.ngrams where id >= ? and id < ?"
            ids, context_ids, *columns = session.columns(select, *span).values()
        # SQL promises no order, and sorting there is slow.
        order = slice(None) if (ids[1:] > ids[:-1]).all() else ids.argsort()
        ids, word_ids, probs, backoffs, raw_counts = (one[order] for one in [ids, *columns])
        first, is_longest = span[0], span[0] >= contexts
        part = longest.reshape(-1, 2)[first - contexts :] if is_longest else rows[first:]
        part, extremes = part[: len(ids)], []
        part[:, WORD] = word_ids
        for cell, logs in [(PROB, probs)] if is_longest else [(PROB, probs), (BACKOFF, backoffs)]:
            part[:, cell] = values = fixed_point(logs)
            [places] = ((values < EXTREME) | (values > ABSENT)).nonzero()
            extremes.append((part[:, cell], places, values[places]))
        raw_counts = raw_counts[: len(counts[first:])]
        counts[first:][: len(ids)] = np.minimum(raw_counts, arrays.LARGE_COUNT)
        [large] = (raw_counts >= arrays.LARGE_COUNT).nonzero()
        lowest, large_ones = context_ids.min(), np.column_stack([ids[large], raw_counts[large]])
        return lowest, np.bincount(context_ids - lowest), large_ones, extremes

    # The n-grams that can be contexts come first, and have wider rows than the longest ones.
    starts = [*range(1, contexts, _ROWS_AT_ONCE), *range(contexts, size, _ROWS_AT_ONCE), size]
    # At first `firsts` counts each context's children. Running sums then make positions of those.
    large_counts, places_of = [], dict[int, int]()
    parts = map_ahead(read_part, pairwise(starts), workers, workers)
    for lowest, sizes, large_ones, extremes in parts:
        firsts[lowest + 1 : lowest + 1 + len(sizes)] += sizes
        large_counts.append(large_ones)
        for column, places, values in extremes:
            # A logarithm that does not fit in a cell is replaced by its place in a table.
            coded = [places_of.setdefault(value, len(places_of)) for value in values.tolist()]
            column[places] = EXTREME - 1 - np.array(coded, np.int64)
    [long_runs] = (firsts[1:] > arrays.MOST_SCANNED).nonzero()
    lengths = firsts[long_runs + 1]
    summed_ids = long_runs[lengths > arrays.MOST_SUMMED]
    summed = np.zeros((len(summed_ids), 5), np.int64)
    summed[:, 0], firsts[ROOT], rows[ROOT, PROB] = summed_ids, 1, ABSENT
    for first in range(0, contexts, _ROWS_AT_ONCE):  # numpy would copy the whole column.
        part = firsts[first : first + _ROWS_AT_ONCE + 1]
        part[:] = part.cumsum()
    return ArrayTrie(
        cells,
        zeros(int(_SLOTS * lengths.sum()) + 1, np.int32),
        np.array([*places_of], np.int64),
        counts,
        np.concatenate(large_counts).astype(np.int64),
        summed,
        stored.discounts,
        contexts,
        most_probes=0,
        **{name: getattr(stored, name) for name in ArrayTrie._fields[-6:-1]},
    )
