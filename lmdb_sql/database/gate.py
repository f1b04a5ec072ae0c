"""Lets threads use a store together, and one of them have it alone while its file is swapped."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Gate:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._owner: int | None = None

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._owner in (None, threading.get_ident()))
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Callers take turns by a lock of their own."""
        try:
            with self._changed:
                self._owner = threading.get_ident()
                self._changed.wait_for(lambda: not self._inside)
            yield
        finally:
            with self._changed:
                self._owner = None
                self._changed.notify_all()
