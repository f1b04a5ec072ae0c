"""The one connection to a store's file in a process: its DuckDB, its lock and its settings."""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from weakref import WeakSet

import duckdb
from duckdb import DuckDBPyConnection

from lmdb_sql.core.errors import StoreError, StoreLockedError
from lmdb_sql.core.store_files import logs_of
from lmdb_sql.core.templates import quote
from lmdb_sql.db import scratch
from lmdb_sql.db.failures import (
    CLOSED,
    Result,
    in_use,
    patiently,
    translated_errors,
    why_not_opened,
)
from lmdb_sql.db.file_lock import FileLock, FileState, NoLock
from lmdb_sql.db.read_write_lock import ReadWriteLock
from lmdb_sql.db.reader_leases import after_leases
from lmdb_sql.db.settings import CONFIG, Limits, Settings, confine

# The set is weak, so that a store which is dropped without `close` lets go of its file.
_CONNECTIONS: WeakSet["SharedConnection"] = WeakSet()
# This lock is held while any file is opened, upgraded or closed, and across a fork.
OPENING = threading.RLock()


def shared_connection_to(user: object, path: Path | None, settings: Settings) -> "SharedConnection":
    """Returns the file's connection, or makes one. `user` must `leave` it in the end."""

    def attempt() -> SharedConnection:
        with OPENING:
            others = [shared for shared in _CONNECTIONS if path and shared.path == path]
            joined = [shared for shared in others if shared.admits(settings)]
            shared = joined[0] if joined else SharedConnection(path, settings)
            shared.users.add(user)
            return shared

    return _waiting(attempt, path, settings)


def _waiting(attempt: Callable[[], Result], path: Path | None, settings: Settings) -> Result:
    written = None if settings.read_only else path
    return patiently(partial(after_leases, written, attempt), settings.wait)


def _open_here(path: Path) -> list["SharedConnection"]:
    with OPENING:
        return [one for one in _CONNECTIONS if one.path == path and not one.is_inherited]


def has_writer(path: Path) -> bool:
    return any(not shared.settings.read_only for shared in _open_here(path))


def is_open(path: Path) -> bool:
    return bool(_open_here(path))


