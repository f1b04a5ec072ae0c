"""The words of a model, with their ids and their places in the alphabet."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import UNK
from lmdb_sql.query import loops
from lmdb_sql.query.arrays import WordTable
from lmdb_sql.query.letter_model import LetterModel
from lmdb_sql.query.near_words import LetterTrie, letter_trie
from lmdb_sql.text.patterns import is_wordlike, lower

# More words than this would teach the model of letters little.
_WORDS_FOR_LETTERS = 50_000


class WordOrders(NamedTuple):
    ids_by_alphabet: Any
    ids_by_prob: Any
    places: Any
    """The place of each word id in alphabetical order."""


def byte_kinds_of(has_pieces: bool) -> Any:
    """Says for each byte of a packed text whether it parts words or sentences."""
    between_words, between_sentences = (b"\x1f", b"\x1e") if has_pieces else (b" \t", b"\n\r")
    kinds = np.full(256, loops.IN_WORD, np.uint8)
    kinds[list(between_words)] = loops.BETWEEN_WORDS
    kinds[list(between_sentences)] = loops.BETWEEN_SENTENCES
    return kinds


class Vocabulary:
    """Holds the words as they are read from a store, in an array in alphabetical order."""

    def __init__(self, alphabet: Any, orders: WordOrders, has_pieces: bool) -> None:
        places = orders.places.data
        self.word: Callable[[int], str] = lambda word_id: alphabet[places[word_id]]
        self.ids_by_alphabet, self.ids_by_prob, self.places = self.orders = orders
        self.byte_kinds = byte_kinds_of(has_pieces)

    def __len__(self) -> int:
        return len(self.ids_by_alphabet)

    def id_of(self, word: str) -> int:
        place = bisect_left(self.ids_by_alphabet.data, word, key=self.word)
        word_id = int(self.ids_by_alphabet[place]) if place < len(self) else UNK
        return word_id if self.word(word_id) == word else UNK

    def find(self, text: Any, start: int, end: int) -> int:
        return self.id_of(bytes(text[start:end]).decode())

    @property
    def table(self) -> Any:
        """The object in which the functions of `loops.py` look words up."""
        return self

    def packed(self) -> WordTable:
        """Returns the words as arrays of bytes, with a hash index that is still empty."""
        words = [b"", *(self.word(word_id).encode() for word_id in range(1, len(self) + 1))]
        data, starts = np.frombuffer(b"".join(words), np.uint8), np.cumsum([0, *map(len, words)])
        return WordTable(data, starts, np.zeros(3 * len(words), np.int32), self.byte_kinds, 0)

    @cached_property
    def is_word(self) -> Any:
        """For each id, whether it is neither punctuation nor a marker."""
        words = map(self.word, range(UNK + 1, len(self) + 1))
        return np.array([False] * (UNK + 1) + [one.isalpha() or is_wordlike(one) for one in words])

    @cached_property
    def signs(self) -> int:
        """The number of ids that are punctuation or markers."""
        return int(np.count_nonzero(~self.is_word))

    @cached_property
    def letter_trie(self) -> LetterTrie:
        return letter_trie(list(map(self.word, self.ids_by_alphabet.tolist())))

    @cached_property
    def ids_in_any_case(self) -> dict[str, int]:
        """Each word is here as it is. It is also here in lower case, unless a commoner one is."""
        ids = {self.word(word_id): word_id for word_id in self.ids_by_prob[::-1].tolist()}
        return {lower(word): word_id for word, word_id in ids.items()} | ids

    @cached_property
    def letter_model(self) -> LetterModel:
        commonest = self.ids_by_prob[self.is_word[self.ids_by_prob]][:_WORDS_FOR_LETTERS]
        return LetterModel({lower(self.word(word_id)) for word_id in commonest.tolist()})

    @cached_property
    def beginning_with(self) -> Callable[[str], range]:
        """One keystroke asks about its prefix several times."""
        return lru_cache(2**10)(self._beginning_with)

    def _beginning_with(self, prefix: str) -> range:
        """Returns the alphabetical places of the words with a prefix.

        As in `_lmdb.begins_with`, a last ς also stands for σ, which follows it in the alphabet.
        """
        last = prefix[:-1] + "σ" if prefix.endswith("ς") else prefix
        word_ids, word = self.ids_by_alphabet.data, self.word
        end = bisect_right(word_ids, last, key=lambda word_id: word(word_id)[: len(last)])
        return range(bisect_left(word_ids, prefix, hi=end, key=word), end)


class PackedVocabulary(Vocabulary):
    """Holds the words in arrays, so that opening a model file reads none of them."""

    def __init__(self, table: WordTable, orders: WordOrders, is_word: Any) -> None:
        self._table, self.is_word = table, is_word
        self.ids_by_alphabet, self.ids_by_prob, self.places = self.orders = orders
        data, starts = table.word_bytes.data, table.word_starts.data
        self.word = lambda word_id: str(data[starts[word_id] : starts[word_id + 1]], "utf-8")

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedVocabulary, (self._table, self.orders, self.is_word)

    @property
    def table(self) -> WordTable:
        return self._table

    @cached_property
    def _find(self) -> Callable[[bytes], int]:
        from lmdb_sql.query.compiled import entry_point

        return partial(entry_point(loops.find_word, self._table, b""), self._table)

    def id_of(self, word: str) -> int:
        return self._find(word.encode(errors="surrogatepass"))
