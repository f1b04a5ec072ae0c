"""A trie that stays in the store. One small query fetches all the words after a context."""

import copy
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import BOS, ROOT
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.query import ABSENT, NONE, SCALE
from lmdb_sql.query.backoff import Found
from lmdb_sql.query.row_cache import RowCache
from lmdb_sql.query.vocabulary import Vocabulary, WordOrders


class _Run(NamedTuple):
    ids: Any
    word_ids: Any
    probs: Any
    backoffs: Any
    counts: Any


def fixed_point(logarithms: Any) -> Any:
    """Converts a column of DuckDB's logarithms to fixed point. A masked NULL becomes ABSENT."""
    return np.rint(np.ma.filled(logarithms, ABSENT / SCALE) * SCALE).astype(np.int64)


class StoredTrie:
    """Its methods are those of `backoff.Trie`, and the last three those of `ArrayTrie`."""

    def __init__(self, database: Database, model: ModelRecord) -> None:
        self.database, self.model, self.root = database, model, ROOT
        self.order, self.has_gaps = model.order, not model.is_trained
        self.backs_off, self.has_fragments = model.backs_off, model.has_fragments
        self.discounts = np.zeros(((len(model.members) + 1) * model.order, 4))
        with database.reading() as session:
            columns = "id, word_id, log10_prob, log10_backoff, raw_count"
            self._select = session.parsed(
                f"select {columns} from {model.schema}.ngrams where context_id = ?"
            )
            for row in session.rows(f"from {model.schema}.discounts where for_fragments"):
                numbers = [number or 0 for number in (row.d1, row.d2, row.d3, row.uniform_prob)]
                self.discounts[row.member_id * model.order + row.n - 1] = numbers
        self._cache: RowCache[Any] = RowCache()
        self.unseen_weight = 0
        if not model.sums_to_one and model.order > 1:  # Each word has the one fixed weight.
            self.unseen_weight = self.of_member(int(model.is_group)).unigram(BOS)[3]

    def _run(self, context: int) -> _Run:
        if (run := self._cache.get(context := context or self.root)) is None:
            with self.database.reading() as session:
                found = session.columns(self._select, context)
            ids, word_ids, probs, backoffs, counts = found.values()
            order = ids.argsort(kind="stable")  # They are sorted, but SQL does not promise it.
            columns = ids, word_ids, fixed_point(probs), fixed_point(backoffs), counts
            run = self._cache.keep(context, _Run(*(one[order] for one in columns)), len(ids))
        return run  # type: ignore[no-any-return]

    def _place(self, run: _Run, word: int) -> int:
        place = bisect_left(run.word_ids.data, word)
        return place if place < len(run.ids) and run.word_ids[place] == word else NONE

    def _row(self, run: _Run, place: int) -> Found:
        ngram = run.ids.item(place)  # An n-gram's id is also its key as a context.
        return ngram, ngram, run.probs.item(place), run.backoffs.item(place)

    def unigram(self, word: int) -> Found:
        run = self._run(ROOT)
        return self._row(run, max(self._place(run, word), 0))

    def longer(self, n: int, suffix: int, context: int, word: int) -> Found:
        place = self._place(run := self._run(context), word)
        return (NONE, NONE, ABSENT, self.unseen_weight) if place == NONE else self._row(run, place)

    def warm(self, word_ids: Any, start: int, end: int) -> None:
        """Does nothing, because a query gains nothing from knowing the next words."""

    def raw_count(self, context: int, word: int) -> int:
        place = self._place(run := self._run(context), word)
        return 0 if place == NONE else int(run.counts[place])

    def followers(self, context: int) -> tuple[int, int, int, int]:
        counts = self._run(context).counts
        kinds = counts, counts > 0, counts == 1, counts == 2
        return tuple(int(kind.sum()) for kind in kinds)  # type: ignore[return-value]

    def discounts_of(self, words: int) -> tuple[float, float, float, float]:
        return tuple(self.discounts[self.root * self.order + words].tolist())

    def run(self, context: int) -> tuple[Any, Any]:
        return self._run(context)[1:3]

    def run_counts(self, context: int) -> Any:
        return self._run(context).counts

    def of_member(self, member_id: int) -> "StoredTrie":
        member = copy.copy(self)
        member.root = member_id
        return member


def read_vocabulary(session: Session, model: ModelRecord) -> Vocabulary:
    select = f"select word, word_id, prob_rank from {model.schema}.vocabulary order by word asc"
    alphabet, ids, ranks = session.columns(select).values()
    by_prob, places = np.empty_like(ids), np.zeros(len(ids) + 1, np.int32)
    by_prob[ranks - 1], places[ids] = ids, np.arange(len(ids))
    orders = WordOrders(ids, by_prob, places)
    return Vocabulary(alphabet, orders, model.tokenizer.has_pieces)
