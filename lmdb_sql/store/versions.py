"""From a path to an open store of the current format, which Alembic creates or upgrades."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

from lmdb_sql.core.errors import NotFoundError, StoreError, UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.db import scratch
from lmdb_sql.db.connection import Database
from lmdb_sql.db.derived import install_all
from lmdb_sql.db.failures import translated_errors
from lmdb_sql.db.session import Session
from lmdb_sql.db.settings import Settings
from lmdb_sql.db.shared_connection import OPENING

VERSION_FOLDERS = [Path(str(files("lmdb_sql.migrations.versions")))]


def known_revisions() -> list[str]:
    """Read from the file names: importing Alembic takes longer than answering a question."""
    return sorted(
        file.name.partition("_")[0]
        for folder in VERSION_FOLDERS
        for file in folder.glob("[0-9]*.py")
    )


def stored_revision(session: Session) -> str | None:
    tables = "from duckdb_tables() where database_name = current_database() and schema_name = ?"
    if not session.rows(f"{tables} and table_name = 'alembic_version'", "_lmdb"):
        return None
    return str(session.value("select version_num from _lmdb.alembic_version"))


def open_database(path: Path | None, settings: Settings, may_create: bool) -> Database:
    if path is None and settings.read_only:
        raise UsageError("A store in memory starts empty, so it cannot be read-only.")
    if path is not None:
        scratch.check_path(path)
    if path is not None and not scratch.is_present(path):
        if settings.read_only or not may_create:
            raise NotFoundError(f"There is no store at {path}. A first import creates one.")
        with (
            OPENING,
            suppress(scratch.NameTakenError),
            scratch.drafting(path, settings.wait) as draft,
        ):
            opened(draft, settings, is_new=True).close()
    return opened(path, settings, is_new=path is None)


def opened(path: Path | None, settings: Settings, is_new: bool) -> Database:
    """A new store is empty, and in a place that nobody else knows of."""
    database = Database(path, settings)
    try:
        with database.reading() as session:
            is_current = _is_current(database, stored_revision(session), is_new)
        if not is_current:
            _upgrade(database)
        elif database.shared.has_old_log:
            # DuckDB clears away what a crash left, but a torn log only after it has written to it.
            database.shared.has_old_log = False
            with database.writing() as session, session.transaction():
                session.run("comment on table _lmdb.alembic_version is null")
        database.forget_changes()
    except BaseException:
        database.close()
        raise
    return database


def _is_current(database: Database, revision: str | None, is_new: bool) -> bool:
    """Raises unless it is, or can be made so."""
    known = known_revisions()
    if revision is None and not is_new:
        raise StoreError(
            f"{database.path} is a DuckDB database, but not a store of lmdb-sql. It is unchanged. "
            "Give the store a file of its own."
        )
    if revision is not None and revision not in known:
        raise StoreError(
            f"{database.path} has format {revision}, from a newer lmdb-sql; this one reads up to "
            f"{known[-1]}. The store is unchanged. Install the newer release."
        )
    if revision != known[-1] and database.settings.read_only:
        raise StoreError(
            f"{database.path} has the older format {revision}. To upgrade it, run "
            f"`lmdb_sql.connect({str(database.path)!r})` first."
        )
    return revision == known[-1]


def _upgrade(database: Database) -> None:
    with database.writing() as session:
        revision, latest = stored_revision(session), known_revisions()[-1]
        if revision == latest:  # Another thread had its turn first.
            return
        with session.transaction():
            _migrate(session)
            install_all(session)
            if revision is not None:
                from lmdb_sql.store.upgrading import upgrade_models

                upgrade_models(session)
    if revision is not None:
        log.info(
            "Upgraded %s from format %s to %s. `store.compact()` makes it smaller.",
            database.path,
            revision,
            latest,
        )


def _migrate(session: Session) -> None:
    from alembic import command
    from alembic.config import Config
    from sqlalchemy.exc import DBAPIError

    from lmdb_sql.db.dialect import engine_for

    session.run("create schema if not exists _lmdb")
    # Alembic works within the session's transaction, and leaves its end to us.
    borrowed = SimpleNamespace(using=session.native, close=lambda: None)
    engine = engine_for(lambda: borrowed).execution_options(isolation_level="AUTOCOMMIT")
    # Alembic keeps the running migration in globals, so threads take turns.
    with OPENING, translated_errors(), engine.connect() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "lmdb_sql.migrations:")
        config.set_main_option("path_separator", "newline")
        folders = "\n".join(map(str, VERSION_FOLDERS))
        config.set_main_option("version_locations", folders.replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except DBAPIError as error:
            raise error.orig or error from None
