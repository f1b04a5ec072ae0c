"""What one `connect` holds: its use of the shared connection, and the sessions that it lends."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from duckdb import DuckDBPyConnection

from lmdb_sql.core.errors import StoreError, UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.db import scratch
from lmdb_sql.db.failures import CLOSED, READ_ONLY
from lmdb_sql.db.file_lock import NoLock
from lmdb_sql.db.session import Session
from lmdb_sql.db.settings import Settings
from lmdb_sql.db.shared_connection import SharedConnection, shared_connection_to

if TYPE_CHECKING:
    import pyarrow as pa
    from sqlalchemy import Engine

_BEGINS = re.compile(r"\b(begin|start)\b", re.IGNORECASE)


class Database:
    def __init__(self, path: Path | None, settings: Settings) -> None:
        self.path = path
        # Where the store will live: elsewhere than `path` while it is a draft.
        self.home = path
        self._shared: SharedConnection | None = shared_connection_to(self, path, settings)
        self._wait = settings.wait
        self._opened_as = self._shared.known
        self._saved_under: NoLock | None = None
        self.settings = self._shared.settings
        # The pools are apart, so that a user's `use` or temporary table changes no model's answer.
        self._idle: dict[str, list[tuple[object, Session]]] = {"ours": [], "users": []}
        if settings not in (self.settings, Settings(settings.read_only)):
            log.warning("This process has %s open already, and keeps its first settings.", path)

    @property
    def shared(self) -> SharedConnection:
        if (shared := self._shared) is None:
            raise StoreError(CLOSED)
        shared.check()
        return shared

    @contextmanager
    def reading(self, pool: str = "ours") -> Iterator[Session]:
        """Lends a session that is used again, which saves a single question half a millisecond."""
        shared, idle = self.shared, self._idle[pool]
        with shared.access.together():
            root, opened_on = shared.ready(), None
            with suppress(IndexError):
                while opened_on is not root:
                    opened_on, session = idle.pop()
            if opened_on is not root:
                session = Session(shared, is_users=pool == "users")
            try:
                yield session
            except BaseException:
                if pool == "users":  # It has their temporary tables; ours may be stuck.
                    idle.append((root, session))
                raise
            idle.append((root, session))

    def run_users_sql(self, query: str, values: object) -> "pa.Table":
        with self.reading("users") as session, self.shared.changing():
            try:
                result = session.arrow(query, values)
            finally:
                # The next call may come from another thread, or never.
                was_left_open = bool(_BEGINS.search(query)) and session.roll_back()
        if was_left_open:
            raise UsageError(
                "The transaction was not committed, and is undone. Give `begin` and `commit` in "
                "one query, or use store.engine."
            )
        return result

    @contextmanager
    def working(self, is_users: bool = False) -> Iterator[Session]:
        """Lends a new session, whose temporary tables end with it. A user's may never end."""
        shared = self.shared
        with shared.access.together(is_open_ended=is_users), Session(shared, is_users) as session:
            yield session

    @contextmanager
    def writing(
        self, memory_limit: str | None = None, threads: int | None = None
    ) -> Iterator[Session]:
        """Admits one writer at a time. Readers carry on, and see its changes once it commits."""
        shared = self.shared
        if self.settings.read_only:
            raise StoreError(READ_ONLY)
        with self.working() as session, shared.turn, shared.limits.during(memory_limit, threads):
            with shared.changing():  # This reports a replaced file now, and not at the commit.
                pass
            yield session

    def version(self) -> int:
        """What was read from the store is current for as long as this stays the same."""
        shared = self.shared
        with shared.access.together():
            shared.ready()
        return shared.changes

    def alone(self) -> AbstractContextManager[None]:
        """Waits until no other thread uses the store, and keeps them waiting."""
        return self.shared.access.alone(self._wait)

    def scratch_folder(self) -> AbstractContextManager[Path]:
        return scratch.made(scratch.new_name(self.path, self.settings.temp_dir))

    @cached_property
    def engine(self) -> "Engine":
        from lmdb_sql.db.dialect import engine_for

        return engine_for(lambda: _Lease(self))

    def close(self) -> None:
        shared, self._shared = self._shared, None
        for idle in self._idle.values():
            idle.clear()
        if shared is not None:
            try:
                shared.leave(self)
            finally:
                self._saved_under = shared.lock if shared.known != self._opened_as else None

    def forget_changes(self) -> None:
        self._opened_as = self.shared.known

    @property
    def has_saved(self) -> bool:
        """Once it is closed: whether a change reached the store in its real place."""
        return self._saved_under is not None and self._saved_under.is_at(self.home)

    def __reduce__(self) -> NoReturn:
        raise UsageError(
            "An open store cannot be pickled, nor a model in it, because the file's lock belongs "
            "to this process. Send the loaded model, or the path, and connect in the other one."
        )


class _Lease:
    """A connection of `store.engine`, on which any statement may commit."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._ending = ExitStack()
        self._session = self._ending.enter_context(database.working(is_users=True))

    @contextmanager
    def using(self) -> Iterator[DuckDBPyConnection]:
        with self._database.shared.changing(), self._session.native() as native:
            yield native

    def close(self) -> None:
        self._ending.close()
