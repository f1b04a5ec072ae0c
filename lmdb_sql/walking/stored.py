"""A trie that stays in the store. One small query fetches all the words after a context."""

from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.database.connection import Database
from lmdb_sql.templates import ROOT
from lmdb_sql.walking.arrays import ArrayTrie
from lmdb_sql.walking.cache import Cache
from lmdb_sql.walking.loading import TooLargeError, read_arrays
from lmdb_sql.walking.trie import Integers, Row, Run, in_steps

# Measured: one query takes as long as loading this many n-grams.
NGRAMS_PER_QUERY = 15_000
# About 70 MB, which are loaded once the queries have taken as long as that does.
HEAD_ROWS = 4_000_000


class _Rows(NamedTuple):
    ids: Integers
    word_ids: Integers
    probs: Integers
    backoffs: Integers
    counts: Integers


class StoredTrie:
    def __init__(self, database: Database, model: ModelRecord) -> None:
        self._database, self._model = database, model
        with database.reading() as session:
            columns = "id, word_id, log10_prob, log10_backoff, raw_count"
            self._select = session.parsed(
                f"select {columns} from {model.schema}.ngrams where context_id = ?"
            )
        self._cache: Cache[_Rows] = Cache()
        self._head: tuple[ArrayTrie | None, int] = None, ROOT
        """The first rows, and the first context whose words they may lack."""
        self.queries = 0
        self._unigrams = self._fetch(ROOT)

    def _fetch(self, context_id: int) -> _Rows:
        self.queries += 1
        if self.queries == HEAD_ROWS // NGRAMS_PER_QUERY:
            self._read_head()
        with self._database.reading() as session:
            found = session.columns(self._select, context_id)
        ids, word_ids, probs, backoffs, counts = found.values()
        order = ids.argsort(kind="stable")  # They are sorted already, but SQL does not promise it.
        columns = ids, word_ids, in_steps(probs), in_steps(backoffs), counts
        return _Rows(*(column[order] for column in columns))

    def _read_head(self) -> None:
        """Ids go by frequency, so the first rows are the words after the commonest contexts."""
        with suppress(TooLargeError):
            head = read_arrays(self._database, self._model, HEAD_ROWS)
            self._head = head, int(head.starts.searchsorted(head.starts[-1])) - 1

    def _rows(self, context_id: int) -> _Rows:
        rows = self._unigrams if context_id == ROOT else self._cache.get(context_id)
        if rows is None:
            rows = self._fetch(context_id)
            self._cache.keep(context_id, rows, len(rows.ids))
        return rows

    def _head_with(self, context_id: int) -> ArrayTrie | None:
        head, end = self._head
        return head if context_id < end else None

    def child(self, context_id: int, word_id: int) -> Row | None:
        if head := self._head_with(context_id):
            return head.child(context_id, word_id)
        rows = self._rows(context_id)
        place = bisect_left(rows.word_ids.data, word_id)
        if place == len(rows.ids) or rows.word_ids[place] != word_id:
            return None
        return rows.ids.item(place), rows.probs.item(place), rows.backoffs.item(place)

    def run(self, context_id: int) -> Run:
        if head := self._head_with(context_id):
            return head.run(context_id)
        rows = self._rows(context_id)
        return Run(rows.word_ids, rows.probs)

    def counts(self, context_id: int) -> Integers:
        head = self._head_with(context_id)
        return head.counts(context_id) if head else self._rows(context_id).counts

    def count(self, context_id: int, ngram_id: int) -> int:
        if head := self._head_with(context_id):
            return head.count(context_id, ngram_id)
        rows = self._rows(context_id)
        return int(rows.counts[ngram_id - rows.ids[0]])
