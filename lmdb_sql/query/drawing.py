"""Draws the word after a context."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np

from lmdb_sql.errors import UsageError
from lmdb_sql.options import check_integer
from lmdb_sql.query import LOWEST, SCALE
from lmdb_sql.query.backoff import State, identity
from lmdb_sql.query.levels import Level, levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.ranking import in_order, likeliest
from lmdb_sql.templates import BOS, UNK

_MOST_PROPOSALS = 50
# With fewer, numpy's calls cost more than a loop.
_FEW_WORDS = 40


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
            raise UsageError(f"`temperature=` must be 0 or more, not {self.temperature}.")
        if not 0 < self.top_p <= 1:
            raise UsageError(f"`top_p=` must be above 0 and at most 1, not {self.top_p}.")


def draw(lookup: Lookup, state: State, sampling: Sampling, rng: Random) -> int | None:
    """None if no word can follow."""
    takes_any = sampling.temperature and sampling.top_k is None and sampling.top_p == 1
    if takes_any and (word_id := _by_rejection(lookup, state, sampling.temperature, rng)):
        return word_id
    return _by_rank(lookup, levels_after(lookup, state), sampling, rng)


def tempered(
    lookup: Lookup, levels: list[Level], log10_probs: list[float], temperature: float
) -> list[float]:
    """The logarithms of the probabilities with which `draw` would take some words."""
    scores = _all_scores(lookup, levels)
    log_total = math.log10(_weights(scores, scores[0], temperature).sum())
    gaps = (round(float(scores[0]) - log * SCALE, 3) / SCALE for log in log10_probs)
    return [0 - max(gap, 0) / temperature - log_total for gap in gaps]


def _weights(scores: Any, best: float, temperature: float) -> Any:
    with np.errstate(over="ignore"):
        return np.exp((scores - np.float64(best)) * (math.log(10) / SCALE) / temperature)


def _by_rejection(lookup: Lookup, state: State, temperature: float, rng: Random) -> int | None:
    """Proposes any word of any level by its weight there, and accepts it from its first level.

    That is exact, and a proposal needs only running sums that do not depend on the context.
    """
    key = identity(state), temperature
    masses, runs = lookup.cache.get(key) or _proposals(lookup, state, temperature, key)
    for _ in range(_MOST_PROPOSALS if runs else 0):
        word_ids, sums = runs[level := _chosen(masses, rng)]
        word_id: int = word_ids[_chosen(sums, rng)]
        for longer, _ in runs[:level]:
            if longer[bisect_left(longer, word_id, 0, len(longer) - 1)] == word_id:
                break
        else:
            if word_id != BOS and word_id != UNK:
                return word_id
    return None


def _proposals(lookup: Lookup, state: State, temperature: float, key: Any) -> Any:
    """The running sums of the levels' masses, and each level's words with their running sums."""
    runs, peaks = [], []
    for level in levels_after(lookup, state):
        peak, *run = lookup.cache.get((level.key, temperature)) or _sums(lookup, level, temperature)
        runs.append(run)
        peaks.append(peak + level.shift)
    if (best := max(peaks, default=LOWEST)) <= LOWEST:
        return [], []
    scale = SCALE * temperature
    masses = [
        run[1][-1] * 10 ** ((peak - best) / scale) for run, peak in zip(runs, peaks, strict=True)
    ]
    return lookup.cache.keep(key, (list(accumulate(masses)), runs), 0)


def _sums(lookup: Lookup, level: Level, temperature: float) -> Any:
    """The level's best score, its words, and the sums of their weights relative to the best."""
    sums: Any
    if len(level.scores) > _FEW_WORDS:
        peak = float(level.scores.max())
        sums = np.cumsum(_weights(level.scores, peak, temperature)).data
    else:
        peak, scale = max(scores := level.scores.tolist()), SCALE * temperature
        sums = list(accumulate([10 ** ((score - peak) / scale) for score in scores]))
    known = peak, level.word_ids.data, sums
    return lookup.cache.keep((level.key, temperature), known, 0 if level.is_last else len(sums))


def _chosen(running_sums: Any, rng: Random) -> int:
    return bisect_right(running_sums, rng.random() * running_sums[-1], 0, len(running_sums) - 1)


def _by_rank(lookup: Lookup, levels: list[Level], sampling: Sampling, rng: Random) -> int | None:
    """Among the top k, and then the fewest of those that hold top p of their mass."""
    temperature, k, top_p = sampling.temperature or 1, sampling.top_k, sampling.top_p
    if not sampling.temperature:
        k = 1
    elif k is None:  # Sorting bare scores is far quicker than ranking all words.
        k, top_p = len(_nucleus(_all_scores(lookup, levels), temperature, top_p)), 1
    word_ids, scores = likeliest(lookup, levels, max(k, 1))
    if not len(word_ids):
        return None
    best = in_order(lookup, word_ids, scores.round(3))[:k]
    return int(word_ids[best[_chosen(_nucleus(scores[best], temperature, top_p), rng)]])


def _all_scores(lookup: Lookup, levels: list[Level]) -> Any:
    """Of the words that can be drawn, best first."""
    scores = np.full(len(lookup.vocabulary.places), LOWEST)
    for level in reversed(levels):
        scores[level.word_ids] = level.scores + np.float64(level.shift)
    scores[[BOS, UNK]] = LOWEST
    return -np.sort(-scores[scores > LOWEST])


def _nucleus(scores: Any, temperature: float, top_p: float) -> Any:
    """The running sums of the weights of the first scores, up to top p of their mass."""
    running = np.cumsum(_weights(scores, scores.max(initial=LOWEST), temperature))
    return running[: running.searchsorted(top_p * running.max(initial=0) * (1 - 1e-12)) + 1]
