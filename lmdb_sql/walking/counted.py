"""The last step of an answer that comes from raw counts, as in `answers/families/`."""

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


def discounted(word_ids: Integers, counts: Integers, discounts: Discounts) -> Counted | None:
    """After a short fragment, in a model that interpolates."""
    (d1, d2, d3, _), total = discounts, int(counts.sum())
    if not total:
        return None
    once, twice = (int(np.count_nonzero(counts == k)) for k in (1, 2))
    shares = (counts - np.array([0, d1, d2, d3]).take(counts, mode="clip")) / total
    leftover = (d1 * once + d2 * twice + d3 * (len(counts) - once - twice)) / total
    return Counted(word_ids, shares, 0, leftover)


def additive(word_ids: Integers, counts: Integers, discounts: Discounts) -> Counted | None:
    """After any context, in a model that never backs off."""
    k = -(discounts.d1 or 0)
    whole = int(counts.sum()) + k * round(1 / discounts.uniform_prob)
    return Counted(word_ids, (counts + k) / whole, k / whole, 0) if whole else None
