"""Draws the word after a context."""

import math
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import BOS, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import check_integer
from lmdb_sql.query import LOWEST, NONE, SCALE, proposals
from lmdb_sql.query.arrays import FIRST_CHILD, passing
from lmdb_sql.query.backoff import State, new_state
from lmdb_sql.query.levels import Level, levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.prefixes import last_scores
from lmdb_sql.query.proposals import RunningSums, Unigrams
from lmdb_sql.query.ranking import in_order, likeliest
from lmdb_sql.query.row_cache import MOST_ROWS

_MOST_PROPOSALS = 50


@dataclass(frozen=True)
class Sampling:
    seed: int | None = None
    temperature: float = 1
    top_k: int | None = None
    top_p: float = 1
    max_words: int = 100

    def __post_init__(self) -> None:
        check_integer("max_words", self.max_words, 1)
        if self.top_k is not None:
            check_integer("top_k", self.top_k, 1)
        if not 0 <= self.temperature < math.inf:
            raise UsageError(
                f"`temperature=` must be finite and 0 or more, not {self.temperature}."
            )
        if not 0 < self.top_p <= 1:
            raise UsageError(f"`top_p=` must be above 0 and at most 1, not {self.top_p}.")


class Sampler:
    """Draws words with fixed settings, and moves the state past each word."""

    def __init__(self, lookup: Lookup, sampling: Sampling) -> None:
        self._lookup, self._sampling = lookup, sampling
        self._propose: Any = None
        if sampling.temperature and sampling.top_k is None and sampling.top_p == 1:
            key = "proposals", float(sampling.temperature)
            self._propose = lookup.cache.get(key) or _proposer(lookup, key)

    def draw(self, state: State, rng: Random) -> int | None:
        """Returns the id of a random next word, or None if no word can follow."""
        for _ in range(_MOST_PROPOSALS if self._propose else 0):
            if (proposed := self._propose(state, rng.random(), rng.random())) != NONE:
                return int(proposed)
        lookup = self._lookup
        if word_id := _by_rank(lookup, levels_after(lookup, state), self._sampling, rng):
            lookup.advance(state, word_id)
        return word_id


def _proposer(lookup: Lookup, key: tuple[str, float]) -> Any:
    trie, (word_ids, probs), temperature = lookup.trie, lookup.ranked_unigrams, key[1]
    peak = float(probs.max())
    unigrams = Unigrams(word_ids, np.cumsum(_weights(probs, peak, temperature)), peak, temperature)
    runs: Any = _SumsInPython(lookup, temperature)
    if lookup.data.is_compiled:
        firsts = 4 * trie.summed_contexts[:, 0] + FIRST_CHILD
        starts = np.append(0, np.cumsum(trie.cells[firsts + 4] - trie.cells[firsts] + 1))
        runs = RunningSums(starts, np.zeros(min(starts[-1], len(trie.cells))), temperature)
    propose = lookup.data.ready(proposals.propose, trie, runs, unigrams, new_state(), 0.0, 0.0)
    return lookup.cache.keep(key, partial(propose, trie, runs, unigrams), MOST_ROWS // 4)


class _SumsInPython(NamedTuple):
    """Does the work of `RunningSums` for a trie whose runs come from the store."""

    lookup: Lookup
    temperature: float

    def _sums(self, key: int, peak: float) -> Any:
        return np.cumsum(_weights(self.lookup.run(key).probs, peak, self.temperature))

    def mass(self, trie: Any, key: int) -> tuple[float, float]:
        peak = float(self.lookup.run(key).probs.max(initial=int(LOWEST)))
        return peak, float(self._sums(key, peak)[-1:].sum())

    def pick(self, trie: Any, key: int, peak: float, target: float) -> int:
        sums = self._sums(key, peak)
        return int(self.lookup.run(key).word_ids[passing(sums, 0, len(sums), target)])


def tempered(
    lookup: Lookup, levels: list[Level], log10_probs: list[float], temperature: float
) -> list[float]:
    """Returns the log probabilities with which `draw` would take some words."""
    scores, counts = _all_scores(lookup, levels)
    log_total = math.log10((_weights(scores, scores[0], temperature) * counts).sum())
    gaps = (round(float(scores[0]) - log * SCALE, 3) / SCALE for log in log10_probs)
    return [0 - max(gap, 0) / temperature - log_total for gap in gaps]


def _weights(scores: Any, best: float, temperature: float) -> Any:
    with np.errstate(over="ignore"):
        return np.exp((scores - np.float64(best)) * (math.log(10) / SCALE) / temperature)


def _by_rank(lookup: Lookup, levels: list[Level], sampling: Sampling, rng: Random) -> int | None:
    """Keeps the top k words, then the fewest of those that hold top p of their mass, and draws."""
    k = sampling.top_k if sampling.temperature else 1
    if k is None:  # Only the words up to the drawn rank have to be found.
        rank = _drawn_rank(*_all_scores(lookup, levels), sampling, rng)
        word_ids, _ = _ranked(lookup, levels, rank + 1)
    else:
        word_ids, scores = _ranked(lookup, levels, k)
        word_ids = word_ids[: _drawn_rank(scores, np.ones(len(scores)), sampling, rng) + 1]
    return int(word_ids[-1]) if len(word_ids) else None


def _ranked(lookup: Lookup, levels: list[Level], k: int) -> tuple[Any, Any]:
    word_ids, scores = likeliest(lookup, levels, k)
    best = in_order(lookup, word_ids, scores.round(3))[:k]
    return word_ids[best], scores[best]


def _drawn_rank(scores: Any, counts: Any, sampling: Sampling, rng: Random) -> int:
    """Among words with equal scores, the mass grows linearly with the rank."""
    weights = counts * _weights(scores, scores.max(initial=LOWEST), sampling.temperature or 1)
    ranks, masses = np.append(0, counts.cumsum()), np.append(0, weights.cumsum())
    kept = max(math.ceil(np.interp(sampling.top_p * masses[-1] * (1 - 1e-12), masses, ranks)), 1)
    target = rng.random() * np.interp(kept, ranks, masses)
    return min(int(np.interp(target, masses, ranks)), kept - 1)


def _all_scores(lookup: Lookup, levels: list[Level]) -> tuple[Any, Any]:
    """Returns the scores of the words that can be drawn, best first, and how many have each.

    Most words are only in the last level, where few scores differ, so those are counted once.
    """
    never = Level(None, np.array([BOS, UNK]), np.full(2, LOWEST), 0)
    seen = [never, *(level for level in levels if not level.is_last)]
    word_ids, firsts = np.unique(np.concatenate([level.word_ids for level in seen]), True)
    scores = np.concatenate([level.scores + np.float64(level.shift) for level in seen])[firsts]
    scores, counts = np.unique(scores, return_counts=True)
    if levels and (last := levels[-1]).is_last:
        key = "ties", last.key
        values, sizes = lookup.cache.get(key) or lookup.cache.keep(
            key, np.unique(last.scores, return_counts=True), 0
        )
        taken = np.sort(last_scores(lookup, last, word_ids)).searchsorted(values, "right")
        scores = np.append(scores, values + np.float64(last.shift))
        counts = np.append(counts, sizes - np.diff(taken, prepend=0))
    [kept] = ((scores > LOWEST) & (counts > 0)).nonzero()
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    return scores[kept], counts[kept]
