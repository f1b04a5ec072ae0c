"""Finds the words of a vocabulary that are within a few edits of what was typed.

The words form a trie of letters. `find_near` walks it, and runs as it is or compiled.
"""

import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.query.arrays import whole
from lmdb_sql.text.patterns import lower

LONGEST_WORD = 30
"""A longer token is neither mended nor offered."""
_MOST_FOUND = 2**15
_VOWELS = "aeiouyæøœαεηιουωаеиоуыэюяіє"
_LETTER, _BASE, _IS_VOWEL = range(3)

Path = tuple[int, int, int, float]
"""A node, the place of the next typed letter, the edits that are left, and the cost so far."""


class EditCosts(NamedTuple):
    """Each is minus the log10 of how likely the slip is, against typing the word rightly."""

    dropped: float = 2.75
    added: float = 4.25
    replaced: float = 4.25
    swapped: float = 2.75
    doubled: float = 2.5
    """A double letter is typed once, or a single one twice."""
    vowel: float = 3.5
    """One vowel takes the place of another."""
    accent: float = 0.5
    """An accent is missing or wrong. It does not count as an edit."""


class Near(NamedTuple):
    """Each array has an entry for each way in which a typed word reaches a node."""

    owners: Any
    """The place of the typed word among those that were given."""
    nodes: Any
    costs: Any


class LetterTrie(NamedTuple):
    """A node is the first letters of some words. Node 0 is the root, and siblings lie together."""

    letters: Any
    """A row for each node, as `letter_row` gives it."""
    first_children: Any
    places: Any
    """Rows of the start and the end of the node's words in the alphabet."""
    is_whole: Any
    """Whether the first of those words ends at the node."""
    next_letters: Any
    """A set of bits: that of each child's letter without accents, modulo 64."""


def letter_row(character: str) -> tuple[int, int, int]:
    """Returns its code in lower case, the same without accents, and whether it is a vowel.

    The second is 0 for a character that is no part of a word's spelling.
    """
    small = lower(character)
    base = small if "\uac00" <= small <= "\ud7a3" else unicodedata.normalize("NFD", small)[0]
    is_letter = unicodedata.category(base)[0] in "LM" or base == "'"
    return ord(small), ord(base) * is_letter, base in _VOWELS


