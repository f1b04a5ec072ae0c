"""The distribution after a context, as the runs of its suffixes, without touching every word."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmdb_sql.templates import ROOT
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.trie import Integers
from lmdb_sql.walking.walker import Context, Walker


class Level(NamedTuple):
    """A word scores `score + shift` steps at the first level that has it."""

    key: Hashable
    word_ids: Integers
    scores: NDArray[Any]
    shift: float
    is_last: bool = False
    """The last level has all words, best first. The others are in the order of their ids."""

    def has(self, word_ids: Any) -> Any:
        return self.word_ids.take(self.word_ids.searchsorted(word_ids), mode="clip") == word_ids


def levels_after(walker: Walker, context: Context) -> list[Level]:
    """From the longest context to the shortest."""
    if not context.is_counted:
        return _stored(walker, context, 0)
    counted, shorter = walker.counted(context), walker.shortened(context)
    if counted is None:
        return _stored(walker, shorter, 0) if walker.backs_off else []
    below = []
    if counted.leftover:
        below = _stored(walker, shorter, math.log10(counted.leftover) * STEPS)
    elif counted.unseen_share:
        everything = walker.vocabulary.ids_by_alphabet
        alike = np.broadcast_to(0, len(everything))
        below = [Level("alike", everything, alike, math.log10(counted.unseen_share) * STEPS, True)]
    if not len(counted.word_ids):
        return below
    key = ("scores", walker.whole_id(context))
    if (scores := walker.cache.get(key)) is None:
        probs = counted.shares
        if counted.leftover:
            probs = probs + counted.leftover * 10 ** (
                _steps_of(walker, shorter, counted.word_ids) / STEPS
            )
        scores = walker.cache.keep(key, np.log10(probs) * STEPS, len(probs))
    return [Level(key, counted.word_ids, scores, 0), *below]


def _stored(walker: Walker, context: Context, shift: float) -> list[Level]:
    levels = []
    shift += walker.fixed_weight * (context.length - len(context.suffixes))
    for _, context_id, weight in reversed(context.suffixes):
        word_ids, probs = walker.followers(context_id)
        if len(word_ids):
            levels.append(Level(context_id, word_ids, probs, shift))
        shift += weight
    return [*levels, Level(ROOT, *walker.ranked_unigrams, shift, True)]


def _steps_of(walker: Walker, context: Context, word_ids: Integers) -> Integers:
    """Words that were counted after a context are all stored after the shorter one."""
    run = walker.trie.run(context.suffixes[-1][1] if context.suffixes else ROOT)
    return run.probs[run.word_ids.searchsorted(word_ids)]
