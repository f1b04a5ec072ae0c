"""A cache of arrays that is limited by their total number of rows."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")
MOST_ROWS = 2_000_000
# The Python objects around even an empty array take as much memory as this many rows.
_OVERHEAD_ROWS = 40


class RowCache(Generic[Value]):
    """It is emptied when it is full. That needs no lock, so threads and forks may share it."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}
        self._rows = 0

    def get(self, key: Hashable) -> Value | None:
        return self._values.get(key)

    def keep(self, key: Hashable, value: Value, rows: int) -> Value:
        if self._rows > MOST_ROWS:
            self._values, self._rows = {}, 0
        self._values[key] = value
        self._rows += rows + _OVERHEAD_ROWS
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return RowCache, ()
