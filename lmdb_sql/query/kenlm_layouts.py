"""The two layouts of KenLM's binary files: probing hash tables, and a bit-packed trie.

Both go from an n-gram's last word to its first, and call what they have reached a node. Word ids
are the file's own. This code is compiled, and every loop in it has a bound.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy import float32, uint64

from lmdb_sql.query import NONE
from lmdb_sql.query.arrays import prefetch, whole
from lmdb_sql.query.backoff import new_state

SIGN = 2**31
"""The sign bit of a float. As a back-off weight, it is -0.0: no longer n-gram has this context."""
MISSING = -1
"""In place of the probability of an n-gram that the file lacks."""

Entry = tuple[int, int, int]
"""An n-gram's node, and the bits of its log probability and of its back-off weight. The node may
be NONE if no longer n-gram ends in this one. The probability is negative whatever its sign bit.
"""


class Layout(Protocol):
    def last_word(self, word: int) -> Entry:
        """Finds a unigram."""

    def earlier_word(self, n: int, node: int, word: int) -> Entry:
        """Finds the n-gram that has the word before the n - 1 words of the node."""

    def fetch(self, words: Any, size: int) -> None:
        """Asks the processor to start reading the n-grams of these tokens."""


def word_hash(text: Any, start: int, end: int) -> Any:
    """Austin Appleby's MurmurHash64A, with the seed 0."""
    factor, shift = uint64(0xC6A4A7935BD1E995), uint64(47)
    mixed = uint64(end - start) * factor
    while start < end:
        size, block = min(end - start, 8), uint64(0)
        for place in range(size):
            block |= uint64(text[uint64(start + place)]) << uint64(8 * place)
        if size == 8:
            block *= factor
            block = (block ^ (block >> shift)) * factor
        mixed, start = (mixed ^ block) * factor, start + size
    mixed = (mixed ^ (mixed >> shift)) * factor
    return mixed ^ (mixed >> shift)


def suffix_term(node: Any) -> Any:
    """An n-gram's hash is the exclusive or of this and `word_term`. Both also take arrays."""
    return node * uint64(8978948897894561157)


def word_term(word: Any) -> Any:
    return (word + uint64(1)) * uint64(17894857484156487943)


def probe(cells: Any, start: int, buckets: int, width: int, key: Any) -> int:
    """Gives the first cell of the key's bucket in a hash table, or NONE. An empty bucket has 0."""
    cell, end = start + width * whole(key % uint64(buckets)), start + width * buckets
    for _ in range(buckets):
        found = uint64(cells[uint64(cell)]) | (uint64(cells[uint64(cell + 1)]) << uint64(32))
        if found == uint64(0):
            return NONE
        if found == key:
            return cell
        cell = cell + width if cell + width < end else start
    raise IndexError("A hash table has no empty bucket.")


class Probing(NamedTuple):
    """A node is an n-gram's hash, or a word's id. The sign bit of a probability is set if no longer
    n-gram ends in this one.
    """

    cells: Any
    """The whole file, as 32-bit numbers."""
    tables: Any
    """Row n has the first cell of order n, its number of buckets, and the cells in a bucket."""

    def last_word(self, word: int) -> Entry:
        cell = self.tables[1, 0] + word * self.tables[1, 2]
        prob = whole(self.cells[uint64(cell)])
        return NONE if prob & SIGN else word, prob, whole(self.cells[uint64(cell + 1)])

    def bucket_of(self, n: int, key: Any) -> int:
        row = uint64(n)
        return probe(self.cells, self.tables[row, 0], self.tables[row, 1], self.tables[row, 2], key)

    def earlier_word(self, n: int, node: int, word: int) -> Entry:
        key = suffix_term(uint64(node)) ^ word_term(uint64(word))
        cell = self.bucket_of(n, key)
        if cell == NONE:
            return NONE, MISSING, SIGN
        prob = whole(self.cells[uint64(cell + 2)])
        backoff = whole(self.cells[uint64(cell + 3)]) if n + 1 < len(self.tables) else SIGN
        return NONE if prob & SIGN else whole(key), prob, backoff

    def fetch(self, words: Any, size: int) -> None:
        nodes = new_state()
        for place in range(size):
            nodes[place] = words[place]
            prefetch(self.cells, self.tables[1, 0] + words[place] * self.tables[1, 2])
        for n in range(2, len(self.tables)):
            start, buckets, width = self.tables[n, 0], self.tables[n, 1], self.tables[n, 2]
            for place in range(n - 1, size):
                word = words[uint64(place + 1 - n)]
                key = suffix_term(uint64(nodes[uint64(place)])) ^ word_term(uint64(word))
                nodes[uint64(place)] = whole(key)
                prefetch(self.cells, start + width * whole(key % uint64(buckets)))


def bits_at(data: Any, bit: int, mask: Any) -> Any:
    """Reads up to 64 bits from any place in an array of 64-bit numbers."""
    place, shift = uint64(bit >> 6), uint64(bit & 63)
    high = (data[place + uint64(1)] << uint64(1)) << (uint64(63) - shift)
    return ((data[place] >> shift) | high) & uint64(mask)


def guess(key: Any, low: Any, high: Any, size: int) -> int:
    """Gives the likely place of a key among so many that are evenly spread from `low` to `high`.

    It has single precision, as in KenLM, so that both find the same copy of a repeated word.
    """
    return min(whole(float32(key - low) / float32(high - low) * float32(size)), size - 1)


