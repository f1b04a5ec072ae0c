"""The files around a store: DuckDB's logs, and folders for work in progress.

Those folders lie beside the store, because the system's temporary folder is often memory. Each has
the store's name in its own, so that what a killed process left behind can be found.
"""

import glob
import hashlib
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lmdb_sql.core.errors import StoreError
from lmdb_sql.core.store_files import logs_of
from lmdb_sql.db.failures import in_use, patiently

if sys.platform != "win32":
    import fcntl

_SUFFIX_LENGTH = 12
# Of the usual 255 bytes, this leaves room for the names that are made from it.
_LONGEST_NAME = 237


class NameTakenError(StoreError):
    """Someone else was quicker to create the store."""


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
    shared = hashlib.sha256(os.fsencode(store or "")).hexdigest()[:12]
    return (temp_dir or Path(tempfile.gettempdir())) / f"lmdb-sql-{shared}.tmp-"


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
def drafting(store: Path, wait: float) -> Iterator[Path]:
    """A path at which to build a new store. It takes its real place only if the block succeeds."""
    check_path(store)
    if not store.parent.is_dir():
        raise StoreError(f"Cannot create {store}: the folder {store.parent} does not exist.")
    if not os.access(store.parent, os.W_OK):
        raise StoreError(f"Cannot create {store}: the folder {store.parent} is not writable.")
    with ExitStack() as ending:
        folder = patiently(lambda: ending.enter_context(_draft_folder(store)), wait)
        if is_present(store):
            raise NameTakenError(f"Another process created {store} in the meantime.")
        for log in filter(Path.exists, logs_of(store)):
            raise StoreError(
                f"Cannot create {store}: {log} is the log of an earlier store of that name. "
                "Move it beside that store, or delete it."
            )
        draft = Path(tempfile.mkdtemp(dir=folder), store.name)
        yield draft
        try:
            os.link(draft, store)  # Unlike a rename, this cannot overwrite.
        except OSError:
            if is_present(store):
                raise StoreError(f"Another program created {store} in the meantime.") from None
            os.replace(draft, store)
        sync(store.parent)


@contextmanager
def _draft_folder(store: Path) -> Iterator[Path]:
    """Those who would create one store take turns, by a lock on this folder."""
    if sys.platform == "win32":
        with made(new_name(store)) as folder:
            yield folder
        return
    folder = Path(f"{_prefix(store, None)}{'0' * _SUFFIX_LENGTH}")
    with ExitStack() as ending:
        try:
            with suppress(FileExistsError):
                folder.mkdir(mode=0o700)
            descriptor = os.open(folder, os.O_RDONLY)
            ending.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ending.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # A forked child shares it.
            if not os.path.samestat(os.fstat(descriptor), folder.stat()):
                raise FileNotFoundError
        except (BlockingIOError, FileNotFoundError):  # The last holder removes the folder.
            raise in_use(store, "whoever is creating it") from None
        ending.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def sync(folder: Path) -> None:
    """Makes a new name in it last through a loss of power, where the file system can."""
    with suppress(OSError), ExitStack() as ending:
        descriptor = os.open(folder, os.O_RDONLY)
        ending.callback(os.close, descriptor)
        os.fsync(descriptor)


def check_path(store: Path) -> None:
    if re.search("[\ud800-\udfff]" if os.name == "nt" else "[\ud800-\udfff\\\\]", str(store)):
        raise StoreError(
            f"DuckDB cannot open {str(store)!a}: it has a backslash, or bytes that are not UTF-8."
        )
    if len(os.fsencode(store.name)) > _LONGEST_NAME:
        raise StoreError(f"The name of a store can be at most {_LONGEST_NAME} bytes long.")


def is_present(store: Path) -> bool:
    """An empty file, as `mktemp` makes one, is a free name."""
    return os.path.exists(store) and store.stat().st_size > 0