class SharedConnection:
    def __init__(self, path: Path | None, settings: Settings) -> None:
        self.path, self.settings = path, settings
        self.users: WeakSet[object] = WeakSet()
        self.access = ReadWriteLock()
        # Our own writes take turns. Each first holds the read-write lock.
        self.turn = threading.RLock()
        # Where the store is written anew: on its disk, so that the result can be moved in.
        self.workbench = scratch.new_name(path)
        self.is_inherited = False
        self._refusal: str | None = None
        self._changes_under_way = 0
        self.changes = 0
        """Grows whenever the store may have changed."""
        self._watching, self._checkpointing = threading.RLock(), threading.RLock()
        self._cursors: WeakSet[DuckDBPyConnection] = WeakSet()
        self._root: DuckDBPyConnection | None = None
        self._address, self.known = "", FileState()
        self._open()
        self._found = self.known
        self.has_old_log = False
        if path and not settings.read_only:
            scratch.sweep(path, settings.temp_dir)
            self.has_old_log = any(map(Path.exists, logs_of(path)))

    def _open(self) -> None:
        path, settings = self.path, self.settings
        with OPENING, ExitStack() as undoing, translated_errors():
            if self._root is not None or self._refusal:
                return
            # DuckDB would hand out an outdated or inherited instance that has the same address.
            taken = {shared._address for shared in _CONNECTIONS}
            self._address = next(one for one in _addresses(path) if not path or one not in taken)
            root, self.lock = _locked(path, self._address, settings.read_only)
            undoing.callback(self.lock.close)
            undoing.callback(root.close)
            ours = [self.workbench, *filter(None, [path])]
            logs = [log for place in ours for log in logs_of(place)]
            allowed = [*settings.allow_path, self.workbench, *logs]
            confine(root, scratch.new_name(path, settings.temp_dir), allowed)
            self.limits = Limits(root, settings)
            [(self.catalog,)] = root.execute("select current_database()").fetchall()
            if path and not settings.read_only:
                scratch.make_log_folders(path)
            self._root, self.known = root, self.lock.state()
            self.changes += 1
            _CONNECTIONS.add(self)
            undoing.pop_all()

    def admits(self, settings: Settings) -> bool:
        """Whether a new connection can share this one. If not, this one is given up."""
        both_read = settings.read_only and self.settings.read_only
        if self.is_inherited:
            if not both_read:
                self._detach_inherited()
            return False
        if self._root is not None and (self._is_overwritten() or not self.lock.is_at(self.path)):
            if not both_read:
                self._shut(self._not_ours())
            return False
        if settings.read_only != self.settings.read_only:
            kind = "reader" if self.settings.read_only else "writer"
            raise in_use(self.path, f"a {kind} in this process")
        return True

    def check(self) -> None:
        if self._refusal:
            raise StoreError(self._refusal)

    def ready(self) -> DuckDBPyConnection:
        """Makes sure that what DuckDB has in memory still fits the file."""
        if self._root is None:
            _waiting(self._open, self.path, self.settings)
        root = self._root
        self.check()
        assert root is not None
        if self._is_overwritten():
            raise StoreError(self._not_ours())
        return root

    def cursor(self) -> DuckDBPyConnection:
        native = self.ready().cursor()
        self._cursors.add(native)
        native.execute("set enable_progress_bar = false").fetchall()
        return native

    def _is_overwritten(self) -> bool:
        with self._watching:
            self.check()
            try:
                self.lock.renew()
            except (BlockingIOError, PermissionError):
                raise in_use(self.path) from None
            return not self._changes_under_way and self.lock.state() != self.known

    def _not_ours(self) -> str:
        return (
            f"{self.path} was moved, replaced or changed by someone else while it was open here, "
            "so this connection leaves it alone. Connect to it again."
        )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Surrounds all that may commit. Afterwards the file is whole without its log."""
        self.ready()
        if self.settings.read_only:
            yield
            return
        with self._watching:
            if not self.lock.is_at(self.path):
                raise StoreError(self._not_ours())
            self._changes_under_way += 1
        try:
            yield
        finally:
            try:
                self._checkpoint()
            finally:
                with self._watching:
                    self._changes_under_way -= 1
                    self.changes += 1
                    if self._root is not None:
                        self.known = self.lock.state()

    def _checkpoint(self) -> None:
        with self._checkpointing, translated_errors():
            root, logs = self._root, logs_of(self.path) if self.path else []
            if root is None or not (any(map(Path.exists, logs)) and self.lock.is_at(self.path)):
                return
            try:
                with root.cursor() as native:
                    native.execute(f"checkpoint {quote(self.catalog)}").fetchall()
            except (duckdb.TransactionException, duckdb.ConnectionException):
                pass  # Another transaction is writing, or the store closes. Both end up here.
            except duckdb.Error as error:
                if "invalidated" not in str(error):  # Or an earlier error has told the cause.
                    raise StoreError(
                        f"The change is saved, but only in {logs[0]}: keep that file beside the "
                        f"store until its next write. Is the disk full? ({error})"
                    ) from None

    def replace_file(self, replacement: Path) -> None:
        """The caller must have the store alone. Other processes may get in before we reopen."""
        assert self.path is not None
        with OPENING, self.changing():
            for log in filter(Path.exists, logs_of(self.path)):
                raise StoreError(f"{log} is still in use. End the open transaction first.")
            if os.name == "nt":
                self._shut(None)  # Windows replaces no open file.
            try:
                os.replace(replacement, self.path)
                scratch.sync(self.path.parent)
            finally:
                self._shut(None)
                with suppress(StoreLockedError):
                    self._open()

    def leave(self, user: object) -> None:
        if self.is_inherited:
            return
        with OPENING:
            self.users.discard(user)
            if self.users:
                return
        with self.turn, OPENING:  # A write in another thread may finish.
            if self.users:
                return
            try:
                for native in list(self._cursors):
                    native.close()  # An open transaction would prevent the checkpoint.
                if self._root is not None and self.lock.state() != self._found:
                    with suppress(StoreError), self.changing():
                        pass
            finally:
                self._shut(self._refusal or CLOSED)

    def _shut(self, refusal: str | None) -> None:
        """Lets go of the file: for good, if there is a refusal to give whoever still asks."""
        with self._watching:
            root, self._root, self._refusal = self._root, None, refusal
        if refusal:
            _CONNECTIONS.discard(self)
        if root is not None:
            root.close()
            if self.path and not self.settings.read_only:
                scratch.remove_log_folders(self.path)
            self.lock.close()

    def _become_inherited(self) -> None:
        """Closing DuckDB here, even at exit, would wait for threads that only the parent has."""
        self.is_inherited = True
        self._refusal = (
            "The store was opened before this process was forked, so only the parent can use it. "
            "Connect again here."
        )
        # Python clears even its globals at exit, so only a leaked reference prevents that.
        for kept in (self, self._root, *self._cursors):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
        if isinstance(self.lock, FileLock):
            self.lock.file.close()  # The parent's copy keeps the lock.

    def _detach_inherited(self) -> None:
        """DuckDB refuses a path that it has open in the process, as the parent's seems to be."""
        if self.access.holders:
            raise StoreError(
                f"This process was forked while its parent was busy with {self.path}, and cannot "
                "open it. Start workers with the method `spawn` or `forkserver`."
            )
        root, self._root = self._root, None
        if root is not None:
            root.execute("attach ':memory:' as _lm_nothing (read_write); use _lm_nothing")
            root.execute(f"detach {quote(self.catalog)}")


