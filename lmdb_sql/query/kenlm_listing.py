"""The compiled loops that list the n-grams of a KenLM binary file, for `build/kenlm_ngrams.py`."""

from typing import Any

from numpy import uint64

from lmdb_sql.query import NONE
from lmdb_sql.query.arrays import whole
from lmdb_sql.query.kenlm_layouts import SIZE, Packed, Probing, bits_at

# So many suffixes meet so many contexts at a time. Both are sorted by their terms, so the hashes of
# such a block begin alike, and their part of the filter stays in the processor's cache.
_SUFFIXES_AT_ONCE, _CONTEXTS_AT_ONCE = 256, 512


def read_numbers(trie: Packed, n: int, probs: Any, backoffs: Any) -> None:
    """Writes the bits of the two floats of each record."""
    for record in range(len(probs)):
        _, probs[record], backoffs[record] = trie.entry(n, record)


def read_links(trie: Packed, n: int, nodes: int, suffixes: Any, first_words: Any) -> bool:
    """Writes each record's suffix and first word. Says whether the records are in order."""
    (start, width, mask), record = trie.word_field(n), 0
    for node in range(nodes):
        (first, end), last = trie.extensions(n, node), -1
        if first != record:
            return False
        while record < end:
            word = whole(bits_at(trie.data, start + record * width, mask))
            if word <= last:
                return False
            suffixes[record], first_words[record], last = node, word, word
            record += 1
    return record == trie.fact(n, SIZE)


def filter_bits(key: Any) -> Any:
    """A key sets these two bits, in the number of the filter that its own top bits choose."""
    one, six_bits = uint64(1), uint64(63)
    return (one << (key & six_bits)) | (one << ((key >> uint64(6)) & six_bits))


def fill_filter(keys: Any, bloom: Any, shift: int) -> None:
    for place in range(len(keys)):
        bloom[keys[place] >> uint64(shift)] |= filter_bits(keys[place])


def match(
    file: Probing, n: int, bloom: Any, shift: int, context_terms: Any, suffixes: Any, found: Any
) -> int:
    """Hashes each suffix with each of its range of contexts, and looks for that in the file.

    Writes a row for each n-gram: its suffix, its context and its cell. Gives their number.
    """
    (suffix_terms, starts, ends), size = suffixes, 0
    for first in range(0, len(suffix_terms), _SUFFIXES_AT_ONCE):
        block, widest = range(first, min(first + _SUFFIXES_AT_ONCE, len(suffix_terms))), 0
        for suffix in block:
            widest = max(widest, ends[suffix] - starts[suffix])
        for offset in range(0, widest, _CONTEXTS_AT_ONCE):
            for suffix in block:
                start, term = starts[suffix] + offset, suffix_terms[suffix]
                for context in range(start, min(start + _CONTEXTS_AT_ONCE, ends[suffix])):
                    key = term ^ context_terms[uint64(context)]
                    bits = filter_bits(key)
                    if bloom[key >> uint64(shift)] & bits == bits:
                        cell = file.bucket_of(n, key)
                        if cell != NONE:
                            found[size, 0], found[size, 1], found[size, 2] = suffix, context, cell
                            size += 1
    return size
