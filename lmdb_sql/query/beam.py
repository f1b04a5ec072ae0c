"""A beam search for the likeliest paths through a lattice. `lattice.py` builds one and runs this.

Like the back-off rule, these functions run as they are or compiled. Scores are fixed-point.
"""

import math
from typing import Any, NamedTuple

from lmdb_sql.core.constants import BOS
from lmdb_sql.query import NONE, SCALE
from lmdb_sql.query.arrays import whole
from lmdb_sql.query.backoff import SUFFIXES, State, Trie, begin, new_state
from lmdb_sql.query.loops import advance, copy_state

START = 0
"""The first node. The words of an edge from it are only context, and score nothing."""
SOURCE, FIRST_CHOICE, END_OF_CHOICES, TAIL, END_OF_TAIL = range(5)
"""The columns of an edge."""
_TO_NATURAL = math.log(10) / SCALE


class Graph(NamedTuple):
    """An edge leads to a node from an earlier one. It offers a choice of one word from a run of
    `words`, and then has a run of fixed words, its tail.
    """

    first_edges: Any
    """For each node, where the edges that lead to it begin."""
    edges: Any
    words: Any
    bonuses: Any
    """What choosing each of `words` adds to a score."""


class Pruning(NamedTuple):
    margin: float = math.inf
    """A path is dropped when it is this far behind the best."""
    merges: bool = False
    """Whether to keep only the best of the paths whose futures are the same."""
    least: float = -math.inf
    """A word never scores less than this."""


class Beams(NamedTuple):
    """Each node has a run of slots for its hypotheses, which are the best paths that reach it."""

    # These have an entry for each node.
    first_slots: Any
    sizes: Any
    bests: Any
    floors: Any
    """The worst score, once all slots are taken."""
    masses: Any
    """The summed probability of all paths that were tried, as a multiple of the best one's."""
    # These have an entry for each slot.
    scores: Any
    states: Any
    origins: Any
    """Rows of the slot that a hypothesis extends, its edge, and the place of its chosen word."""


def search(trie: Trie, graph: Graph, beams: Beams, pruning: Pruning) -> None:
    for node in range(START + 1, len(beams.sizes)):
        for edge in range(graph.first_edges[node], graph.first_edges[node + 1]):
            source = graph.edges[edge, SOURCE]
            first = beams.first_slots[source]
            for origin in range(first, first + beams.sizes[source]):
                extend(trie, graph, beams, pruning, (node, edge, origin))


def extend(
    trie: Trie, graph: Graph, beams: Beams, pruning: Pruning, step: tuple[int, int, int]
) -> None:
    """Offers a node each way in which one hypothesis can go along one edge."""
    (node, edge, origin), row, state = step, graph.edges[step[1]], new_state()
    for choice in range(row[FIRST_CHOICE], row[END_OF_CHOICES]):
        score = beams.scores[origin] + graph.bonuses[choice]
        if score < beams.bests[node] - pruning.margin:
            continue
        copy_state(beams.states[origin], state)
        for span in ((choice, choice + 1), (row[TAIL], row[END_OF_TAIL])):
            score += follow(trie, state, graph.words, span, pruning.least)
        slot = offer(beams, pruning, node, 0.0 if row[SOURCE] == START else score, state)
        if slot != NONE:
            beams.origins[slot, 0], beams.origins[slot, 1] = origin, edge
            beams.origins[slot, 2] = choice


def follow(trie: Trie, state: State, words: Any, span: tuple[int, int], least: float) -> float:
    """Moves the state past some words, and returns their score."""
    score = 0.0
    for place in range(span[0], span[1]):
        if words[place] == BOS:
            begin(trie, state, True)
        else:
            score += max(advance(trie, state, whole(words[place]))[0], least)
    return score


def offer(beams: Beams, pruning: Pruning, node: int, score: float, state: State) -> int:
    """Adds a path to a node's mass. Returns the slot that it gets, or NONE."""
    best = beams.bests[node]
    if score > best:
        beams.masses[node] = beams.masses[node] * math.exp((best - score) * _TO_NATURAL) + 1
        beams.bests[node] = score
    elif score > -math.inf:
        beams.masses[node] += math.exp((score - best) * _TO_NATURAL)
    if score <= beams.floors[node] or score < best - pruning.margin:
        return NONE
    first, end = beams.first_slots[node], beams.first_slots[node + 1]
    slot, free = first if pruning.merges else first + beams.sizes[node], first + beams.sizes[node]
    while slot < free and not are_equal(state, beams.states[slot]):
        slot += 1
    if slot < free and score <= beams.scores[slot]:
        return NONE
    beams.sizes[node] += slot == free < end
    slot = worst_slot(beams, first, end) if slot == end else slot
    beams.scores[slot] = score
    copy_state(state, beams.states[slot])
    if first + beams.sizes[node] == end:
        beams.floors[node] = beams.scores[worst_slot(beams, first, end)]
    return whole(slot)


def worst_slot(beams: Beams, first: int, end: int) -> int:
    worst = first
    for slot in range(first, end):
        worst = slot if beams.scores[slot] < beams.scores[worst] else worst
    return worst


def are_equal(state: State, other: State) -> bool:
    place, size = 0, 2 * state[SUFFIXES] + 3
    while place < size and state[place] == other[place]:
        place += 1
    return bool(place == size)
