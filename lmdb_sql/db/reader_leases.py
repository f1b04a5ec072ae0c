"""Readers that come uninvited, such as a server, and so must never make a writer fail.

A lease is a shared lock on the store's folder. A writer that finds the store in use, and sees that
lock, waits for the lease to end, even if its own time limit is shorter.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lmdb_sql.core.errors import StoreLockedError
from lmdb_sql.db.failures import Result

PAUSE = 0.025
"""The seconds that a reader leaves between two leases, in which a writer gets in."""
_GLANCE = 0.002
# A writer waits no longer than this, because the reader may have been stopped.
_LONGEST_LEASE = 600


@contextmanager
def _locked(store: Path, is_shared: bool) -> Iterator[bool]:
    """Tries to lock the store's folder, and yields whether it could. Windows has no such lock."""
    with ExitStack() as ending:
        is_locked = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                folder = os.open(store.parent, os.O_RDONLY)
                ending.callback(os.close, folder)
                fcntl.flock(folder, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
                ending.callback(fcntl.flock, folder, fcntl.LOCK_UN)
                is_locked = True
        yield is_locked


@contextmanager
def reader_lease(store: Path) -> Iterator[None]:
    for tries_left in reversed(range(10)):  # A writer's glance takes the lock for a moment.
        with _locked(store, is_shared=True) as is_locked:
            if is_locked or not tries_left:
                yield
                return
        time.sleep(_GLANCE)


def _is_leased(store: Path) -> bool:
    with _locked(store, is_shared=False) as is_free:
        if is_free:
            return False
    with _locked(store, is_shared=True) as is_only_shared:
        return is_only_shared


def after_leases(store: Path | None, attempt: Callable[[], Result]) -> Result:
    """A failure must come twice with no lease in sight, because one may just have ended."""
    deadline, failures = time.monotonic() + _LONGEST_LEASE, 0
    while True:
        try:
            return attempt()
        except StoreLockedError:
            failures += 1
            while store and _is_leased(store) and time.monotonic() < deadline:
                failures = 0
                time.sleep(_GLANCE)
            if failures > 1:
                raise
