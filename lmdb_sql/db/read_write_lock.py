"""Lets threads use a store together, and one of them have it alone."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lmdb_sql.core.errors import StoreError

# A holder of the lock may depend on a thread that waits for it, so others are kept out only
# for a short time, and then let in again.
_SECONDS_SHUT, _SECONDS_OPEN = 0.5, 1.5


class _Holder(NamedTuple):
    thread: int
    is_open_ended: bool


class ReadWriteLock:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._shut_by: int | None = None
        self.holders: list[_Holder] = []

    @contextmanager
    def together(self, is_open_ended: bool = False) -> Iterator[None]:
        """A user's own connection is open-ended: waiting for it may be waiting for ever."""
        holder = _Holder(threading.get_ident(), is_open_ended)
        with self._changed:
            self._changed.wait_for(lambda: self._shut_by in (None, holder.thread))
            self.holders.append(holder)
        try:
            yield
        finally:
            self.holders.remove(holder)
            if self._shut_by is not None:
                with self._changed:
                    self._changed.notify_all()

    @contextmanager
    def alone(self, patience: float) -> Iterator[None]:
        me, deadline = threading.get_ident(), time.monotonic() + patience
        try:
            while not self._empties(me):
                holders = list(self.holders)
                is_stuck = time.monotonic() > deadline and any(h.is_open_ended for h in holders)
                if is_stuck or any(holder.thread == me for holder in holders):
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
            return self._changed.wait_for(lambda: not self.holders, _SECONDS_SHUT)

    def _open(self, me: int) -> None:
        with self._changed:
            if self._shut_by == me:
                self._shut_by = None
                self._changed.notify_all()
