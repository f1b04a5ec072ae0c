"""Scores every word of the vocabulary in one blank, exactly, without looking most of them up.

Only the words that were seen before the word after the blank go through the back-off rule. After
any other, the model backs off all the way and forgets it. So such a word's score is its probability
after the context, the back-off weights of the n-grams that end in it, and an amount that all share.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import EOS
from lmdb_sql.core.parallel import map_on
from lmdb_sql.query import LOWEST, NONE, SCALE, loops
from lmdb_sql.query.backoff import SUFFIXES, State, backoff_weight, key_of
from lmdb_sql.query.levels import levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.prefixes import as_probs
from lmdb_sql.query.ranking import in_order

# Starting a thread pays from about this many words.
_WORDS_AT_ONCE = 4000


class BlankWords(NamedTuple):
    """The best words for a blank, in order. Scores are fixed-point, and include the tail's."""

    word_ids: list[int]
    scores: list[float]
    total: float
    """The score of all words together."""


def best_words(lookup: Lookup, state: State, tail: list[int], k: int, threads: int) -> BlankWords:
    """`tail` has the words after the blank, as far as the blank can affect them."""
    rests, is_left = _rests(lookup, state, tail), lookup.vocabulary.is_word.copy()

    def scored(word_ids: Any, context: State) -> Any:
        scores, fixed = (
            np.empty(len(word_ids)),
            (lookup.trie, context, np.array(tail, np.int64), rests),
        )
        score = partial(lookup.data.ready(loops.score_in_blank, *fixed, word_ids, scores), *fixed)
        parts = [
            slice(at, at + _WORDS_AT_ONCE) for at in range(0, len(word_ids) + 1, _WORDS_AT_ONCE)
        ]
        map_on(
            lambda part: score(word_ids[part], scores[part]),
            parts,
            threads if lookup.data.is_compiled else 1,
        )
        return scores

    if lookup.data.is_compiled and lookup.model.backs_off:
        seen_ids, new_ids = (_taken(is_left, ids) for ids in _remembered(lookup, state, tail))
        # Before a word that was never seen after it, the context only adds its back-off weights.
        no_context, shift = state[:], backoff_weight(state, 1, state[SUFFIXES])
        no_context[SUFFIXES] = 0
        more_ids, more_scores, others = _forgotten(lookup, state, bool(tail), is_left, k)
        word_ids, others = np.concatenate([seen_ids, new_ids, more_ids]), others + rests[0]
        scores = np.concatenate(
            [scored(seen_ids, state), scored(new_ids, no_context) + shift, more_scores + rests[0]]
        )
    else:
        [word_ids], others = is_left.nonzero(), -math.inf
        scores = scored(word_ids, state)
    least = np.partition(scores, -k)[-k] if len(scores) > k else LOWEST
    [kept] = (scores >= max(least, LOWEST)).nonzero()
    best = kept[in_order(lookup, word_ids[kept], scores[kept])[:k]]
    return BlankWords(word_ids[best].tolist(), scores[best].tolist(), summed(scores, others))


def summed(scores: Any, other: float = -math.inf) -> float:
    """Adds up probabilities, as fixed-point logarithms."""
    if (best := float(scores.max(initial=other))) == -math.inf:
        return best
    return best + _logarithm(as_probs(scores - best).sum() + as_probs(other - best))


def _logarithm(prob: float) -> float:
    return math.log10(prob) * SCALE if prob else -math.inf


def _rests(lookup: Lookup, state: State, tail: list[int]) -> Any:
    """Returns the score of each end of the tail, once the model has forgotten the blank."""
    state = state[:]
    lookup.advance(state, EOS)
    state[SUFFIXES] = 0
    factors = [lookup.advance(state, word_id)[0] for word_id in tail]
    return np.cumsum([0.0, *factors[::-1]])[::-1].copy()


def _taken(is_left: Any, word_ids: Any) -> Any:
    """Returns those of some words that are left, and strikes them off."""
    word_ids = word_ids[is_left[word_ids]]
    is_left[word_ids] = False
    return word_ids.astype(np.int64)


def _remembered(lookup: Lookup, state: State, tail: list[int]) -> tuple[Any, Any]:
    """Returns the words that can be part of a stored n-gram with the tail: first those that are
    stored after the context, and then the others.
    """
    word_ids, is_seen = np.zeros(0, np.int32), np.zeros(len(lookup.vocabulary.is_word), np.bool_)
    for words in range(1, state[SUFFIXES] + 1):
        if (key := key_of(state, words)) != NONE:
            is_seen[lookup.trie.run(key)[0]] = True
    if tail:
        starts, first_words = lookup.words_before
        word_ids = first_words[starts[tail[0]] : starts[tail[0] + 1]]
    # With gaps, a missing bigram says nothing of the longer n-grams.
    seen_ids = is_seen.nonzero()[0] if lookup.trie.has_gaps else word_ids[is_seen[word_ids]]
    return seen_ids, word_ids


def _forgotten(
    lookup: Lookup, state: State, has_tail: bool, is_left: Any, k: int
) -> tuple[Any, Any, float]:
    """Scores the words that are left, up to the tail. Returns those seen after the context and the
    best k of the others, with their scores, and the total score of the rest.
    """
    *levels, last = levels_after(lookup, state)
    own, weights, ranked_ids = _unigrams(lookup, has_tail)
    seen_ids, seen_scores = np.zeros(0, np.int32), np.zeros(0)
    if levels and not lookup.trie.has_gaps:
        seen_ids = levels[-1].word_ids
        seen_scores, backoffs = np.zeros(len(seen_ids)), lookup.unigram_backoffs[seen_ids]
        for level in reversed(levels):
            places = slice(None) if level is levels[-1] else seen_ids.searchsorted(level.word_ids)
            seen_scores[places] = level.scores + level.shift
            backoffs[places] += lookup.trie.run_backoffs(level.key)
        seen_scores = (seen_scores + backoffs * has_tail)[is_left[seen_ids]]
    seen_ids = _taken(is_left, seen_ids)
    leading = ranked_ids[: k + len(is_left) - np.count_nonzero(is_left)]
    new_ids = _taken(is_left, leading[is_left[leading]][:k])
    scores = np.append(seen_scores, own[new_ids] + last.shift)
    return np.append(seen_ids, new_ids), scores, _logarithm((weights * is_left).sum()) + last.shift


def _unigrams(lookup: Lookup, has_tail: bool) -> tuple[Any, Any, Any]:
    """Returns each word's score if it is new on both sides, its power of ten, and the ranking."""
    if (known := lookup.cache.get(("blank", has_tail))) is None:
        scores = (lookup.unigram_probs + lookup.unigram_backoffs * has_tail).astype(np.float64)
        [word_ids] = lookup.vocabulary.is_word.nonzero()
        known = scores, as_probs(scores), word_ids[in_order(lookup, word_ids, scores[word_ids])]
        lookup.cache.keep(("blank", has_tail), known, 0)
    return known
