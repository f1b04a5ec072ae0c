"""DuckDB's errors as ours, each with its remedy.

The messages are searched, because DuckDB gives the cause, the path and the process only as text.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os.path import dirname, isdir
from pathlib import Path
from typing import TypeVar

import duckdb

from lmdb_sql.core.errors import Error, QueryError, StoreError, StoreLockedError
from lmdb_sql.core.options import JOB_PREFIX

Result = TypeVar("Result")
CLOSED = "The store is closed. Open it again with lmdb_sql.connect()."
READ_ONLY = "The store is open read-only. To change it, give `read_only=False`."


def in_use(path: Path | None, holder: str = "another process") -> StoreLockedError:
    return StoreLockedError(
        f"{path} is in use by {holder}. A store has one writer or many readers. Close it there, "
        "or give a longer `wait=`."
    )


def patiently(attempt: Callable[[], Result], seconds: float) -> Result:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except StoreLockedError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.05)


def why_not_opened(path: Path, error: Exception) -> StoreError:
    message = str(error)
    if holder := re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", message):
        return in_use(path, holder[1])
    if "Could not set lock" in message:
        return in_use(path, "another process, or under another name by this one")
    if "WAL" in message and "match" in message:
        return StoreError(
            f"The log beside {path} belongs to another version of it. If you have just restored "
            f"a backup, delete {path.name}.wal*; if not, put back the file that it belongs to."
        )
    if "file handle conflict" in message:
        return in_use(path, "another DuckDB connection of this process (see `lmdb_sql.detach`)")
    if "not a valid DuckDB" in message and path.suffix in (".lm", ".arpa", ".bin", ".klm"):
        return StoreError(
            f"{path} is not a store. This needs a store, and not a model's file. "
            "`store.import_arpa()` puts an ARPA file or a KenLM binary into one."
        )
    if "not a valid DuckDB" in message or isdir(path):
        return StoreError(f"{path} is not a store.")
    return StoreError(f"Cannot open {path}: {message}")


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise _explained(error) from None
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def _explained(error: duckdb.Error) -> Error:
    message = str(error).strip()
    headline = message.partition("\n")[0]
    if isinstance(error, duckdb.ConnectionException) and "closed" in message:
        return StoreError(CLOSED)
    if "No space left" in message or "File too large" in message:
        return StoreError(f"The disk is full. Free some space and try again. ({headline})")
    if isinstance(error, duckdb.OutOfMemoryException):
        return QueryError(
            "Out of memory or temporary space. Raise `memory_limit=`, lower `threads=` or give a "
            f"roomier `temp_dir=`. ({headline})"
        )
    if folder := re.search(rf"""['"](.*/{JOB_PREFIX}[0-9a-f]+)/""", headline):
        if isinstance(error, duckdb.PermissionException) and isdir(folder[1]):
            return QueryError(
                f"The model is external. Open its files with `allow_path={dirname(folder[1])!r}`."
            )
        return StoreError(
            f"A file of an external model is missing or damaged. Mount or move its folder back to "
            f"{folder[1]}, or train the model again. ({headline})"
        )
    if isinstance(error, duckdb.PermissionException):
        return QueryError(f"{headline}. Queries reach only the files named by `allow_path=`.")
    if "read-only mode" in message:
        return QueryError(READ_ONLY)
    if "Corrupt database file" in message:
        return StoreError(f"The store's file is damaged. Restore it from a backup. ({headline})")
    if isinstance(error, duckdb.IOException | duckdb.FatalException):
        return StoreError(message)
    # DuckDB's suggestions would lead with the models' internal schemas.
    return QueryError(re.sub(r"_lmdb_model_[0-9a-f]{32}\.\w+(, (or )?| or )", "", message))
