"""The open DuckDB database behind a store: its lock, its settings and its connections."""

import os
import re
import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from sqlalchemy import Engine, NullPool, QueuePool, create_engine

from lmdb_sql.database import scratch
from lmdb_sql.database.dialect import URL, DriverConnection
from lmdb_sql.database.gate import Gate
from lmdb_sql.database.session import Session, translated_errors
from lmdb_sql.errors import StoreError, StoreLockedError, UsageError
from lmdb_sql.options import check_integer

# The oldest DuckDB whose clients can open a store.
STORAGE_VERSION = "v1.4.0"

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": STORAGE_VERSION,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_OPEN: Counter[Path | None] = Counter()
_UNITS = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]


@dataclass(frozen=True)
class Settings:
    read_only: bool = False
    wait: float = 0
    memory_limit: str | None = None
    threads: int | None = None
    temp_dir: Path | None = None
    allow_path: tuple[Path, ...] = ()


class Database:
    def __init__(self, path: Path | None, settings: Settings) -> None:
        if settings.temp_dir and not settings.temp_dir.is_dir():
            raise UsageError(f"The --temp-dir {settings.temp_dir} is no folder. Create it first.")
        self.path = path
        # Where the store will live: elsewhere than `path` while it is a draft.
        self.home = path
        self.settings = settings
        # Where a new file for the store is built; on its disk, so that it can be moved in.
        self.workbench = scratch.new_name(path)
        self._write_lock = threading.RLock()
        self._gate = Gate()
        self._root: duckdb.DuckDBPyConnection | None = None
        self.engine = create_engine(
            URL, creator=self._connect, poolclass=QueuePool, max_overflow=-1, pool_use_lifo=True
        )
        self._reader = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        # These connections are not reused: closing one drops its temporary tables.
        self._worker = create_engine(
            URL, creator=self._connect, poolclass=NullPool, isolation_level="AUTOCOMMIT"
        )
        self.open()

    def open(self) -> None:
        root = self._root = _lock(self.path, self.settings)
        _OPEN[self.path] += 1
        try:
            with translated_errors():
                # Two connections of one process to one file share a database, already set up.
                self._is_first = bool(_setting(root, "enable_external_access"))
                if self._is_first:
                    self._confine(root)
                _limit(root, self.settings.memory_limit, self.settings.threads)
        except BaseException:
            self.close()
            raise

    def _confine(self, root: duckdb.DuckDBPyConnection) -> None:
        """Keeps every statement, also one in a stranger's macro, from files and the network."""
        allowed = self.settings.allow_path
        folder = scratch.new_name(self.path, self.settings.temp_dir)
        root.execute("set temp_directory = ?", [str(folder)]).fetchall()
        folders = [str(path) for path in allowed if not path.is_file()]
        if self.path and not self.settings.read_only:
            folders.append(str(self.workbench))
        files = [str(path) for path in allowed if not path.is_dir()]
        root.execute("set allowed_directories = ?", [folders]).fetchall()
        root.execute("set allowed_paths = ?", [files]).fetchall()
        root.execute("set enable_external_access = false").fetchall()
        # Half of DuckDB's default, so 40% of the machine's memory: a laptop stays usable.
        _limit(root, f"{bytes_in(str(_setting(root, 'memory_limit'))) // 2} bytes", None)

    def sweep(self) -> None:
        if self.path and self._is_first and not self.settings.read_only:
            scratch.sweep(self.path, self.settings.temp_dir)
            if scratch.log_of(self.path).exists():
                # A log that was cut off before its first commit outlives a checkpoint, and would
                # keep the file that `compact` moves in from opening.
                self._checkpoint()
                scratch.log_of(self.path).unlink(missing_ok=True)

    def _connect(self) -> DriverConnection:
        native = self._open_root().cursor()
        native.execute("set enable_progress_bar = false").fetchall()
        return DriverConnection(native)

    def _open_root(self) -> duckdb.DuckDBPyConnection:
        if self._root is None:
            raise StoreError("The store is closed. Open it again with lmdb_sql.connect().")
        return self._root

    @contextmanager
    def _session(self, engine: Engine) -> Iterator[Session]:
        with self._gate.shared(), translated_errors(), engine.connect() as connection:
            yield Session(connection)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session(self._reader) as session:
            yield session

    @contextmanager
    def working(self) -> Iterator[Session]:
        """For reading with the help of temporary tables."""
        with self._session(self._worker) as session:
            yield session

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Waits until no other thread uses the store, and keeps them waiting."""
        with self._write_lock, self._gate.exclusive():
            if self.engine.pool.checkedout():  # type: ignore[attr-defined]
                raise StoreError("Close the connections taken from store.engine first.")
            if not self._is_first or _OPEN[self.path] > 1:
                raise StoreError("Close this process's other connections to the store first.")
            yield

    def swap_file(self, replacement: Path) -> None:
        assert self.path is not None
        try:
            if os.name == "nt":
                self.close()  # Windows replaces no open file. Elsewhere the lock is kept till then.
            os.replace(replacement, self.path)
        finally:
            self.close()
            self.open()

    @contextmanager
    def writing(
        self, memory_limit: str | None = None, threads: int | None = None
    ) -> Iterator[Session]:
        """One writer at a time; readers carry on, and see its changes when they are committed."""
        if self.settings.read_only:
            raise StoreError("The store is open read-only. Connect without read_only to change it.")
        with self._write_lock, self.limited(memory_limit, threads):
            with self._session(self._worker) as session:
                yield session
            self._checkpoint()

    @contextmanager
    def limited(self, memory_limit: str | None, threads: int | None) -> Iterator[None]:
        with self._open_root().cursor() as native:
            before = str(_setting(native, "memory_limit")), int(str(_setting(native, "threads")))
            try:
                _limit(native, memory_limit, threads)
                yield
            finally:
                with suppress(duckdb.FatalException):
                    _limit(native, memory_limit and before[0], threads and before[1])

    def tidy(self, statement: str) -> None:
        """Cleans up on a connection of its own. A failure must not hide the error before it."""
        with suppress(duckdb.Error), self._open_root().cursor() as native:
            native.execute(statement).fetchall()

    def _checkpoint(self) -> None:
        # Closing would hide a failure here, and leave committed rows only in the .wal file.
        with translated_errors(), self._open_root().cursor() as native:
            try:
                native.execute("checkpoint").fetchall()
            except duckdb.TransactionException:
                pass  # Another thread is in a transaction; a later checkpoint does the work.
            except duckdb.Error as error:
                raise StoreError(
                    f"The change is saved, but only in {self.path}.wal: keep that file beside the "
                    f"store until its next write. Is the disk full? ({error})"
                ) from None

    def close(self) -> None:
        self.engine.dispose()
        if self._root is not None:
            self._root.close()
            self._root = None
            _OPEN[self.path] -= 1

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        folder = scratch.new_name(self.path, self.settings.temp_dir)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def bytes_in(setting: str) -> int:
    """Reads a size as DuckDB shows it, such as 1.5 GiB."""
    amount, _, unit = setting.partition(" ")
    return int(float(amount) * 1024 ** _UNITS.index(unit)) if unit in _UNITS else 2**60


def _setting(native: duckdb.DuckDBPyConnection, name: str) -> object:
    return native.execute("select current_setting(?)", [name]).fetchall()[0][0]


def _limit(native: duckdb.DuckDBPyConnection, memory: str | None, threads: int | None) -> None:
    if threads is not None:
        native.execute("set threads = ?", [check_integer("threads", threads, 1, 4096)]).fetchall()
    if memory is not None:
        try:
            native.execute("set memory_limit = ?", [str(memory)]).fetchall()
        except duckdb.Error:
            raise UsageError(
                f"{memory!r} cannot be the memory limit. Give a size such as 1GB or 500MB."
            ) from None


def _lock(path: Path | None, settings: Settings) -> duckdb.DuckDBPyConnection:
    if path is None:
        return duckdb.connect(config=_CONFIG)
    deadline = time.monotonic() + settings.wait
    while True:
        try:
            # Without the prefix, DuckDB would take a store named x.csv for a table.
            return duckdb.connect(f"duckdb:{path}", read_only=settings.read_only, config=_CONFIG)
        except duckdb.Error as error:
            refusal = _why_not_opened(path, str(error))
        if not isinstance(refusal, StoreLockedError) or time.monotonic() >= deadline:
            raise refusal
        time.sleep(0.1)


def _why_not_opened(path: Path, message: str) -> StoreError:
    if "Could not set lock" in message or "already open in" in message:
        holder = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", message)
        return StoreLockedError(
            f"{path} is in use by {holder[1] if holder else 'another process'}. A store has one "
            "writer or many readers. Close it there, or wait for it with --wait SECONDS."
        )
    if "different configuration" in message or "already attached" in message:
        return StoreError(
            f"This process already has {path} open in another way. Close that connection first."
        )
    if "not a valid DuckDB" in message or os.path.isdir(path):
        return StoreError(f"{path} is not a store. The store comes first, then any input files.")
    return StoreError(f"Cannot open {path}: {message}")
