"""Finds exactly the likeliest words after a context, without scoring every word."""

from typing import Any

import numpy as np

from lmdb_sql.core.constants import BOS, ROOT, UNK
from lmdb_sql.query import SCALE
from lmdb_sql.query.levels import Level
from lmdb_sql.query.lookup import Lookup

# Below this, a probability is 0 as a float.
_LEAST = -323 * SCALE
# Equal scores of two levels can differ in their last bits, if a shift is not whole.
_ROUNDING = 1e-3


def likeliest(
    lookup: Lookup, levels: list[Level], k: int, prefix: str = "", only_words: bool = False
) -> tuple[Any, Any]:
    """Returns the ids and scores of the best k words and of any ties with the last, unordered."""
    places = lookup.vocabulary.beginning_with(prefix) if prefix else None
    word_ids, scores, floor = np.zeros(0, np.int32), np.zeros(0), _LEAST
    # This many words of a level are enough, even if those that must be skipped are its likeliest.
    depth = k + (lookup.vocabulary.signs if only_words and not prefix[:1].isalpha() else 2)
    for number, level in enumerate(levels):
        ids, own = _leading(lookup, level, depth, floor - level.shift, places)
        depth += len(level.word_ids)
        if not len(ids):
            continue
        is_offered = lookup.vocabulary.is_word[ids] if only_words else (ids != BOS) & (ids != UNK)
        for longer in levels[:number]:
            is_offered &= ~longer.has(ids)
        ids, own = ids[is_offered], own[is_offered]
        if len(ids) > k:
            best = in_order(lookup, ids, own)[:k]
            ids, own = ids[best], own[best]
        word_ids = np.concatenate([word_ids, ids])
        scores = np.concatenate([scores, own + np.float64(level.shift)], dtype=np.float64)
        if len(scores) >= k:
            floor = np.partition(scores, -k)[-k] - _ROUNDING
    return word_ids[scores >= floor], scores[scores >= floor]


def in_order(lookup: Lookup, word_ids: Any, scores: Any) -> Any:
    """Returns the order that puts the best first, and breaks ties by the alphabet."""
    return np.lexsort((lookup.vocabulary.places[word_ids], -scores))


def _leading(
    lookup: Lookup, level: Level, depth: int, floor: float, places: range | None
) -> tuple[Any, Any]:
    """Returns a level's best `depth` words, and ties, that have the prefix and reach the floor."""
    word_ids, scores = level.word_ids, level.scores
    if level.is_last and places is None:
        word_ids, scores = word_ids[:depth], scores[:depth]
    elif level.is_last and places is not None:
        word_ids = lookup.vocabulary.ids_by_alphabet[places.start : places.stop]
        is_alike = level.key != ROOT
        scores = scores[: len(places)] if is_alike else lookup.unigram_probs[word_ids]
    [kept] = (scores >= floor).nonzero()
    if places is not None and not level.is_last:
        found = lookup.vocabulary.places[word_ids[kept]]
        kept = kept[(found >= places.start) & (found < places.stop)]
    if len(kept) > depth:
        kept = kept[scores[kept] >= np.partition(scores[kept], -depth)[-depth]]
    return word_ids[kept], scores[kept]