def letter_trie(words: list[str]) -> LetterTrie:
    """Takes the words in alphabetical order, and builds the trie a level at a time."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    starts, alive, parents = lengths.cumsum() - lengths, np.arange(len(words)), 0 * lengths
    # A level has its nodes' letters, parents, first and last words, and whether a word ends there.
    levels: list[Any] = [([0], [-1], [0], [len(words) - 1], [False])]
    size = 1
    for depth in range(LONGEST_WORD):
        alive = alive[lengths[alive] > depth]
        letters, above = codes[starts[alive] + depth], parents[alive]
        is_new = (np.diff(letters, prepend=-1) != 0) | (np.diff(above, prepend=-1) != 0)
        firsts, lasts = alive[is_new], alive[np.roll(is_new, -1)]
        levels.append((letters[is_new], above[is_new], firsts, lasts, lengths[firsts] == depth + 1))
        parents[alive], size = size - 1 + is_new.cumsum(), size + len(firsts)
    letters, above, firsts, lasts, is_whole = map(np.concatenate, zip(*levels, strict=True))
    alphabet, numbers = np.unique(letters, return_inverse=True)
    rows = np.array([letter_row(chr(code)) for code in alphabet.tolist()], np.int32)
    first_children = above.searchsorted(np.arange(size + 1)).astype(np.int32)
    places = np.column_stack([firsts, lasts + 1]).astype(np.int32)
    next_letters = np.zeros(size, np.int64)
    np.bitwise_or.at(next_letters, above[1:], 1 << rows[numbers[1:], _BASE].astype(np.int64) % 64)
    return LetterTrie(rows[numbers], first_children, places, is_whole, next_letters)


def letters_of(typed: str) -> Any:
    """Returns the letters for `find_near`, with blank rows before and after them."""
    return np.frombuffer(b"".join(map(_packed_row, f"\0{typed}\0\0")), np.int32).reshape(-1, 3)


@lru_cache(2**14)
def _packed_row(character: str) -> bytes:
    return np.array(letter_row(character), np.int32).tobytes()


def new_room() -> Any:
    """Returns room for the results of `find_near`, and for its stack."""
    return np.empty((2, _MOST_FOUND, 4))


def _put(rows: Any, size: int, path: Path) -> int:
    if size < len(rows):
        rows[size, 0], rows[size, 1], rows[size, 2], rows[size, 3] = path
    return min(size + 1, len(rows))


def _pushed(trie: LetterTrie, typed: Any, stack: Any, size: int, path: Path) -> int:
    """Most paths without an edit left end at their next letter, which one bit tells."""
    node, at, left, _ = path
    goes_on = trie.next_letters[node] >> (typed[at, _BASE] % 64) & 1
    return _put(stack, size, path) if goes_on or left or at == len(typed) - 2 else size


def find_near(
    trie: LetterTrie, costs: EditCosts, edits: int, is_prefix: bool, typed: Any, room: Any
) -> int:
    """Writes a `Path` to `room[0]` for each way to reach a word, or with `is_prefix` any node, and
    returns their number.
    """
    stack, end, letters, found = room[1], len(typed) - 2, trie.letters, 0
    size = _put(stack, 0, (whole(0), whole(1), edits, 0.0))
    while size:
        size -= 1
        node, at, left = whole(stack[size, 0]), whole(stack[size, 1]), whole(stack[size, 2])
        cost, letter = stack[size, 3], typed[at, _LETTER]
        if at == end and (is_prefix or trie.is_whole[node]):
            found = _put(room[0], found, (node, at, left, cost))
        if at == end and not left:
            continue
        # Two letters that are dropped before the first typed one would be slow to find, and rare.
        has_edit = left > 0 and (left == edits or at > 1)
        if has_edit and at < end:
            added = costs.doubled if letter == typed[at - 1, _LETTER] else costs.added
            size = _pushed(trie, typed, stack, size, (node, at + 1, left - 1, cost + added))
        bare, following = whole(typed[at, _BASE]), whole(typed[at + 1, _BASE])
        # After its last edit, a path goes on only with the letter that is typed here or next.
        needed = 1 << bare % 64 | 1 << following % 64 if left == 1 and at + 1 < end else -1
        for child in range(whole(trie.first_children[node]), trie.first_children[node + 1]):
            own, base = letters[child, _LETTER], letters[child, _BASE]
            if base != bare and not (
                has_edit and (needed == -1 or trie.next_letters[child] & needed)
            ):
                continue
            may_edit = has_edit and base != 0
            if at < end and (own == letter or own != base == bare != 0):
                accent = costs.accent * (own != letter)
                size = _pushed(trie, typed, stack, size, (child, at + 1, left, cost + accent))
            elif at < end and may_edit:
                is_vowel = letters[child, _IS_VOWEL] and typed[at, _IS_VOWEL]
                replaced = cost + (costs.vowel if is_vowel else costs.replaced)
                size = _pushed(trie, typed, stack, size, (child, at + 1, left - 1, replaced))
            if may_edit:
                dropped = costs.doubled if own == letters[node, _LETTER] else costs.dropped
                size = _pushed(trie, typed, stack, size, (child, at, left - 1, cost + dropped))
            if may_edit and own == typed[at + 1, _LETTER] != letter:
                for below in range(
                    whole(trie.first_children[child]), trie.first_children[child + 1]
                ):
                    if letters[below, _LETTER] == letter:
                        size = _put(stack, size, (below, at + 2, left - 1, cost + costs.swapped))
    return found
