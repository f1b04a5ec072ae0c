"""The words of a model, with their ids and their places in the alphabet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from lmdb_sql.corpus.patterns import is_wordlike
from lmdb_sql.database.session import Session
from lmdb_sql.templates import UNK
from lmdb_sql.walking.trie import Integers


class Vocabulary:
    def __init__(self, session: Session, storage: str) -> None:
        found = session.columns(
            f"select word, word_id, prob_rank from {storage}.vocabulary order by word"
        )
        self.alphabet: list[str] = found["word"].tolist()
        self.ids_by_alphabet: Integers = found["word_id"]
        self.ids_by_prob = np.empty_like(self.ids_by_alphabet)
        self.ids_by_prob[found["prob_rank"] - 1] = self.ids_by_alphabet
        self.places = np.zeros(len(self.alphabet) + 1, np.int32)
        """Of each id, in the alphabet."""
        self.places[self.ids_by_alphabet] = np.arange(len(self.alphabet))
        self._index: dict[str, int] = {}

    def index(self) -> None:
        """Makes look-ups several times as fast, for as much memory again."""
        self._index = dict(zip(self.alphabet, self.ids_by_alphabet.tolist(), strict=True))

    def id_of(self, word: str) -> int:
        if self._index:
            return self._index.get(word, UNK)
        place = bisect_left(self.alphabet, word)
        is_known = self.alphabet[place : place + 1] == [word]
        return int(self.ids_by_alphabet[place]) if is_known else UNK

    def ids_of(self, words: Iterable[str]) -> Iterable[int]:
        return map(self._index.get, words, repeat(UNK)) if self._index else map(self.id_of, words)

    def word(self, word_id: int) -> str:
        return self.alphabet[int(self.places[word_id])]

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """For each id, whether it is neither punctuation nor a marker."""
        found = np.zeros(len(self.places), np.bool_)
        found[self.ids_by_alphabet] = [one.isalpha() or is_wordlike(one) for one in self.alphabet]
        found[: UNK + 1] = False
        return found

    @cached_property
    def signs(self) -> int:
        """How many ids are no words."""
        return int(np.count_nonzero(~self.is_word))

    def beginning_with(self, prefix: str) -> range:
        """Their places. As in `_lmdb.begins_with`, a last ς also stands for σ, which follows it."""
        last = prefix[:-1] + "σ" if prefix.endswith("ς") else prefix
        end = bisect_right(self.alphabet, last, key=lambda word: word[: len(last)])
        return range(bisect_left(self.alphabet, prefix), end)
