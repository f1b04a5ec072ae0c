"""A model in arrays, which are also those of a model file. The compiled look-up reads them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from lmdb_sql.core.constants import EOS, ROOT, UNK
from lmdb_sql.query import ABSENT, NONE
from lmdb_sql.query.backoff import Found, new_state

WORD, PROB, BACKOFF, FIRST_CHILD = range(4)
"""The cells of a row. They lie side by side, so that a look-up reads one line of the cache."""
MOST_SCANNED = 8
"""More children than this are found by the index."""
MOST_SUMMED = 32
"""The counts of more children than this are summed in advance."""
LARGE_COUNT = 255
"""Nearly all counts fit a byte. This one says that the real count is among the large ones."""
EXTREME = -2_000_000_000
"""A cell below this says where among the extremes its logarithm is: first, at EXTREME - 1."""


whole: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens a number. numba compiles a function again for each type that it is called with."""


def prefetch(array: Any, place: int) -> None:
    """Compiled, it asks the processor to start reading there. Any place is harmless."""


def slot_of(key: Any, slots: int) -> int:
    """Fibonacci hashing, scaled to any size of table."""
    mixed = (key * uint64(0x9E3779B97F4A7C15)) >> uint64(32)
    return whole((mixed * uint64(slots)) >> uint64(32))


def ngram_slot(context: int, word: int, slots: int) -> int:
    return slot_of(uint64(context) * uint64(0xD6E8FEB86659FD93) + uint64(word), slots)


def word_slot(text: Any, start: int, end: int, slots: int) -> int:
    key = uint64(end - start)
    for place in range(start, end):
        key = key * uint64(257) + uint64(text[uint64(place)])
    return slot_of(key ^ (key >> uint64(29)), slots)


def passing(values: Any, low: int, end: int, target: float) -> int:
    """Returns the first place whose value is above the target, or else the last. They ascend."""
    high = end - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if values[middle] > target else (middle + 1, high)
    return low


def place_in(table: Any, key: int) -> int:
    """Finds a key in the first column of a sorted table."""
    return passing(table[:, 0], 0, len(table), key - 1)


