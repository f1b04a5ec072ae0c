"""Builds a lattice of words, and reads the best paths from its search.

`fill`, `correct` and the phrases of `complete` differ only in the lattices that they build.
"""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from lmdb_sql.core.constants import BOS
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.query import beam
from lmdb_sql.query.beam import START, Beams, Graph, Pruning
from lmdb_sql.query.lookup import Lookup

Span = tuple[int, int]
"""Where some words begin and end among those of a lattice."""
Edge = tuple[int, int, int, int, int]
"""A source node, a run of choices and a run that is the tail."""
NO_TAIL: Span = 0, 0


def require_words(model: ModelRecord, action: str) -> None:
    """Paths of different words are compared by their probabilities, so those must be real ones."""
    if not model.tokenizer.has_words:
        raise UsageError(
            f"The tokens of the model {model.name} are not words, so it cannot {action}. "
            "`model.next_words()` gives its next tokens."
        )
    if not model.sums_to_one:
        raise UsageError(
            f"The scores of {model.smoothing} are no probabilities, so the model {model.name} "
            f"cannot {action}. Train it with another `smoothing=`."
        )


Step = tuple[int, Edge, int]
"""A node, the edge that leads to it, and the place of the chosen word in `Lattice.words`."""


class Lattice:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self.words, self._bonuses = array("q", [BOS]), array("d", [0])
        self.clear()

    def clear(self) -> None:
        """Removes the nodes, and keeps the words."""
        self._edges: list[Edge] = []
        self._first_edges, self._widths = [0, 0], [1]

    def __len__(self) -> int:
        return len(self._widths)

    def run(self, word_ids: Iterable[int], bonus: float = 0) -> Span:
        """Stores a few words, for edges to use."""
        first = len(self.words)
        self.words.extend(word_ids)
        self._bonuses.extend([bonus] * (len(self.words) - first))
        return first, len(self.words)

    def choices(self, word_ids: Any, bonuses: Any) -> Span:
        """Stores an array of words, each with its fixed-point bonus."""
        self.words.frombytes(word_ids.astype(np.int64, copy=False).tobytes())
        self._bonuses.frombytes(bonuses.astype(np.float64, copy=False).tobytes())
        return len(self.words) - len(word_ids), len(self.words)

    def node(self, edges: Iterable[Edge], width: int) -> int:
        """Adds a node that keeps this many hypotheses, and returns its number."""
        self._edges += edges
        self._first_edges.append(len(self._edges))
        self._widths.append(width)
        return len(self._widths) - 1

    def start(self, history: Sequence[int]) -> int:
        """Adds a node at which new paths begin, after <s> and these words."""
        context = history[max(0, len(history) + 1 - self.lookup.model.order) :]
        return self.node([(START, 0, 1, *self.run(context))], 1)

    def fixed(self, source: int, word_ids: Sequence[int], width: int) -> int:
        """Adds a node that is reached by just these words, unless there are none."""
        if not word_ids:
            return source
        first, end = self.run(word_ids)
        return self.node([(source, first, first + 1, first + 1, end)], width)

    def search(self, pruning: Pruning = Pruning()) -> "Paths":  # noqa: B008
        first_slots, nodes = np.cumsum([0, *self._widths]), len(self)
        slots, state_size = first_slots[-1], 2 * self.lookup.model.order + 1
        graph = Graph(
            np.array(self._first_edges, np.int64),
            np.fromiter(chain.from_iterable(self._edges), np.int64).reshape(-1, 5),
            np.frombuffer(self.words, np.int64),
            np.frombuffer(self._bonuses),
        )
        beams = Beams(
            first_slots,
            sizes=np.zeros(nodes, np.int64),
            bests=np.full(nodes, -math.inf),
            floors=np.full(nodes, -math.inf),
            masses=np.zeros(nodes),
            scores=np.zeros(slots),
            states=np.zeros((slots, state_size), np.int64),
            origins=np.zeros((slots, 3), np.int64),
        )
        beams.sizes[START] = 1
        self.lookup.data.call(beam.search, self.lookup.trie, graph, beams, pruning)
        return Paths(beams, self._edges)


class Paths:
    """The result of a search."""

    def __init__(self, beams: Beams, edges: list[Edge]) -> None:
        self._beams, self._edges = beams, edges
        self._scores, self._origins = beams.scores.data, beams.origins.ravel().data

    def best(self, node: int) -> list[int]:
        """Returns the slots of the paths that end at a node, with the likeliest first."""
        first = self._beams.first_slots.item(node)
        slots = range(first, first + self._beams.sizes.item(node))
        return sorted(slots, key=self._scores.__getitem__, reverse=True)

    def score(self, slot: int) -> float:
        return float(self._scores[slot])

    def share_of_best(self, node: int) -> float:
        """Returns the best path's probability among all that reached a node."""
        return 1 / float(self._beams.masses[node])

    def steps(self, node: int, slot: int) -> list[Step]:
        """Returns the edges of a path in order, from the node at which it began."""
        steps = []
        while (edge := self._edges[self._origins[3 * slot + 1]])[beam.SOURCE] != START:
            steps.append((node, edge, self._origins[3 * slot + 2]))
            node, slot = edge[beam.SOURCE], self._origins[3 * slot]
        return steps[::-1]
