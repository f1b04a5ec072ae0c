"""Folders for work in progress: spilled rows, spooled input, a store that is not finished.

They lie beside the store, because the system's temporary folder is often memory. Each has the
store's name in its own, so that what a killed process left behind can be found.
"""

import glob
import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lmdb_sql.errors import StoreError

_SUFFIX_LENGTH = 12


def _prefix(store: Path | None, temp_dir: Path | None) -> Path:
    if store is None or not os.access(store.parent, os.W_OK):
        temp_dir = temp_dir or Path(tempfile.gettempdir())
    if store is not None and temp_dir is None:
        return store.with_name(f".{store.name}.tmp-")
    assert temp_dir is not None
    owner = hashlib.sha256(os.fsencode(store or "")).hexdigest()[:12]
    return temp_dir / f"lmdb-sql-{owner}.tmp-"


def log_of(store: Path) -> Path:
    return Path(f"{store}.wal")


def new_name(store: Path | None, temp_dir: Path | None = None) -> Path:
    return Path(f"{_prefix(store, temp_dir)}{uuid.uuid4().hex[:_SUFFIX_LENGTH]}")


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
    if log_of(store).exists():
        raise StoreError(
            f"Cannot create {store}: {log_of(store)} is the log of an earlier store of that name. "
            "Move it beside that store, or delete it."
        )
    folder = new_name(store)
    folder.mkdir()
    try:
        yield folder / store.name
        _publish(folder / store.name, store)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _publish(draft: Path, store: Path) -> None:
    try:
        os.link(draft, store)  # Unlike a rename, this cannot overwrite.
    except OSError:
        if is_present(store):
            raise StoreError(
                f"Another process created {store} in the meantime. Run this again to add to it."
            ) from None
        os.replace(draft, store)


def is_present(store: Path) -> bool:
    """An empty file, as `mktemp` makes one, is a free name."""
    return store.exists() and store.stat().st_size > 0
