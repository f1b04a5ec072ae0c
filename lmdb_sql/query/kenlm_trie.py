"""Presents a KenLM binary file to the back-off rule, as a trie and a table of words.

The file's <unk> is 0 and its other markers are anywhere. Here the markers have their usual ids, and
any other word has the file's id plus UNK.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from lmdb_sql.core.constants import BOS, EOS, IMPOSSIBLE, ROOT, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.query import ABSENT, NONE, SCALE
from lmdb_sql.query.arrays import whole
from lmdb_sql.query.backoff import Found, new_state
from lmdb_sql.query.kenlm_layouts import (
    END_HASH,
    MISSING,
    SIGN,
    START_HASH,
    Entry,
    Layout,
    probe,
    search,
    word_hash,
)

LARGEST_WEIGHT = 1000
NEEDS_IMPORT = (
    "A KenLM binary file can only score text, because it does not list the words that follow a "
    "context. Import it first with `store.import_arpa()`, and ask the store."
)


def fixed_point(bits: int) -> int:
    """Converts the bits of a float. What is too low, or no number, is the logarithm of 0."""
    value = np.float64(np.uint32(bits).view(np.float32))
    value = min(value, np.float64(LARGEST_WEIGHT)) if value > IMPOSSIBLE else np.float64(IMPOSSIBLE)
    return whole(np.rint(value * SCALE))


def as_found(entry: Entry, first_word: int) -> Found:
    node, prob, backoff = entry
    if prob == MISSING:
        return NONE, NONE, ABSENT, 0
    return (
        node,
        NONE if backoff == SIGN else first_word,
        fixed_point(prob | SIGN),
        fixed_point(backoff),
    )


class KenlmTrie(NamedTuple):
    """The key of a context is its first word, which is all that a layout needs besides a suffix."""

    layout: Layout
    bos: int
    eos: int
    words: int
    order: int
    has_gaps: bool = False
    """KenLM adds the missing suffixes when it builds a file."""
    unseen_weight: int = 0
    backs_off: bool = True
    has_fragments: bool = False

    def file_id(self, word: int) -> int:
        return word - UNK if word >= UNK else self.bos if word == BOS else self.eos

    def unigram(self, word: int) -> Found:
        return as_found(self.layout.last_word(self.file_id(word)), word)

    def longer(self, n: int, suffix: int, context: int, word: int) -> Found:
        return as_found(self.layout.earlier_word(n, suffix, self.file_id(context)), context)

    def warm(self, word_ids: Any, start: int, end: int) -> None:
        words = new_state()
        for place in range(start, end):
            words[place - start] = self.file_id(whole(word_ids[place]))
        self.layout.fetch(words, end - start)

    # The file has no counts, so the rule never takes the branch that calls these three.

    def raw_count(self, context: int, word: int) -> int:
        return 0

    def followers(self, context: int) -> tuple[int, int, int, int]:
        return 0, 0, 0, 0

    def discounts_of(self, words: int) -> tuple[float, float, float, float]:
        return 0.0, 0.0, 0.0, 0.0

    # The rest is not compiled.

    def run(self, context: int) -> tuple[Any, Any]:
        from lmdb_sql.query.compiled import entry_point

        if context != ROOT:
            raise UsageError(NEEDS_IMPORT)
        probs = np.empty(self.words + UNK - 1, np.int64)
        entry_point(unigram_probs, self, probs)(self, probs)
        return np.arange(1, len(probs) + 1), probs

    def bigrams(self) -> tuple[Any, Any]:
        raise UsageError(NEEDS_IMPORT)

    def sample(self) -> bytes:
        """Enough of it to tell it from other models."""
        return bytes(self.layout[0][:4096])  # type: ignore[index]

    def of_member(self, member_id: int) -> "KenlmTrie":
        return self


def unigram_probs(trie: KenlmTrie, probs: Any) -> None:
    for place in range(len(probs)):
        probs[place] = trie.unigram(place + 1)[2]


class KenlmWords(NamedTuple):
    """The hashes of the words: in a hash table with their ids, or sorted in the order of those."""

    cells: Any
    data: Any
    byte_kinds: Any
    start: int
    """The byte at which the hashes begin."""
    buckets: int
    """It is 0 if they are sorted."""
    words: int

    def id_of_hash(self, key: Any) -> int:
        """Gives the file's id, which is 0 for an unknown word."""
        if self.buckets == 0:
            field = 8 * self.start, 64, -1
            return 1 + search(self.data, field, (0, self.words - 1), key, uint64(2**64 - 1))
        cell = probe(self.cells, self.start >> 2, self.buckets, 3, key)
        word = 0 if cell == NONE else whole(self.cells[uint64(cell + 2)])
        return word if word < self.words else 0

    def find(self, text: Any, start: int, end: int) -> int:
        key = word_hash(text, start, end)
        return BOS if key == START_HASH else EOS if key == END_HASH else UNK + self.id_of_hash(key)


def id_in_file(words: KenlmWords, word: bytes) -> int:
    return words.id_of_hash(word_hash(word, 0, len(word)))
