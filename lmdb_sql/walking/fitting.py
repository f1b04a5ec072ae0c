"""The probability that the words with some prefix have together, without visiting each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmdb_sql.templates import ROOT
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.levels import Level
from lmdb_sql.walking.trie import Integers
from lmdb_sql.walking.walker import Walker


def probs_of(walker: Walker, levels: list[Level], word_ids: Integers) -> NDArray[np.float64]:
    """Of any words, each from the first level that has it."""
    probs, is_open = np.zeros(len(word_ids)), np.ones(len(word_ids), np.bool_)
    for level in levels:
        if level.is_last:
            scores = _last_scores(walker, level, word_ids[is_open])
            probs[is_open] = _power(scores + level.shift)
        else:
            places = level.word_ids.searchsorted(word_ids)
            has = is_open & (level.word_ids.take(places, mode="clip") == word_ids)
            probs[has] = _power(level.scores[places[has]] + np.float64(level.shift))
            is_open &= ~has
    return probs


def mass(walker: Walker, levels: list[Level], prefix: str) -> float:
    """The words of the first level, and those of the rest less what the rest give the first's.

    Apart from its shift, that depends only on the first level, so common contexts are remembered.
    """
    if not levels:
        return 0
    level, *rest = levels
    key, scale = ("mass", level.key, prefix), float(_power(level.shift))
    if (known := walker.cache.get(key)) is not None:
        return float(known * scale)
    vocabulary, places = walker.vocabulary, walker.vocabulary.beginning_with(prefix)
    if level.is_last:
        word_ids = vocabulary.ids_by_alphabet[places.start : places.stop]
        own = _power(_last_scores(walker, level, word_ids[vocabulary.is_word[word_ids]])).sum()
    else:
        found = vocabulary.places[level.word_ids]
        [fits] = ((found >= places.start) & (found < places.stop)).nonzero()
        fits = fits[vocabulary.is_word[level.word_ids[fits]]]
        rest = [lower._replace(shift=lower.shift - level.shift) for lower in rest]
        others = mass(walker, rest, prefix) - probs_of(walker, rest, level.word_ids[fits]).sum()
        own = _power(level.scores[fits]).sum() + max(others, 0)
    return float(walker.cache.keep(key, own, 0) * scale)


def _last_scores(walker: Walker, level: Level, word_ids: Integers) -> NDArray[np.float64]:
    if level.key != ROOT:  # All words are alike.
        return np.zeros(len(word_ids))
    return walker.trie.run(ROOT).probs[word_ids - 1].astype(np.float64)


def _power(steps: Any) -> Any:
    return np.exp(np.minimum(steps / STEPS, 300) * np.log(10))
