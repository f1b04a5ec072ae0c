"""Describes the distribution after a context by levels: the stored words after each suffix."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import ROOT
from lmdb_sql.query import NONE, SCALE, backoff
from lmdb_sql.query.backoff import State, backoff_weight, key_of
from lmdb_sql.query.lookup import Lookup


class Level(NamedTuple):
    """A word has the fixed-point logarithm `score + shift` of the first level that has it."""

    key: Hashable
    word_ids: Any
    scores: Any
    shift: float
    is_last: bool = False
    """The last level has all words, best first. The others are in the order of their ids."""

    def has(self, word_ids: Any) -> Any:
        return self.word_ids.take(self.word_ids.searchsorted(word_ids), mode="clip") == word_ids


def levels_after(lookup: Lookup, state: State) -> list[Level]:
    """Returns the levels after a context, from its longest suffix to its shortest."""
    if not state[backoff.IS_COUNTED]:
        return _stored(lookup, state, state[backoff.SUFFIXES], 0)
    if (levels := lookup.cache.get(key := ("counted", backoff.identity(state)))) is None:
        levels = _counted(lookup, state, key)
        lookup.cache.keep(key, levels, sum(len(one.scores) for one in levels if not one.is_last))
    return levels


def _stored(lookup: Lookup, state: State, suffixes: int, shift: float) -> list[Level]:
    levels = []
    for words in range(suffixes, 0, -1):
        if (key := key_of(state, words)) != NONE and len((run := lookup.run(key)).probs):
            levels.append(Level(key, *run, shift + backoff_weight(state, words + 1, suffixes)))
    shift += backoff_weight(state, 1, suffixes)
    return [*levels, Level(ROOT, *lookup.ranked_unigrams, shift, True)]


def _counted(lookup: Lookup, state: State, name: Hashable) -> list[Level]:
    trie, words = lookup.trie, state[backoff.WORDS]
    key, discounts = key_of(state, words), trie.discounts_of(words)
    shorter, word_ids = min(state[backoff.SUFFIXES], words - 1), np.zeros(0, np.int32)
    followers, counts = (0, 0, 0, 0), word_ids
    if key != NONE:
        followers, counts = trie.followers(key), trie.run_counts(key)
        word_ids, counts = trie.run(key)[0][counts > 0], counts[counts > 0]
    if not trie.backs_off:
        probs, unseen = (backoff.additive(one, followers[0], discounts) for one in (counts, 0))
        below = _alike(lookup, unseen)
    elif not followers[0]:
        return _stored(lookup, state, shorter, 0)
    elif not words:
        probs = backoff.interpolated(counts, followers, discounts, discounts[3])
        below = _alike(lookup, backoff.interpolated(0, followers, discounts, discounts[3]))
    else:
        # The words that were counted after a context are all stored after the shorter one.
        run = lookup.run(key_of(state, words - 1))
        lower = 10 ** (run.probs[run.word_ids.searchsorted(word_ids)] / SCALE)
        probs = backoff.interpolated(counts, followers, discounts, lower)
        weight = backoff.interpolated(0, followers, discounts, 1)
        below = _stored(lookup, state, shorter, math.log10(weight) * SCALE) if weight else []
    return [Level(name, word_ids, np.log10(probs) * SCALE, 0), *below] if len(word_ids) else below


def _alike(lookup: Lookup, prob: float) -> list[Level]:
    """Returns a last level that gives all words one probability, unless that is 0 or missing."""
    word_ids = lookup.vocabulary.ids_by_alphabet
    scores = np.broadcast_to(0, len(word_ids))
    return [Level("alike", word_ids, scores, math.log10(prob) * SCALE, True)] if prob > 0 else []
