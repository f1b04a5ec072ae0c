"""Compiles a pattern of RE2 to a deterministic automaton, for `write_tables.py`.

The pattern becomes a nondeterministic automaton by Thompson's construction. A deterministic state
is a list of its nodes in order of preference, and a match drops all that follow it in the list.
So the first alternative that fits wins, as it does in RE2.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial

from lmdb_sql.text.patterns import PARTS, UNICODE_END

Runs = list[list[int]]
"""The first and last code point of each run of characters in a class."""

# What `\b`, `^` and `$` need to know about the character on each side. NUL is the edge of a text.
_EDGE, _WORD, _OTHER, _NEWLINE = range(4)
_KINDS = {r"\x{0}": _EDGE, r"\w": _WORD, r"\n": _NEWLINE}
_ASSERTIONS: dict[str, Callable[[int, int], bool]] = {
    "^": lambda before, after: before == _EDGE,
    "$": lambda before, after: after == _EDGE,
    "(?m:$)": lambda before, after: after in (_EDGE, _NEWLINE),
    r"\b": lambda before, after: (before == _WORD) != (after == _WORD),
    r"\B": lambda before, after: (before == _WORD) == (after == _WORD),
}
_REPETITIONS = {"?": "{0,1}", "*": "{0,}", "+": "{1,}"}
_MATCH = 0

_Fragment = Callable[[int], int]
"""Adds the nodes of a part of the pattern in front of a given node, and returns the first."""


class _Nfa:
    def __init__(self, pattern: str) -> None:
        # A node has a class to read, an assertion, or "" for neither; and the nodes after it.
        self.nodes: list[tuple[str, list[int]]] = [("", [])]
        self._parts = PARTS.findall(pattern)[::-1]
        self.start = self._alternatives(ignores_case=False)(_MATCH)

    def closure(self, nodes: tuple[int, ...], before: int, after: int) -> Iterator[int]:
        """The nodes that read a character next, best first, as far as the first match."""
        stack, seen = list(reversed(nodes)), set()
        while stack and _MATCH not in seen:
            if (node := stack.pop()) in seen:
                continue
            seen.add(node)
            label, following = self.nodes[node]
            if node == _MATCH or (label and label not in _ASSERTIONS):
                yield node
            elif not label or _ASSERTIONS[label](before, after):
                stack.extend(reversed(following))

    def _node(self, label: str, *following: int) -> int:
        self.nodes.append((label, list(following)))
        return len(self.nodes) - 1

    def _alternatives(self, ignores_case: bool) -> _Fragment:
        options: list[list[_Fragment]] = [[]]
        while self._parts and (part := self._parts.pop()) != ")":
            if part == "|":
                options.append([])
            elif counts := re.fullmatch(r"\{(\d+)(,?)(\d*)}", _REPETITIONS.get(part, part)):
                least, most = int(counts[1]), counts[3] if counts[2] else counts[1]
                repeated = options[-1].pop()
                rest = partial(self._optional, repeated, int(most) - least if most else None)
                options[-1] += [repeated] * least + [rest]
            elif part in _ASSERTIONS:
                options[-1].append(partial(self._node, part))
            elif part.startswith("("):
                options[-1].append(self._alternatives(ignores_case or "i" in part))
            else:
                options[-1].append(partial(self._node, f"(?{'i' * ignores_case}:{part})"))

        def in_sequence(fragments: list[_Fragment], node: int) -> int:
            for fragment in reversed(fragments):
                node = fragment(node)
            return node

        return lambda end: self._node("", *(in_sequence(option, end) for option in options))

    def _optional(self, fragment: _Fragment, most: int | None, end: int) -> int:
        """Repeats a fragment greedily, at most so many times, or without a limit for None."""
        if most is None:
            loop = self._node("")
            self.nodes[loop][1].extend([fragment(loop), end])
            return loop
        node = end
        for _ in range(most):
            node = self._node("", fragment(node), end)
        return node


def dfa_of(pattern: str, runs_of: Callable[[list[str]], dict[str, Runs]]) -> tuple[bytes, bytes]:
    """Returns the classes and the transitions, in the layout that `dfa_loops.py` describes.

    `runs_of` says which characters each class matches. The pattern must match no empty text.
    """
    nfa = _Nfa(pattern)
    labels = sorted({label for label, _ in nfa.nodes} - {"", *_ASSERTIONS} | {*_KINDS})
    intervals = _intervals(runs_of(labels))
    # Characters that the same labels match are one class. NUL comes first, and matches nothing.
    intervals[0] = frozenset([r"\x{0}"]), 1
    classes = list(dict.fromkeys(matching for matching, _ in intervals))
    kinds = [next((_KINDS[name] for name in _KINDS if name in one), _OTHER) for one in classes]
    rows, merged_into = _minimal(_subsets(nfa, classes, kinds))
    # No one reads the row of the dead state, so it holds the first states.
    rows[0] = [(merged_into[1 + kind], False) for kind in kinds]
    transitions = [2 * target * len(classes) + matched for row in rows for target, matched in row]
    class_of = b"".join(bytes([classes.index(matching)]) * size for matching, size in intervals)
    return class_of, array("I", transitions).tobytes()


def _intervals(runs: dict[str, Runs]) -> list[tuple[frozenset[str], int]]:
    """Cuts Unicode wherever a class begins or ends. Gives each part's labels and its length."""
    edges = {
        edge for listed in runs.values() for first, last in listed for edge in (first, last + 1)
    }
    cuts = sorted(edges | {0, UNICODE_END})
    labels: list[set[str]] = [set() for _ in cuts[1:]]
    for label, listed in runs.items():
        for first, last in listed:
            for place in range(bisect_left(cuts, first), bisect_left(cuts, last + 1)):
                labels[place].add(label)
    return [(frozenset(one), cuts[at + 1] - cuts[at]) for at, one in enumerate(labels)]


_Row = list[tuple[int, bool]]
"""For each class: the next state, and whether a match ends before that character."""


def _subsets(nfa: _Nfa, classes: list[frozenset[str]], kinds: list[int]) -> list[_Row]:
    """Gives the rows of all states. State 0 is dead, and `1 + kind` is the first after a kind."""
    states: list[tuple[tuple[int, ...], int]] = [((), _EDGE)]
    states += [((nfa.start,), kind) for kind in range(4)]
    numbers = {state: number for number, state in enumerate(states)}
    rows = []
    for nodes, before in states:
        closures = [list(nfa.closure(nodes, before, after)) for after in range(4)]
        readers = [[nfa.nodes[node] for node in closure] for closure in closures]
        row = []
        for matching, kind in zip(classes, kinds, strict=True):
            reached = (following[0] for label, following in readers[kind] if label in matching)
            after = tuple(dict.fromkeys(reached))
            state = (after, kind) if after else states[0]
            if state not in numbers:
                numbers[state] = len(states)
                states.append(state)
            row.append((numbers[state], _MATCH in closures[kind][-1:]))
        rows.append(row)
    return rows


def _minimal(rows: list[_Row]) -> tuple[list[_Row], list[int]]:
    """Merges states that no text tells apart, by Moore's algorithm, and says where each went."""
    groups = [0] * len(rows)
    while True:
        numbers: dict[tuple[tuple[int, bool], ...], int] = {}
        merged = (tuple((groups[target], matched) for target, matched in row) for row in rows)
        refined = [numbers.setdefault(row, len(numbers)) for row in merged]
        if refined == groups:
            return list(map(list, numbers)), groups
        groups = refined
