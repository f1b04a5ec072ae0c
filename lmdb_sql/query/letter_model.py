"""Says how much an unknown word looks like a word of the vocabulary, in which each counts once.

A new word is either spelt letter by letter, under Witten-Bell's interpolation, or is a known word
with an ending added or taken off, as "walks" is to "walk".
"""

import math
from collections import Counter
from functools import lru_cache

from lmdb_sql.query.near_words import letter_row

_ORDER = 5
_START, _END = " " * (_ORDER - 1), "\n"
_SHORTEST_STEM, _LONGEST_ENDING, _ENDINGS = 3, 4, 50
# Each of the three ways to make a new word has this share.
_SHARE = 1 / 3


def _ngrams(word: str) -> list[str]:
    padded = _START + word + _END
    return [padded[at : at + _ORDER] for at in range(len(word) + 1)]


def _cuts(word: str) -> range:
    """Returns the places at which a word may part into a stem and an ending."""
    return range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word))


class LetterModel:
    def __init__(self, words: set[str]) -> None:
        self._words, self._kept_prob = words, lru_cache(2**16)(self._prob)
        self.letters = {one for one in set("".join(words)) if letter_row(one)[1]}
        cuts = [(word[:cut], word[cut:]) for word in sorted(words) for cut in _cuts(word)]
        endings = Counter(ending for stem, ending in cuts if stem in words)
        commonest = sorted(endings.items(), key=lambda item: (-item[1], item[0]))[:_ENDINGS]
        self._endings = {ending: count / endings.total() for ending, count in commonest}
        self._stems: dict[str, float] = {}
        for stem, ending in cuts:
            if ending in self._endings and len(stem) > _SHORTEST_STEM:
                self._stems[stem] = self._stems.get(stem, 0) + self._endings[ending]
        longest = Counter(ngram for word in words for ngram in _ngrams(word))
        self._counts, self._totals, self._types = Counter[str](), Counter[str](), Counter[str]()
        for ngram, count in longest.items():
            for start in range(_ORDER):
                self._counts[ngram[start:]] += count
        for ngram, count in self._counts.items():
            self._totals[ngram[:-1]] += count
            self._types[ngram[:-1]] += 1

    def log10_prob(self, word: str) -> float:
        spelt = math.prod(map(self._kept_prob, _ngrams(word)))
        endings = (word[cut:] for cut in _cuts(word) if word[:cut] in self._words)
        related = self._stems.get(word, 0) + sum(self._endings.get(one, 0) for one in endings)
        return math.log10(_SHARE * (spelt + related / len(self._words)) + 1e-300)

    def _prob(self, ngram: str) -> float:
        shorter = self._kept_prob(ngram[1:]) if ngram[1:] else 1 / (self._types[""] + 1)
        if not (types := self._types.get(context := ngram[:-1])):
            return shorter
        return (self._counts.get(ngram, 0) + types * shorter) / (self._totals[context] + types)
