"""What the walker needs of a trie, wherever its rows are."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lmdb_sql.walking import ABSENT, STEPS

Integers = NDArray[np.integer[Any]]
Row = tuple[int, int, int]
"""An n-gram's id, log probability and back-off weight."""


class Run(NamedTuple):
    """The words after one context, in the order of their ids."""

    word_ids: Integers
    probs: Integers


class Trie(Protocol):
    def child(self, context_id: int, word_id: int) -> Row | None: ...

    def run(self, context_id: int) -> Run: ...

    def counts(self, context_id: int) -> Integers: ...

    def count(self, context_id: int, ngram_id: int) -> int: ...


def in_steps(logarithms: NDArray[np.float64]) -> Integers:
    """From a column as DuckDB hands it over, in which NULL is masked."""
    steps: Integers = np.rint(np.ma.filled(logarithms, ABSENT / STEPS) * STEPS).astype(np.int64)
    return steps
