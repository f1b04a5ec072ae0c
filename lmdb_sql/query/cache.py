"""The cache of a document's recent n-grams, as `query/cache/parts.sql` defines it.

For each order n and window, the cache finds the earlier tokens that followed the same n - 1 tokens.
A word's probability there is the fraction of those tokens that are this word.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

ORDERS, SIZES = (1, 2, 3), (50, 200, 1000, 5000)
WINDOWS = [(n, size) for n in ORDERS for size in SIZES]
REMEMBERED = SIZES[-1] + ORDERS[-1] - 1
"""How many earlier tokens can affect a probability: the widest window, and its first context."""
# The first weight is the model's, and the rest belong to WINDOWS. `benchmarks/cache.py` fits them.
DEFAULT_WEIGHTS = [0.394, 0.019, 0.024, 0.021, 0.112]
DEFAULT_WEIGHTS += [0.025, 0.027, 0.025, 0.119, 0.033, 0.052, 0.036, 0.113]


class _Repeats:
    """Finds, for each token, the earlier tokens in a window that have the same key."""

    def __init__(self, keys: Any, earliest: Any) -> None:
        """No window of a token begins before its place in `earliest`."""
        self._places = keys.argsort(kind="stable")
        self._earliest, ranked = earliest[self._places], keys[self._places]
        # Each key gets a range of numbers to itself, so one binary search finds a key and a place.
        self._bases = np.cumsum(np.append(False, ranked[1:] != ranked[:-1])) * len(keys)
        self._numbers = self._bases + self._places

    def _first(self, size: int, ranks: Any) -> Any:
        start = np.maximum(self._places[ranks] - size, self._earliest[ranks])
        return self._numbers.searchsorted(self._bases[ranks] + start)

    def counts(self, size: int) -> Any:
        """Returns the number of repeats in the window before each token."""
        counts = np.empty_like(self._places)
        counts[self._places] = np.arange(len(counts)) - self._first(size, slice(None))
        return counts.clip(min=0)

    def before_last(self, size: int) -> Any:
        """Returns the places of the repeats in the window before the last token."""
        rank = self._places.argmax()
        return self._places[self._first(size, rank) : rank]


def _contexts(codes: Any, starts: Any) -> Iterator[tuple[Any, Any]]:
    """Yields for each order a key for each token's context, and the first place in its document
    that has a whole context.
    """
    keys = np.zeros(len(codes), np.int64)
    for n in ORDERS:
        yield keys, starts + n - 1
        keys = np.roll(keys * len(codes) + codes, 1)


def parts(documents: Any, codes: Any, probs: Any, is_new: Any) -> Any:
    """Returns the probabilities to be mixed: a row for the model and for each of WINDOWS, and a
    column for each token. `documents` ascend, and `codes` number the different words from 0.
    """
    found = []
    for contexts, earliest in _contexts(codes, documents.searchsorted(documents)):
        followers = _Repeats(contexts, earliest)
        ngrams = _Repeats(contexts * len(codes) + codes, earliest)
        with np.errstate(invalid="ignore"):
            found += [ngrams.counts(size) / followers.counts(size) for size in SIZES]
    # A new word that the document has had is no longer one of those that <unk> stands for.
    own = np.where(is_new & (found[len(SIZES) - 1] > 0), 0, probs)
    return np.array([own, *(np.where(np.isnan(part), own, part) for part in found)])


def next_token(tokens: Sequence[str], weights: list[float]) -> tuple[float, dict[str, float]]:
    """Returns the weight that is left to the model after some tokens, and the probability that the
    cache adds to each word.
    """
    tokens = tokens[-REMEMBERED:]
    code_of = {word: code for code, word in enumerate(dict.fromkeys(tokens))}
    # The last code stands for the next token. Only its context matters.
    codes = np.array([*map(code_of.__getitem__, tokens), 0])
    orders = [_Repeats(*context) for context in _contexts(codes, np.zeros_like(codes))]
    own, masses = weights[0], np.zeros(len(code_of))
    for (n, size), weight in zip(WINDOWS, weights[1:], strict=True):
        if len(seen := codes[orders[n - 1].before_last(size)]):
            masses += np.bincount(seen, minlength=len(masses)) * (weight / len(seen))
        else:
            own += weight
    return own, {word: mass for word, mass in zip(code_of, masses.tolist(), strict=True) if mass}
