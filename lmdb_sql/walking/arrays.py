"""A trie in memory: an array for each column, in which an n-gram's id is its index."""

from bisect import bisect_left
from typing import Any

import numpy as np

from lmdb_sql.templates import ROOT
from lmdb_sql.walking.trie import Integers, Row, Run

# Nearly all counts fit a byte. This one says that the real count is among the large ones.
LARGE = 255


class ArrayTrie:
    """The words after the context `c` are the rows from `starts[c]` up to `starts[c + 1]`.

    The highest order is no context, so `starts` and `backoffs` end before it.
    """

    def __init__(
        self,
        starts: Integers,
        word_ids: Integers,
        probs: Integers,
        backoffs: Integers,
        small_counts: Integers,
        large_ids: Integers,
        large_counts: Integers,
    ) -> None:
        self.starts, self.word_ids, self.probs, self.backoffs = starts, word_ids, probs, backoffs
        self._counts = small_counts, large_ids, large_counts
        # An item of a memoryview is a plain int, and comes several times as fast as numpy's.
        self._views = starts.data, word_ids.data, probs.data, backoffs.data, len(backoffs)

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayTrie, (self.starts, self.word_ids, self.probs, self.backoffs, *self._counts)

    def child(self, context_id: int, word_id: int) -> Row | None:
        starts, word_ids, probs, backoffs, contexts = self._views
        if context_id == ROOT:
            found = word_id
        else:
            end = starts[context_id + 1]
            found = bisect_left(word_ids, word_id, starts[context_id], end)
            if found == end or word_ids[found] != word_id:
                return None
        return found, probs[found], backoffs[found] if found < contexts else 0

    def run(self, context_id: int) -> Run:
        start, end = self._views[0][context_id : context_id + 2]
        return Run(self.word_ids[start:end], self.probs[start:end])

    def counts(self, context_id: int) -> Integers:
        small, large_ids, large = self._counts
        start, end = self.starts[context_id : context_id + 2]
        counts = small[start:end].astype(np.int64)
        first, last = large_ids.searchsorted([start, end])
        counts[large_ids[first:last] - start] = large[first:last]
        return counts

    def count(self, context_id: int, ngram_id: int) -> int:
        small, large_ids, large = self._counts
        count = small[ngram_id]
        return int(large[large_ids.searchsorted(ngram_id)] if count == LARGE else count)

    def unigram_ids(self, member_ids: Integers, word_ids: Integers) -> Integers:
        """In a group: a row for each member, with the id of each word, or else of its PAD."""
        context_ids = np.repeat(member_ids, len(word_ids))
        ids = self.children(context_ids, np.tile(word_ids, len(member_ids)))
        ids = np.where(ids == ROOT, self.starts.take(context_ids), ids)
        return ids.reshape(len(member_ids), len(word_ids))

    def children(self, context_ids: Integers, word_ids: Integers) -> Integers:
        """`child` for many at once, as ids; ROOT where there is none."""
        low = self.starts.take(context_ids).astype(np.int64)
        size = self.starts.take(context_ids + 1) - low
        # One binary search for all. Sorted by their numbers of halvings, those that go on are last.
        halvings = np.frexp(size - 1)[1].astype(np.uint8)
        order = halvings.argsort(kind="stable")
        low, size, wanted = low[order], size[order], word_ids[order]
        for done in np.cumsum(np.bincount(halvings))[:-1]:
            half = size[done:] >> 1
            is_above = self.word_ids.take(low[done:] + half, mode="clip") <= wanted[done:]
            low[done:] += half * is_above
            size[done:] -= half
        is_found = (size > 0) & (self.word_ids.take(low, mode="clip") == wanted)
        found = np.empty_like(low)
        found[order] = low * is_found
        return found
