"""Lets threads use a store together, and one of them have it alone."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lmdb_sql.core.errors import StoreError

# A job that is inside may depend on a thread that wants in, so the gate shuts only in spells.
_SECONDS_SHUT, _SECONDS_OPEN = 0.5, 1.5


class _Visit(NamedTuple):
    thread: int
    is_open_ended: bool


class ReadWriteLock:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._shut_by: int | None = None
        self.visits: list[_Visit] = []

    @contextmanager
    def together(self, is_open_ended: bool = False) -> Iterator[None]:
        """A user's own connection is open-ended: waiting for it may be waiting for ever."""
        visit = _Visit(threading.get_ident(), is_open_ended)
        with self._changed:
            self._changed.wait_for(lambda: self._shut_by in (None, visit.thread))
            self.visits.append(visit)
        try:
            yield
        finally:
            self.visits.remove(visit)
            if self._shut_by is not None:
                with self._changed:
                    self._changed.notify_all()

    @contextmanager
    def alone(self, patience: float) -> Iterator[None]:
        me, deadline = threading.get_ident(), time.monotonic() + patience
        try:
            while not self._empties(me):
                visits = list(self.visits)
                is_stuck = time.monotonic() > deadline and any(v.is_open_ended for v in visits)
                if is_stuck or any(visit.thread == me for visit in visits):
                    raise StoreError(
                        "This needs the store to itself. Close the connections taken from "
                        "store.engine first, and do not call it from within another call."
                    )
                self._open(me)
                time.sleep(_SECONDS_OPEN)
            yield
        finally:
            self._open(me)

    def _empties(self, me: int) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._shut_by is None)
            self._shut_by = me
            return self._changed.wait_for(lambda: not self.visits, _SECONDS_SHUT)

    def _open(self, me: int) -> None:
        with self._changed:
            if self._shut_by == me:
                self._shut_by = None
                self._changed.notify_all()
