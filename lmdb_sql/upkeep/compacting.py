"""Gives space back. DuckDB never shrinks a file, so the store is copied and the copy moved in."""

import os
import shutil
from pathlib import Path

from lmdb_sql.database.instance import STORAGE_VERSION, Database
from lmdb_sql.errors import UsageError
from lmdb_sql.templates import quote


def compact(database: Database) -> tuple[int, int]:
    path = database.path
    if path is None:
        raise UsageError("A store in memory has no file to compact.")
    with database.alone():
        before = path.stat().st_size
        copy = database.workbench / "copy"
        database.workbench.mkdir(mode=0o700, exist_ok=True)
        try:
            _copy(database, copy)
            shutil.copymode(path, copy)
            if hasattr(os, "chown") and os.geteuid() == 0:
                os.chown(copy, path.stat().st_uid, path.stat().st_gid)
            database.swap_file(copy)
        finally:
            shutil.rmtree(database.workbench, ignore_errors=True)
        return before, path.stat().st_size


def _copy(database: Database, copy: Path) -> None:
    with database.writing() as session:
        # The old file's log must be empty: it would be played on the new one.
        session.run("checkpoint")
        store = quote(session.value("select current_database()"))
        session.run(
            f"attach $path as _lm_copy (storage_version '{STORAGE_VERSION}')", path=str(copy)
        )
        try:
            session.run(f"copy from database {store} to _lm_copy")
            session.run("checkpoint _lm_copy")
        finally:
            database.tidy("detach _lm_copy")