def _addresses(path: Path | None) -> Iterator[str]:
    """Yields spellings of one path. Without the prefix, DuckDB would take x.csv for a table."""
    for dots in count():
        yield f"duckdb:{os.path.join(path.parent, *'.' * dots, path.name)}" if path else ":memory:"


def _locked(path: Path | None, address: str, read_only: bool) -> tuple[DuckDBPyConnection, NoLock]:
    if path is None:
        return duckdb.connect(address, config=CONFIG), NoLock()

    def glance() -> tuple[int, int, int] | None:
        found = path.stat() if path.exists() else None
        return found and (found.st_ino, found.st_size, found.st_mtime_ns)

    before = glance()
    with ExitStack() as undoing:
        try:
            root = undoing.enter_context(duckdb.connect(address, read_only, CONFIG))
            # Only `changing` writes: at closing, the path may lead to someone else's file.
            root.execute("pragma disable_checkpoint_on_shutdown").fetchall()
            lock = NoLock() if os.name == "nt" else FileLock(path, read_only)
        except BlockingIOError:
            raise in_use(path) from None
        except (duckdb.Error, OSError) as error:
            refusal = why_not_opened(path, error)
            is_in_flux = before not in (None, glance()) and type(refusal) is StoreError
            raise (in_use(path) if is_in_flux else refusal) from None
        if before not in (None, glance()):  # It changed after DuckDB read it, or just before.
            undoing.close()
            lock.close()
            raise in_use(path)
        undoing.pop_all()
    return root, lock


def interrupt_all() -> None:
    """On Ctrl-C, DuckDB would let its other threads finish their share of a statement."""
    for shared in list(_CONNECTIONS):
        for native in [] if shared.is_inherited else list(shared._cursors):
            with suppress(duckdb.Error):
                native.interrupt()


def _after_fork_in_child() -> None:
    for shared in _CONNECTIONS:
        if not shared.is_inherited:
            shared._become_inherited()
    OPENING.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=OPENING.acquire,
        after_in_parent=OPENING.release,
        after_in_child=_after_fork_in_child,
    )
