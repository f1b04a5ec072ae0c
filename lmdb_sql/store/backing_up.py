"""Copies a store that is open. The copy takes its name only once it is whole and checked."""

import os
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lmdb_sql.core.errors import StoreError, UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.core.store_files import logs_of
from lmdb_sql.core.templates import quote
from lmdb_sql.corpus.guard import guarded
from lmdb_sql.db import scratch
from lmdb_sql.db.catalog import all_models
from lmdb_sql.db.connection import Database
from lmdb_sql.db.file_lock import FileLock
from lmdb_sql.db.session import Session
from lmdb_sql.store.checking import check
from lmdb_sql.store.compacting import rewritten
from lmdb_sql.store.versions import opened


def back_up(database: Database, target: Path) -> None:
    if scratch.is_present(target) or (target.exists() and not target.is_file()):
        raise UsageError(f"{target} exists, and a backup overwrites nothing. Name a new file.")
    guarded(target, database)
    with scratch.drafting(target, 0) as draft:
        try:
            with database.alone(), database.shared.turn:
                _copy(database, draft)
        except OSError as error:
            raise StoreError(f"Cannot write {target}: {error.strerror}.") from None
        try:
            # As a writer, which folds in any log.
            copy = opened(draft, replace(database.settings, read_only=False), is_new=False)
            with closing(copy), copy.working() as session:
                _verify(session)
        except StoreError as error:
            raise StoreError(f"No backup was made, because its check failed. {error}") from None


def _copy(database: Database, draft: Path) -> None:
    shared = database.shared
    shared.ready()
    with draft.open("wb") as sink:
        if shared.path and isinstance(shared.lock, FileLock):
            # The file that is open, whatever its path leads to by now.
            shared.lock.file.seek(0)
            shutil.copyfileobj(shared.lock.file, sink)
            os.fchmod(sink.fileno(), os.fstat(shared.lock.file.fileno()).st_mode | 0o200)
            _copy_logs(shared.path, draft)
        else:
            with rewritten(database) as copy, copy.open("rb") as source:
                shutil.copyfileobj(source, sink)
        sink.flush()
        os.fsync(sink.fileno())


def _copy_logs(store: Path, draft: Path) -> None:
    for old, new in zip(logs_of(store), logs_of(draft), strict=True):
        if old.exists():
            scratch.make_log_folders(draft)
            shutil.copyfile(old, new)


def _verify(session: Session) -> None:
    for schema, table in session.rows(
        "select schema_name, table_name from duckdb_tables() where not temporary"
    ):
        # DuckDB compares the checksum of each block that it reads.
        session.run(
            f"select bit_xor(hash(columns(*))) from {session.schema(schema)}.{quote(table)}"
        )
    models = all_models(session)
    for failed in check(session, [model for model in models if not model.external]):
        if not failed.ok:
            raise StoreError(
                f"In the {failed.subject}, {failed.claim!r} does not hold. See `store.check()`."
            )
    for model in models:
        if model.external:
            log.warning("The model %s is external. Also keep %s.", model.name, model.external)
