"""Runs a tokenizer's automata in plain Python, until compiled loops repay their start."""

import sys
from array import array
from base64 import b64decode
from collections.abc import Callable
from functools import cache
from typing import Any
from zlib import decompress

from lmdb_sql.text import dfa_loops
from lmdb_sql.text.dfa_loops import IntArray
from lmdb_sql.text.patterns import UNICODE_END, lower_case, table

# Plain Python splits so many characters in the time that it takes to import numba and load the
# loops, or only to load them.
_WORTH_IMPORTING, _WORTH_LOADING = 500_000, 20_000
STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")


class DfaRunner:
    """Runs the loops as plain Python. Texts end in a NUL, and several may be in one string."""

    def __init__(self) -> None:
        self._join_matches: Callable[..., int] = dfa_loops.join_matches
        self._break_matches: Callable[..., int] = dfa_loops.break_matches
        self.automaton = cache(self._automaton)
        self.shifts = cache(self._shifts)

    def codes(self, text: str) -> IntArray:
        return self._numbers(text.encode("utf-32-le", "surrogatepass"), "I")

    def text(self, codes: IntArray) -> str:
        return str(codes, "utf-32-le", "surrogatepass")

    def joined(self, codes: IntArray, automaton: Any, shifts: IntArray, separator: str) -> IntArray:
        out = self._empty(2 * len(codes))
        return out[: self._join_matches(*automaton, shifts, ord(separator), codes, out)]

    def broken(self, codes: IntArray, automaton: Any, tail: Any) -> IntArray:
        out = self._empty(2 * len(codes))
        return out[: self._break_matches(*automaton, *tail, codes, out)]

    def _automaton(self, macros: str, name: str) -> tuple[IntArray, IntArray]:
        stored = table(macros)["automata"][name]
        classes, transitions = (decompress(b64decode(part)) for part in stored)
        return self._numbers(classes, "B"), self._numbers(transitions, "I")

    def _shifts(self, straightens: bool, lowers: bool) -> IntArray:
        """What to add to each code point to straighten quotes, or to get lower case."""
        shifts = array("i", [0]) * UNICODE_END
        changes = (STRAIGHT_QUOTES if straightens else {}) | (lower_case() if lowers else {})
        for code, changed in changes.items():
            shifts[code] = changed - code
        return self._numbers(shifts, "i")

    def _numbers(self, data: Any, kind: Any) -> IntArray:
        return memoryview(data).cast("B").cast(kind)

    def _empty(self, size: int) -> IntArray:
        return memoryview(bytearray(4 * size)).cast("I")


@cache
def _compiled() -> DfaRunner:
    from lmdb_sql.text.dfa_compiled import RUNNER

    return RUNNER


_PLAIN = DfaRunner()
_characters_split = 0


def runner_for(characters: int) -> DfaRunner:
    """Chooses by all the text that this process has split, with so many characters more."""
    global _characters_split
    _characters_split += characters
    worth = _WORTH_LOADING if "numba" in sys.modules else _WORTH_IMPORTING
    return _compiled() if _characters_split > worth else _PLAIN