class ArrayTrie(NamedTuple):
    """An n-gram's id is its row. The rows after a context are a run, in the order of their words.

    Every loop has a bound, and compiled code checks every index, so damaged arrays are harmless.
    """

    cells: Any
    """Four for each context, four that end the last run, and two for each longest n-gram."""
    ngram_index: Any
    """A hash table, by linear probing, of the ids in long runs."""
    extremes: Any
    counts: Any
    large_counts: Any
    """Rows of an id and its count."""
    summed_contexts: Any
    """Rows of a context's id and its `followers`."""
    discounts: Any
    """A row for each member and order."""
    contexts: int
    most_probes: int
    order: int
    has_gaps: bool
    unseen_weight: int
    backs_off: bool
    has_fragments: bool
    root: int = ROOT
    """The id of the member, in a group."""

    def cell(self, place: int) -> int:
        """An unsigned index saves the test for one that counts from the end."""
        return whole(self.cells[uint64(place)])

    def cell_of(self, ngram: int) -> int:
        return 4 * ngram if ngram < self.contexts else 2 * (ngram + self.contexts + 2)

    def children(self, context: int) -> tuple[int, int]:
        first = 4 * (context or self.root) + FIRST_CHILD
        return self.cell(first), self.cell(first + 4)

    def child(self, context: int, word: int) -> int:
        first, end = self.children(context)
        if end - first <= MOST_SCANNED:
            for ngram in range(first, end):
                if self.cell(self.cell_of(ngram)) == word:
                    return ngram
            return NONE
        slot = ngram_slot(context or self.root, word, len(self.ngram_index))
        for _ in range(self.most_probes):
            ngram = whole(self.ngram_index[uint64(slot)])
            if ngram == 0:
                break
            if first <= ngram < end and self.cell(self.cell_of(ngram)) == word:
                return ngram
            slot = slot + 1 if slot + 1 < len(self.ngram_index) else 0
        return NONE

    def logarithm(self, cell: int) -> int:
        value = self.cell(cell)
        return value if value >= EXTREME else self.extremes[EXTREME - 1 - value]

    def row(self, ngram: int) -> Found:
        cell = self.cell_of(ngram)
        if ngram >= self.contexts:
            return ngram, NONE, self.logarithm(cell + PROB), 0
        has_children = self.cell(cell + FIRST_CHILD) < self.cell(cell + FIRST_CHILD + 4)
        key = ngram if has_children else NONE
        return ngram, key, self.logarithm(cell + PROB), self.logarithm(cell + BACKOFF)

    def unigram(self, word: int) -> Found:
        """A member's first unigram, PAD, stands for all the words that it never saw."""
        ngram = word if self.root == ROOT else self.child(ROOT, word)
        return self.row(self.children(ROOT)[0] if ngram == NONE else ngram)

    def longer(self, n: int, suffix: int, context: int, word: int) -> Found:
        ngram = self.child(context, word)
        return (NONE, NONE, ABSENT, self.unseen_weight) if ngram == NONE else self.row(ngram)

    def warm(self, word_ids: Any, start: int, end: int) -> None:
        """Brings the n-grams of some tokens into the processor's cache.

        A look-up waits for memory at each step. Here all tokens take a step together.
        """
        contexts, places, slots, live = new_state(), new_state(), new_state(), 0
        for place in range(start, end):
            if place + 1 < end and word_ids[place] != EOS and self.root == ROOT:
                contexts[live], places[live], live = word_ids[place], place + 1, live + 1
                prefetch(self.cells, 4 * word_ids[place])
        for n in range(2, self.order + 1):
            long_runs = 0
            for one in range(live):
                first, last = self.children(contexts[one])
                slots[long_runs] = ngram_slot(
                    contexts[one], word_ids[places[one]], len(self.ngram_index)
                )
                is_long = last - first > MOST_SCANNED
                prefetch(self.ngram_index, slots[long_runs] * is_long)
                prefetch(self.cells, self.cell_of(first) * (not is_long))
                prefetch(self.cells, self.cell_of(last) * (not is_long))
                long_runs += is_long
            for one in range(long_runs):
                cell = self.cell_of(whole(self.ngram_index[uint64(slots[one])]))
                prefetch(self.cells, cell)
                prefetch(self.cells, cell + FIRST_CHILD + 4)
            found = 0
            for one in range(live if n < self.order else 0):
                ngram = self.child(contexts[one], whole(word_ids[places[one]]))
                contexts[found], places[found] = ngram, places[one] + 1
                found += (ngram != NONE) & (places[found] < end)
            live = found

    def count_of(self, ngram: int) -> int:
        count = self.counts[ngram]
        if count == LARGE_COUNT:
            return self.large_counts[place_in(self.large_counts, ngram), 1]  # type: ignore[no-any-return]
        return whole(count)

    def raw_count(self, context: int, word: int) -> int:
        ngram = word if context == ROOT == self.root else self.child(context, word)
        return 0 if ngram == NONE else self.count_of(ngram)

    def summed(self, first: int, end: int) -> tuple[int, int, int, int]:
        total = types = once = twice = 0
        for ngram in range(first, end):
            count = self.count_of(ngram)
            total, types = total + count, types + (count > 0)
            once, twice = once + (count == 1), twice + (count == 2)
        return total, types, once, twice

    def followers(self, context: int) -> tuple[int, int, int, int]:
        first, end = self.children(context)
        if end - first <= MOST_SUMMED:
            return self.summed(first, end)
        sums = self.summed_contexts
        row = place_in(sums, context or self.root)
        return sums[row, 1], sums[row, 2], sums[row, 3], sums[row, 4]

    def discounts_of(self, words: int) -> tuple[float, float, float, float]:
        table, row = self.discounts, self.root * self.order + words
        return table[row, 0], table[row, 1], table[row, 2], table[row, 3]

    # The rest is for numpy, and is not compiled.

    def run(self, context: int) -> tuple[Any, Any]:
        return self._column(context, WORD).copy(), self._logarithms(context, PROB)

    def run_backoffs(self, context: int) -> Any:
        """The longest n-grams have none."""
        is_longest = self.children(context)[0] >= self.contexts
        return 0 if is_longest else self._logarithms(context, BACKOFF)

    def _column(self, context: int, cell: int) -> Any:
        first, end = map(int, self.children(context))
        width = 4 if first < self.contexts else 2
        return self.cells[self.cell_of(first) :][: width * max(end - first, 0)][cell::width]

    def _logarithms(self, context: int, cell: int) -> Any:
        values = self._column(context, cell).astype(np.int64)
        if len(self.extremes):
            values[values < EXTREME] = self.extremes[EXTREME - 1 - values[values < EXTREME]]
        return values

    def bigrams(self) -> tuple[Any, Any]:
        """Returns the first and the second word of every bigram."""
        first, end = self.children(ROOT)
        # Clipping keeps a damaged file from asking for more memory than it has cells.
        starts = self.cells[4 * first + FIRST_CHILD :: 4][: end - first + 1].clip(
            0, len(self.cells)
        )
        seconds = self.cells[self.cell_of(int(starts[0])) :: 4 if self.order > 2 else 2]
        return self.run(ROOT)[0].repeat(np.diff(starts)), seconds[: starts[-1] - starts[0]]

    def run_counts(self, context: int) -> Any:
        first, end = self.children(context)
        counts = self.counts[first:end].astype(np.int64)
        large = self.large_counts[slice(*self.large_counts[:, 0].searchsorted([first, end]))]
        counts[large[:, 0] - first] = large[:, 1]
        return counts

    def sample(self) -> bytes:
        """Enough of it to tell it from other models."""
        return bytes(self.cells[:4096])

    def of_member(self, member_id: int) -> "ArrayTrie":
        return self._replace(root=member_id)


