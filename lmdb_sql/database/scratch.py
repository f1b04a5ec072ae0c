"""The files around a store: DuckDB's logs, and folders for work in progress.

Those folders lie beside the store, because the system's temporary folder is often memory. Each has
the store's name in its own, so that what a killed process left behind can be found.
"""

import glob
import hashlib
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lmdb_sql.errors import QueryError, StoreError

if sys.platform != "win32":
    import fcntl

_SUFFIX_LENGTH = 12


class NameTakenError(StoreError):
    """Someone else was quicker to create the store."""


def logs_of(store: Path) -> list[Path]:
    """As DuckDB names them. It takes a ? for the start of a URL's query."""
    before, mark, after = str(store).partition("?")
    return [Path(f"{before}.wal{end}{mark}{after}") for end in ("", ".checkpoint", ".recovery")]


def _log_markers(store: Path) -> list[Path]:
    """A ? in a folder's name sends the logs to other folders. A marker keeps each one in being."""
    elsewhere = [log for log in logs_of(store) if log.parent != store.parent]
    return [log.with_name(f".{log.name}.open") for log in elsewhere]


def make_log_folders(store: Path) -> None:
    for marker in _log_markers(store):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def remove_log_folders(store: Path) -> None:
    for marker in _log_markers(store):
        with suppress(OSError):  # A log is left, or another store uses the folder.
            marker.unlink()
            os.removedirs(marker.parent)


def _prefix(store: Path | None, temp_dir: Path | None) -> Path:
    if store is not None and temp_dir is None and os.access(store.parent, os.W_OK):
        return store.with_name(f".{store.name.replace('?', '_')}.tmp-")
    owner = hashlib.sha256(os.fsencode(store or "")).hexdigest()[:12]
    return (temp_dir or Path(tempfile.gettempdir())) / f"lmdb-sql-{owner}.tmp-"


def new_name(store: Path | None, temp_dir: Path | None = None) -> Path:
    return Path(f"{_prefix(store, temp_dir)}{uuid.uuid4().hex[:_SUFFIX_LENGTH]}")


@contextmanager
def made(folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(store: Path, temp_dir: Path | None) -> None:
    """Removes the folders of dead processes. Only a holder of the write lock knows that all are."""
    for prefix in {_prefix(store, None), _prefix(store, temp_dir)}:
        for folder in glob.glob(glob.escape(str(prefix)) + "[0-9a-f]" * _SUFFIX_LENGTH):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def drafting(store: Path) -> Iterator[Path]:
    """A path at which to build a new store. It takes its real place only if the block succeeds."""
    if not store.parent.is_dir():
        raise StoreError(f"Cannot create {store}: the folder {store.parent} does not exist.")
    if not os.access(store.parent, os.W_OK):
        raise StoreError(f"Cannot create {store}: the folder {store.parent} is not writable.")
    try:
        for log in filter(Path.exists, logs_of(store)):
            raise StoreError(
                f"Cannot create {store}: {log} is the log of an earlier store of that name. "
                "Move it beside that store, or delete it."
            )
        with made(new_name(store)) as folder:
            yield folder / store.name
            _publish(folder / store.name, store)
    except (StoreError, QueryError, OSError):
        if not is_present(store):
            raise
        # Whatever failed: the other's log looks like a leftover, and it sweeps our draft away.
        raise NameTakenError(
            f"Another process created {store} in the meantime. Run this again to add to it."
        ) from None


def _publish(draft: Path, store: Path) -> None:
    with _settling(store.parent):
        try:
            os.link(draft, store)  # Unlike a rename, this cannot overwrite.
        except OSError:
            if is_present(store):
                raise
            os.replace(draft, store)


def move_in(replacement: Path, store: Path) -> None:
    with _settling(store.parent):
        os.replace(replacement, store)


@contextmanager
def _settling(folder: Path) -> Iterator[None]:
    """Names in the folder change one process at a time, and last through a loss of power."""
    if sys.platform == "win32":
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Not every file system can lock a folder, or sync one.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # A forked child may share the descriptor.
            os.fsync(descriptor)
        os.close(descriptor)


def is_present(store: Path) -> bool:
    """An empty file, as `mktemp` makes one, is a free name."""
    return store.exists() and store.stat().st_size > 0
