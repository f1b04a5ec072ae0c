"""How a store's DuckDB is set up: what it may reach, and how much memory and how many threads."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import DEFAULT_WAIT, MOST_THREADS, StrPath, check_integer
from lmdb_sql.core.parallel import usable_cores

# The oldest DuckDB whose clients can open a store.
STORAGE_VERSION = "v1.4.0"
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": STORAGE_VERSION,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# A user's `set` may hold for the whole database. These would change our results, so our own
# sessions override them.
OWN_SESSION = """
    set session default_order = 'asc';
    set session default_null_order = 'nulls_last';
    set session default_collation = '';
    set session integer_division = false;
    set session ieee_floating_point_ops = true;
    set session preserve_insertion_order = true;
"""
_UNITS = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]


@dataclass(frozen=True)
class Settings:
    read_only: bool = False
    wait: float = field(default=DEFAULT_WAIT, compare=False)
    memory_limit: str | None = None
    threads: int | None = None
    temp_dir: Path | None = None
    allow_path: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.wait, int | float) and self.wait >= 0):
            raise UsageError(f"`wait=` must be 0 or more seconds, not {self.wait!r}.")
        if self.temp_dir and not self.temp_dir.is_dir():
            raise UsageError(
                f"{self.temp_dir} is no folder, as `temp_dir=` must be. Create it first."
            )

    @classmethod
    def of(
        cls,
        read_only: bool = False,
        wait: float = DEFAULT_WAIT,
        memory_limit: str | None = None,
        threads: int | None = None,
        temp_dir: StrPath | None = None,
        allow_path: StrPath | Iterable[StrPath] = (),
    ) -> "Settings":
        """Makes the settings from the arguments of `connect`."""
        allowed = [allow_path] if isinstance(allow_path, str | os.PathLike) else allow_path
        folder = None if temp_dir is None else absolute(temp_dir)
        return cls(read_only, wait, memory_limit, threads, folder, tuple(map(absolute, allowed)))


def absolute(path: StrPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Expected a path, but got {type(path).__name__}.")
    return Path(path).expanduser().resolve()


def confine(root: duckdb.DuckDBPyConnection, spill: Path, allowed: list[Path]) -> None:
    """Keeps every statement, also one in a stranger's macro, from other files and the network."""
    for setting, value in {
        "temp_directory": str(spill),
        "allowed_directories": [str(path) for path in allowed if not path.is_file()],
        "allowed_paths": [str(path) for path in allowed if not path.is_dir()],
        "enable_external_access": False,
    }.items():
        root.execute(f"set {setting} = ?", [value]).fetchall()


class Limits:
    """DuckDB has one memory limit and one number of threads. The latest job that asks has its way.

    The values are kept here as they were given, because DuckDB shows a size rounded.
    """

    def __init__(self, root: duckdb.DuckDBPyConnection, settings: Settings) -> None:
        self._root = root
        self._mutex = threading.Lock()
        [(memory, threads)] = root.execute(
            "select current_setting('memory_limit'), current_setting('threads')"
        ).fetchall()
        # Half of DuckDB's default, so 40% of the machine's memory: a laptop stays usable.
        # DuckDB also counts the cores that `taskset` or a scheduler has taken from this process.
        defaults = _asked(f"{bytes_in(memory) // 2} bytes", min(threads, usable_cores()))
        self._jobs = {object(): defaults | _asked(settings.memory_limit, settings.threads)}
        self._apply(defaults)

    @contextmanager
    def during(self, memory_limit: str | None, threads: int | None) -> Iterator[None]:
        job, asked = object(), _asked(memory_limit, threads)
        try:
            with self._mutex:
                self._jobs[job] = asked
                self._apply(asked)
            yield
        finally:
            # If DuckDB has failed or is closed, that error is the one to show.
            with self._mutex, suppress(duckdb.Error):
                self._jobs.pop(job, None)
                self._apply(asked)

    def _apply(self, changed: dict[str, object]) -> None:
        in_force = {name: value for asked in self._jobs.values() for name, value in asked.items()}
        for name in changed:
            with self._root.cursor() as native:
                try:
                    native.execute(f"set {name} = ?", [in_force[name]]).fetchall()
                except (duckdb.ParserException, duckdb.OutOfMemoryException):
                    raise UsageError(
                        f"{in_force[name]!r} cannot be the memory limit. Give a size such as 1GB "
                        "or 500MB."
                    ) from None


def _asked(memory_limit: str | None, threads: int | None) -> dict[str, object]:
    asked: dict[str, object] = {} if memory_limit is None else {"memory_limit": str(memory_limit)}
    if threads is not None:
        asked["threads"] = check_integer("threads", threads, 1, MOST_THREADS)
    return asked


def bytes_in(setting: str) -> int:
    """Reads a size as DuckDB shows it, such as 1.5 GiB."""
    amount, _, unit = setting.partition(" ")
    return int(float(amount) * 1024 ** _UNITS.index(unit)) if unit in _UNITS else 2**60
