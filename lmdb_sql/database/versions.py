"""Creates and upgrades a store with Alembic, and refuses one that this release cannot read."""

from importlib.resources import files
from pathlib import Path

from lmdb_sql.database.derived import install_all
from lmdb_sql.database.instance import Database
from lmdb_sql.database.session import Session
from lmdb_sql.errors import StoreError
from lmdb_sql.reporting import log

VERSION_FOLDERS = [Path(str(files("lmdb_sql.migrations.versions")))]


def known_revisions() -> list[str]:
    """Read from the file names: importing Alembic takes longer than answering a question."""
    return sorted(
        file.name.partition("_")[0]
        for folder in VERSION_FOLDERS
        for file in folder.glob("[0-9]*.py")
    )


def stored_revision(session: Session) -> str | None:
    has_versions = session.value(
        "select count(*) from duckdb_tables() where database_name = current_database()"
        " and schema_name = '_lmdb' and table_name = 'alembic_version'"
    )
    if not has_versions:
        return None
    return str(session.value("select version_num from _lmdb.alembic_version"))


def make_current(database: Database, is_new: bool) -> None:
    """Upgrades the store, if that is needed and allowed."""
    with database.reading() as session:
        revision = stored_revision(session)
    known = known_revisions()
    if revision == known[-1]:
        return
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
    if database.settings.read_only:
        raise StoreError(
            f"{database.path} has the older format {revision}. "
            f"Run `lmdb-sql upgrade {database.path}` first."
        )
    with database.writing() as session, session.transaction():
        _migrate(session)
        install_all(session)
    if revision is not None:
        log.info("Upgraded %s from format %s to %s.", database.path, revision, known[-1])


def _migrate(session: Session) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": session.connection})
    config.set_main_option("script_location", "lmdb_sql.migrations:")
    config.set_main_option("path_separator", "newline")
    folders = "\n".join(map(str, VERSION_FOLDERS))
    config.set_main_option("version_locations", folders.replace("%", "%%"))
    session.run("create schema if not exists _lmdb")
    command.upgrade(config, "head")
