"""The last step of an answer that comes from raw counts, by the formulas of `schema/smoothers/`.

That is every answer of `mle` and `add-k`, and that of `kneser-ney` after a short fragment.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.walking.trie import Integers


class Discounts(NamedTuple):
    d1: float
    d2: float
    d3: float
    uniform_prob: float


class Counted(NamedTuple):
    """A context: the words after it, with their shares; and what it has for any other word."""

    word_ids: Integers
    shares: Any
    unseen_share: float
    leftover: float
    """The weight of the shorter context."""


def _kneser_ney(counts: Integers, total: int, discounts: Discounts) -> tuple[Any, float, float]:
    d1, d2, d3, _ = discounts
    once, twice = (int(np.count_nonzero(counts == k)) for k in (1, 2))
    shares = (counts - np.array([0, d1, d2, d3]).take(counts, mode="clip")) / total
    return shares, 0, (d1 * once + d2 * twice + d3 * (len(counts) - once - twice)) / total


def _add_k(counts: Integers, total: int, discounts: Discounts) -> tuple[Any, float, float]:
    k = -discounts.d1
    whole = total + k * round(1 / discounts.uniform_prob)
    return (counts + k) / whole, k / whole, 0


def _mle(counts: Integers, total: int, discounts: Discounts) -> tuple[Any, float, float]:
    return counts / total, 0, 0


FORMULAS: dict[str, Callable[[Integers, int, Discounts], tuple[Any, float, float]]] = {
    "kneser-ney": _kneser_ney,
    "add-k": _add_k,
    "mle": _mle,
}
