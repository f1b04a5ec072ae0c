"""Draws the word after a context."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np

from lmdb_sql.errors import UsageError
from lmdb_sql.options import check_integer
from lmdb_sql.templates import BOS, UNK
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.levels import Level, levels_after
from lmdb_sql.walking.ranking import in_order, likeliest
from lmdb_sql.walking.walker import LOWEST, Context, Walker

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
            raise UsageError(f"`temperature=` must be 0 or more, not {self.temperature}.")
        if not 0 < self.top_p <= 1:
            raise UsageError(f"`top_p=` must be above 0 and at most 1, not {self.top_p}.")


def draw(walker: Walker, context: Context, sampling: Sampling, dice: Random) -> int | None:
    """None if no word can follow."""
    levels = levels_after(walker, context)
    if levels and sampling.temperature and sampling.top_k is None and sampling.top_p == 1:
        word_id = _by_rejection(walker, levels, sampling.temperature, dice)
        if word_id is not None:
            return word_id
    return _by_rank(walker, levels, sampling, dice)


def tempered(
    walker: Walker, levels: list[Level], log10_probs: list[float], temperature: float
) -> list[float]:
    """The logarithms of the probabilities with which `draw` would take some words."""
    scores = _all_scores(walker, levels)
    log_total = math.log10(_weights(scores, scores[0], temperature).sum())
    gaps = (round(float(scores[0]) - log * STEPS, 3) / STEPS for log in log10_probs)
    return [0 - max(gap, 0) / temperature - log_total for gap in gaps]


def _weights(scores: Any, best: float, temperature: float) -> Any:
    with np.errstate(over="ignore"):
        return np.exp((scores - np.float64(best)) * (math.log(10) / STEPS) / temperature)


def _by_rejection(
    walker: Walker, levels: list[Level], temperature: float, dice: Random
) -> int | None:
    """Proposes any word of any level by its weight there, and accepts it from its first level.

    That is exact, and a proposal needs only running sums that do not depend on the context.
    """
    sums = [_running_sums(walker, level, temperature) for level in levels]
    peaks = [peak + level.shift for (peak, _), level in zip(sums, levels, strict=True)]
    if (best := max(peaks)) < LOWEST:
        return None
    masses = (
        running[-1] * 10 ** ((peak - best) / STEPS / temperature)
        for (_, running), peak in zip(sums, peaks, strict=True)
    )
    by_level = list(accumulate(masses))
    for _ in range(_MOST_PROPOSALS):
        number = _chosen(by_level, dice)
        word_id: int = levels[number].word_ids.item(_chosen(sums[number][1], dice))
        if word_id not in (BOS, UNK) and not any(longer.has(word_id) for longer in levels[:number]):
            return word_id
    return None


def _running_sums(walker: Walker, level: Level, temperature: float) -> tuple[float, Any]:
    """The level's best score, and the sums of its weights relative to that."""
    key = ("sums", level.key, temperature)
    if (known := walker.cache.get(key)) is None:
        peak = float(level.scores.max())
        known = peak, np.cumsum(_weights(level.scores, peak, temperature)).data
        walker.cache.keep(key, known, 0 if level.is_last else len(level.scores))
    return known


def _chosen(running_sums: Any, dice: Random) -> int:
    return min(bisect_right(running_sums, dice.random() * running_sums[-1]), len(running_sums) - 1)


def _by_rank(walker: Walker, levels: list[Level], sampling: Sampling, dice: Random) -> int | None:
    """Among the top k, and then the fewest of those that hold top p of their mass."""
    temperature, k, top_p = sampling.temperature or 1, sampling.top_k, sampling.top_p
    if not sampling.temperature:
        k = 1
    elif k is None:  # Sorting bare scores is far quicker than ranking all words.
        k, top_p = len(_nucleus(_all_scores(walker, levels), temperature, top_p)), 1
    word_ids, scores = likeliest(walker, levels, max(k, 1))
    if not len(word_ids):
        return None
    best = in_order(walker, word_ids, scores.round(3))[:k]
    return int(word_ids[best[_chosen(_nucleus(scores[best], temperature, top_p), dice)]])


def _all_scores(walker: Walker, levels: list[Level]) -> Any:
    """Of the words that can be drawn, best first."""
    scores = np.full(len(walker.vocabulary.places), LOWEST)
    for level in reversed(levels):
        scores[level.word_ids] = level.scores + np.float64(level.shift)
    scores[[BOS, UNK]] = LOWEST
    return -np.sort(-scores[scores > LOWEST])


def _nucleus(scores: Any, temperature: float, top_p: float) -> Any:
    """The running sums of the weights of the first scores, up to top p of their mass."""
    running = np.cumsum(_weights(scores, scores.max(initial=LOWEST), temperature))
    return running[: running.searchsorted(top_p * running.max(initial=0) * (1 - 1e-12)) + 1]
