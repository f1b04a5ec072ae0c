"""Compiles the loops of `dfa_loops.py`. Importing this module imports numba."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from lmdb_sql.core.jit import jitted
from lmdb_sql.text import dfa_loops
from lmdb_sql.text.dfa_loops import IntArray
from lmdb_sql.text.dfa_runner import DfaRunner


class CompiledRunner(DfaRunner):
    """Runs the loops compiled, and without the GIL."""

    def __init__(self) -> None:
        super().__init__()
        register_jitable(forceinline=True)(dfa_loops.match_end)
        self._join_matches = jitted(dfa_loops.join_matches, nogil=True)
        self._break_matches = jitted(dfa_loops.break_matches, nogil=True)

    def codes(self, text: str) -> IntArray:
        # numba would compile each loop a second time for a read-only array.
        return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)

    def _numbers(self, data: Any, kind: Any) -> IntArray:
        return np.frombuffer(data, kind)

    def _empty(self, size: int) -> IntArray:
        return np.empty(size, np.uint32)


RUNNER = CompiledRunner()
