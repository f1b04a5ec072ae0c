"""Gives space back. DuckDB never shrinks a file, so the store is copied and the copy moved in."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import quote, render
from lmdb_sql.db import scratch
from lmdb_sql.db.catalog import all_models
from lmdb_sql.db.connection import Database
from lmdb_sql.db.settings import STORAGE_VERSION


def compact(database: Database) -> tuple[int, int]:
    path = database.path
    if path is None:
        raise UsageError("A store in memory has no file to compact.")
    with database.alone():
        with database.writing() as session:
            before, models = path.stat(), all_models(session)
            if session.value(render("store/count_misplaced.sql")):
                with session.transaction():
                    session.run(render("store/sort_tokens.sql"))
        with rewritten(database) as copy:
            shutil.copymode(path, copy)
            if hasattr(os, "chown") and os.geteuid() == 0:
                os.chown(copy, before.st_uid, before.st_gid)
            size = copy.stat().st_size
            database.shared.replace_file(copy)
    if stale := [model for model in models if model.is_stale]:
        log.info(
            "Stale models may still hold removed words: %s. To erase those, %s them, then compact "
            "once more.",
            ", ".join(model.name for model in stale),
            "refresh or remove" if any(model.needs_refresh for model in stale) else "remove",
        )
    return before.st_size, size


@contextmanager
def rewritten(database: Database) -> Iterator[Path]:
    """A new file with all that the store holds, for the thread that has the store alone."""
    shared = database.shared
    with scratch.made(shared.workbench) as folder:
        copy, options = folder / "copy", f"read_write, storage_version '{STORAGE_VERSION}'"
        with database.working() as session:
            try:
                scratch.make_log_folders(copy)
                session.run(f"attach $path as _lm_copy ({options})", path=str(copy))
                session.run(f"copy from database {quote(shared.catalog)} to _lm_copy")
                session.run("checkpoint _lm_copy")
            finally:
                session.tidy("detach _lm_copy")
                scratch.remove_log_folders(copy)
        yield copy