def search(
    data: Any, field: tuple[int, int, int], span: tuple[int, int], key: Any, top: Any
) -> int:
    """Interpolation search among sorted records whose keys are at most `top`.

    The key's `field` is given by its bit in record 0, the bits in a record, and a mask.
    """
    (start, width, mask), (first, end), low, high = field, span, uint64(0), uint64(top)
    while first < end:
        place = first + guess(key, low, high, end - first)
        found = bits_at(data, start + place * width, mask)
        if found == key:
            return place
        if found < key:
            first, low = place + 1, found
        else:
            end, high = place, found
    return NONE


class Records(NamedTuple):
    """How one order of a trie is packed. All places are in bits, and of the first record."""

    size: int
    width: int
    word: int
    word_mask: int
    prob: int
    prob_mask: int
    prob_bins: int = 0
    """Where the floats are that a quantised probability chooses from."""
    backoff: int = 0
    backoff_mask: int = 0
    backoff_bins: int = 0
    pointer: int = 0
    """It points to the first record of the next order that ends in this n-gram."""
    pointer_bits: int = 0
    steps: int = 0
    """Compressed pointers keep only their low bits. An array lists the records at which the high
    bits go up by one.
    """
    step_count: int = 0


SIZE, WIDTH, WORD, WORD_MASK, PROB, _, _, BACKOFF, _, _, POINTER, POINTER_BITS = range(12)
STEPS, STEP_COUNT = 12, 13


class Packed(NamedTuple):
    """A node is the number of an n-gram's record within its order."""

    data: Any
    """The whole file, as 64-bit numbers."""
    orders: Any
    """Row n has the `Records` of order n."""

    def fact(self, n: int, column: int) -> int:
        return whole(self.orders[uint64(n), column])

    def float_bits(self, n: int, record: int, column: int) -> int:
        """`column` is PROB or BACKOFF, which its mask and its bins follow."""
        bit = self.fact(n, column) + record * self.fact(n, WIDTH)
        value = whole(bits_at(self.data, bit, self.fact(n, column + 1)))
        bins = self.fact(n, column + 2)
        return whole(bits_at(self.data, bins + 32 * value, 2**32 - 1)) if bins else value

    def entry(self, n: int, record: int) -> Entry:
        backoff = self.float_bits(n, record, BACKOFF) if n + 1 < len(self.orders) else SIGN
        return record, self.float_bits(n, record, PROB), backoff

    def pointer_of(self, n: int, record: int) -> int:
        bits, steps = self.fact(n, POINTER_BITS), self.fact(n, STEPS) >> 6
        high, size = 0, self.fact(n, STEP_COUNT)
        while size > 1:
            half = size >> 1
            high += half * (whole(self.data[uint64(steps + high + half)]) <= record)
            size -= half
        bit = self.fact(n, POINTER) + record * self.fact(n, WIDTH)
        return (high << bits) | whole(bits_at(self.data, bit, (1 << bits) - 1))

    def extensions(self, n: int, node: int) -> tuple[int, int]:
        """Gives the records of order n that end in the node. Damage cannot lead outside them."""
        return self.pointer_of(n - 1, node), min(
            self.pointer_of(n - 1, node + 1), self.fact(n, SIZE)
        )

    def word_field(self, n: int) -> tuple[int, int, int]:
        return self.fact(n, WORD), self.fact(n, WIDTH), self.fact(n, WORD_MASK)

    def last_word(self, word: int) -> Entry:
        return self.entry(1, word)

    def earlier_word(self, n: int, node: int, word: int) -> Entry:
        span = self.extensions(n, node)
        record = search(self.data, self.word_field(n), span, uint64(word), self.fact(1, SIZE))
        return (NONE, MISSING, SIGN) if record == NONE else self.entry(n, record)

    def fetch(self, words: Any, size: int) -> None:
        """A search waits for memory at each step. Here all tokens take a step together."""
        nodes, places, found = new_state(), new_state(), 0
        for place in range(1, size):
            nodes[found], places[found], found = words[place], place, found + 1
            prefetch(self.data, (self.fact(1, PROB) >> 6) + 2 * words[place])
        firsts, ends, lows, highs = new_state(), new_state(), new_state(), new_state()
        asked, guesses = new_state(), new_state()
        for n in range(2, len(self.orders)):
            (start, width, mask), live = self.word_field(n), 0
            for one in range(found):
                firsts[live], ends[live] = self.extensions(n, nodes[one])
                lows[live], highs[live], asked[live] = 0, self.fact(1, SIZE), places[one]
                live += (firsts[live] < ends[live]) & (places[one] + 1 >= n)
            found = 0
            while live:
                for one in range(live):
                    word, count = words[uint64(asked[one] + 1 - n)], ends[one] - firsts[one]
                    guesses[one] = firsts[one] + guess(word, lows[one], highs[one], count)
                    prefetch(self.data, (start + guesses[one] * width) >> 6)
                kept = 0
                for one in range(live):
                    record, word = guesses[one], words[uint64(asked[one] + 1 - n)]
                    there = whole(bits_at(self.data, start + record * width, mask))
                    nodes[found], places[found], asked[kept] = record, asked[one], asked[one]
                    found += there == word
                    is_low = there < word
                    first, low = (record + 1, there) if is_low else (firsts[one], lows[one])
                    end, high = (ends[one], highs[one]) if is_low else (record, there)
                    firsts[kept], ends[kept], lows[kept], highs[kept] = first, end, low, high
                    kept += (there != word) & (first < end)
                live = kept


with np.errstate(over="ignore"):
    START_HASH, END_HASH = word_hash(b"<s>", 0, 3), word_hash(b"</s>", 0, 4)
