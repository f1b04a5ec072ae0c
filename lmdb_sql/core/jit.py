"""Compiles a function with numba, and keeps its machine code on disk. Importing this is slow."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba's own cache first readies the whole compiler, which is a quarter of our start-up.

    Machine code needs only the run-time. If there is none to load, the compiler readies itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return super().load_overload(sig, target_context.subtarget(refresh=lambda: None))


def jitted(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # If no folder can be written, each process compiles for itself.
        dispatcher._cache = _QuickCache(function)
    return dispatcher