class WordTable(NamedTuple):
    """The vocabulary in UTF-8, in the order of its ids, so that common words lie together."""

    word_bytes: Any
    word_starts: Any
    word_index: Any
    """A hash table of ids, by linear probing."""
    byte_kinds: Any
    """For each byte, what it is to the tokenizer's packed texts."""
    most_word_probes: int

    def find(self, text: Any, start: int, end: int) -> int:
        slot = word_slot(text, start, end, len(self.word_index))
        for _ in range(self.most_word_probes):
            word = whole(self.word_index[slot])
            if word == 0:
                break
            first = self.word_starts[word]
            if self.word_starts[word + 1] - first == end - start:
                differences = 0
                for place in range(end - start):
                    differences |= (
                        self.word_bytes[uint64(first + place)] ^ text[uint64(start + place)]
                    )
                if differences == 0:
                    return word
            slot = slot + 1 if slot + 1 < len(self.word_index) else 0
        return UNK


def _insert(index: Any, slot: int, entry: int) -> int:
    """Gives the number of probes that will find it."""
    probes = 1
    while index[slot] != 0:
        slot, probes = slot + 1 if slot + 1 < len(index) else 0, probes + 1
    index[slot] = entry
    return probes


def fill_indexes(trie: ArrayTrie, words: WordTable) -> tuple[int, int]:
    """Also sums the long runs. Gives the most probes that an n-gram and a word need."""
    probes = word_probes = 0
    for context in range(1, trie.contexts):
        first, end = trie.children(context)
        for ngram in range(first, end if end - first > MOST_SCANNED else first):
            slot = ngram_slot(context, trie.cell(trie.cell_of(ngram)), len(trie.ngram_index))
            probes = max(probes, _insert(trie.ngram_index, slot, ngram))
    sums = trie.summed_contexts
    for row in range(len(sums) if len(trie.counts) else 0):
        first, end = trie.children(sums[row, 0])
        sums[row, 1], sums[row, 2], sums[row, 3], sums[row, 4] = trie.summed(first, end)
    for word in range(1, len(words.word_starts) - 1):
        first, end = words.word_starts[word], words.word_starts[word + 1]
        slot = word_slot(words.word_bytes, first, end, len(words.word_index))
        word_probes = max(word_probes, _insert(words.word_index, slot, word))
    return probes, word_probes
