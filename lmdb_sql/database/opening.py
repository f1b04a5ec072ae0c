"""From a path to an open store of the current format."""

from pathlib import Path

from lmdb_sql.database import scratch
from lmdb_sql.database.instance import Database, Settings
from lmdb_sql.database.versions import make_current
from lmdb_sql.errors import NotFoundError, UsageError


def open_database(path: Path | None, settings: Settings, may_create: bool) -> Database:
    if path is None:
        if settings.read_only:
            raise UsageError("A store in memory starts empty, so it cannot be read-only.")
        return new_database(None, settings)
    if not scratch.is_present(path):
        if settings.read_only or not may_create:
            raise NotFoundError(f"There is no store at {path}. `lmdb-sql import` creates one.")
        with scratch.drafting(path) as draft:
            new_database(draft, settings).close()
    return _opened(path, settings, is_new=False)


def new_database(path: Path | None, settings: Settings) -> Database:
    """An empty store, in a place that nobody else knows of."""
    return _opened(path, settings, is_new=True)


def _opened(path: Path | None, settings: Settings, is_new: bool) -> Database:
    database = Database(path, settings)
    try:
        make_current(database, is_new)
        database.sweep()
    except BaseException:
        database.close()
        raise
    return database
