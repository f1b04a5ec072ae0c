"""Finds the likeliest words with a prefix, and the total probability of all that have it."""

import math
from typing import Any

import numpy as np

from lmdb_sql.core.constants import ROOT
from lmdb_sql.query import SCALE
from lmdb_sql.query.levels import Level
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.ranking import likeliest

# Looking up this many words is quicker than ranking and summing level by level.
FEW_WORDS = 1500


def with_prefix(lookup: Lookup, levels: list[Level], k: int, prefix: str) -> tuple[Any, Any, float]:
    """Returns the ids and probabilities of at least the best k possible words, and the total."""
    places = lookup.vocabulary.beginning_with(prefix)
    if len(places) > FEW_WORDS:
        word_ids, scores = likeliest(lookup, levels, k, prefix, only_words=True)
        return word_ids, as_probs(scores), _mass(lookup, levels, places)
    word_ids = _words_at(lookup, places)
    probs = probs_of(lookup, levels, word_ids)
    least = np.partition(probs, -k)[-k] * (1 - 1e-9) if len(probs) > k else 0
    return word_ids[probs > least], probs[probs > least], float(probs.sum())


def probs_of(lookup: Lookup, levels: list[Level], word_ids: Any) -> Any:
    """Returns the probabilities of some words, each from the first level that has it."""
    scores = np.full(len(word_ids), -np.inf)
    for level in reversed(levels):
        if level.is_last:
            scores = last_scores(lookup, level, word_ids) + level.shift
        else:
            places = level.word_ids.searchsorted(word_ids)
            [has] = (level.word_ids.take(places, mode="clip") == word_ids).nonzero()
            scores[has] = level.scores[places[has]] + np.float64(level.shift)
    return np.asarray(as_probs(scores))


def _mass(lookup: Lookup, levels: list[Level], places: range) -> float:
    """Returns the total probability of the words at some places of the alphabet.

    It is the first level's sum, plus what the other levels give to the words that the first lacks.
    Apart from the shift, that depends only on the first level, so it is cached by that level's key.
    """
    if not levels:
        return 0
    level, *rest = levels
    key, scale = ("mass", level.key, places), float(as_probs(level.shift))
    if (known := lookup.cache.get(key)) is not None:
        return float(known * scale)
    vocabulary = lookup.vocabulary
    if level.is_last:
        own = as_probs(last_scores(lookup, level, _words_at(lookup, places))).sum()
    else:
        found = vocabulary.places[level.word_ids]
        [fits] = ((found >= places.start) & (found < places.stop)).nonzero()
        fits = fits[vocabulary.is_word[level.word_ids[fits]]]
        rest = [lower._replace(shift=lower.shift - level.shift) for lower in rest]
        others = _mass(lookup, rest, places) - probs_of(lookup, rest, level.word_ids[fits]).sum()
        own = as_probs(level.scores[fits]).sum() + max(others, 0)
    return float(lookup.cache.keep(key, own, 0) * scale)


def _words_at(lookup: Lookup, places: range) -> Any:
    """Returns the ids at these places of the alphabet, without punctuation and markers."""
    word_ids = lookup.vocabulary.ids_by_alphabet[places.start : places.stop]
    return word_ids[lookup.vocabulary.is_word[word_ids]]


def last_scores(lookup: Lookup, level: Level, word_ids: Any) -> Any:
    """Returns what the last level gives to some words, before its shift."""
    if level.key != ROOT:  # All words are alike.
        return np.zeros(len(word_ids))
    return lookup.unigram_probs[word_ids].astype(np.float64)


def as_probs(scores: Any) -> Any:
    """Converts fixed-point logarithms. The cap keeps an odd ARPA file from overflowing."""
    return np.exp(np.minimum(scores / SCALE, 300) * math.log(10))
