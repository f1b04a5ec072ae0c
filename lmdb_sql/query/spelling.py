"""Lists what a typed word may have been meant as, each with how likely that slip is."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import UNK
from lmdb_sql.query import SCALE
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.near_words import LONGEST_WORD, EditCosts
from lmdb_sql.text.patterns import lower

LEAST = -30 * SCALE
"""A word that the model holds impossible scores this, so that every sentence has a best path."""
_MOST_CANDIDATES = 40
# This is the usual log10 probability of a letter in a new word, or of its end.
_PER_LETTER = -1.1


class Costs(NamedTuple):
    """All are in log10. docs/decoding.md says how they were chosen."""

    edits: EditCosts = EditCosts()
    joined: float = 3.5
    """Two words are typed as one."""
    compound: float = 2.0
    """This is added if the model has never seen the two in a row, as with class and room."""
    split: float = 5.0
    """One word is typed as two."""
    real_word: float = -0.75
    """This is added where what was typed is a word of the model."""
    rare_word: float = 0.5
    """This is added for each power of ten by which the new word is rarer than 1 in 10,000."""
    unknown_word: float = -0.25
    """This is taken from a word that the model does not know, if it stays."""
    short_word: float = 0.5
    """This is also taken for each letter that it has fewer than five, as new words are long."""
    trust: float = 0.75
    """How much of the letter model's verdict counts, beyond what any word of that length gets."""
    name: float = 3.0
    """This is added for an unknown word with a capital in mid-sentence."""
    first_name: float = 1.0
    """The same, at the start of a sentence."""


class Readings(NamedTuple):
    """The ways to read one token. Bonuses are fixed-point."""

    bonus: float
    """What staying as it stands adds to a score."""
    word_ids: Any
    bonuses: Any
    pairs: list[tuple[int, int, float]]
    """The pairs of words that it consists of, each with its bonus."""


class Speller:
    def __init__(self, lookup: Lookup, costs: Costs) -> None:
        self._lookup, self._vocabulary, self.costs = lookup, lookup.vocabulary, costs
        self._ids = self._vocabulary.ids_in_any_case
        self._letters = self._vocabulary.letter_model.letters
        if (bonus := lookup.cache.get("unknown")) is None:
            bonus = lookup.cache.keep("unknown", self._unknown_bonus(), 0)
        self._unknown: float = bonus - costs.unknown_word * SCALE

    def _unknown_bonus(self) -> float:
        """Turns the model's P(<unk>) into that of meeting a new word.

        By Good and Turing, that is about the probability of the words that were seen once, and
        those are about the rarest two fifths of a vocabulary. So a small model is more cautious.
        """
        probs, unknown = self._lookup.ranked_unigrams.probs, self._lookup.unigram_probs[UNK]
        rarest = np.power(10, probs[len(probs) * 3 // 5 :] / SCALE).sum()
        return float(max(np.log10(max(rarest, 1e-9)) * SCALE, unknown) - max(unknown, LEAST))

    def id_of(self, word: str) -> int:
        """If the model keeps case, any case of the word will do."""
        return self._ids.get(word) or self._ids.get(lower(word), UNK)

    def readings(self, words: Iterable[str]) -> dict[str, Readings]:
        """Leaves out the tokens that are to be left alone."""
        cache = self._lookup.cache
        found = {word: cache.get(("readings", word, self.costs)) for word in words}
        new = [word for word, known in found.items() if known is None and self._may_change(word)]
        for word, readings in zip(new, self._readings(new), strict=True):
            found[word] = cache.keep(("readings", word, self.costs), readings, _MOST_CANDIDATES)
        return {word: readings for word, readings in found.items() if readings}

    def _may_change(self, word: str) -> bool:
        """A word with a letter that the model has never seen is foreign, and not misspelt."""
        if len(word) > LONGEST_WORD or not self._letters.issuperset(lower(word)) or word[0] == "'":
            return False
        # A known word with 's or l' is right, also if the model has not seen the two together.
        stem, apostrophe, ending = word.partition("'")
        if not apostrophe or self.id_of(word) != UNK:
            return True
        return self.id_of(stem if ending == "s" else ending * (len(stem) < len(ending))) == UNK

    def _readings(self, words: list[str]) -> Iterator[Readings]:
        owners, word_ids, bonuses = self._candidates(words)
        bounds = owners.searchsorted(np.arange(len(words) + 1)).tolist()
        for word, (first, end) in zip(words, pairwise(bounds), strict=True):
            bonus, pairs = self.costs.real_word * SCALE, []
            if self.id_of(word) == UNK:
                bonus, pairs = self._bonus_of_unknown(word), list(self._pairs(word))
            yield Readings(bonus, word_ids[first:end], bonuses[first:end], pairs)

    def _bonus_of_unknown(self, word: str) -> float:
        usual = _PER_LETTER * (len(word) + 1)
        own = self._vocabulary.letter_model.log10_prob(lower(word)) - usual
        short = self.costs.short_word * max(0, 5 - len(word))
        return self._unknown + (usual + self.costs.trust * own - short) * SCALE

    def _candidates(self, words: list[str]) -> tuple[Any, Any, Any]:
        """Returns for each candidate the place of its typed word, its id and its bonus."""
        vocabulary, probs = self._vocabulary, self._lookup.unigram_probs
        typed = ((word, 2 if self.id_of(word) == UNK and len(word) > 1 else 1) for word in words)
        owners, nodes, costs = self._lookup.near(typed, self.costs.edits, False)
        word_ids = vocabulary.ids_by_alphabet[vocabulary.letter_trie.places[nodes, 0]]
        # Each word stays once, at its least cost. A cost of 0 is the typed word in some case.
        keys, by_cost = owners * len(probs) + word_ids, costs.argsort(kind="stable")
        kept = by_cost[np.unique(keys[by_cost], return_index=True)[1]]
        kept = kept[vocabulary.is_word[word_ids[kept]] & (costs[kept] > 0)]
        owners, word_ids = owners[kept], word_ids[kept].astype(np.int64)
        rarity = self.costs.rare_word * np.minimum(probs[word_ids] + 4 * SCALE, 0)
        bonuses = rarity - costs[kept] * SCALE
        order = np.lexsort((-(bonuses + probs[word_ids]), owners))
        kept = order[np.arange(len(order)) - owners.searchsorted(owners) < _MOST_CANDIDATES]
        return owners[kept], word_ids[kept], bonuses[kept]

    def _pairs(self, word: str) -> Iterator[tuple[int, int, float]]:
        lookup, is_word = self._lookup, self._vocabulary.is_word
        for at in range(1, len(word)):
            if is_word[first := self.id_of(word[:at])] and is_word[last := self.id_of(word[at:])]:
                is_new = lookup.answer(lookup.context([first]), last).matched_order < 2
                yield first, last, -(self.costs.joined + self.costs.compound * is_new) * SCALE
