"""A lock on a store's file that lasts, and a way to tell whether the file is still as we left it.

DuckDB locks the whole file with a POSIX record lock, which the kernel drops when the process closes
any descriptor of that file, as `shutil.copy` does. So the first byte is moved to a lock that
belongs to one open file. It conflicts with the record lock of every DuckDB client, which `flock`
and a separate lock file do not; and those are all that the libraries for locking offer.
"""

import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.core.store_files import logs_of

if sys.platform != "win32":
    import fcntl

HAS_OPEN_FILE_LOCKS = sys.platform == "linux"
# DuckDB's three headers: the file's random id, and the numbers of its last two checkpoints.
_HEADER_BYTES = 3 * 4096


class FileState(NamedTuple):
    headers: bytes = b""
    logged_bytes: int = 0


class NoLock:
    """For a store in memory, and for Windows, where nobody else can touch a file that is open."""

    def renew(self) -> None: ...

    def close(self) -> None: ...

    def state(self) -> FileState:
        return FileState()

    def is_at(self, path: Path | None) -> bool:
        return True


class FileLock(NoLock):
    """Made while DuckDB holds its lock. Raises `BlockingIOError` if another process has one."""

    def __init__(self, path: Path, is_shared: bool) -> None:
        self._logs, self._is_shared = logs_of(path), is_shared
        self.file = path.open("rb" if is_shared else "r+b", buffering=0)
        self._identity = os.fstat(self.file.fileno())
        if HAS_OPEN_FILE_LOCKS:
            fcntl.lockf(self.file, fcntl.LOCK_UN, 1)
            self._set_first_byte(fcntl.F_RDLCK if is_shared else fcntl.F_WRLCK)

    def _set_first_byte(self, kind: int) -> None:
        fcntl.fcntl(self.file, fcntl.F_OFD_SETLK, struct.pack("hhqqi0q", kind, 0, 0, 1, 0))

    def renew(self) -> None:
        """Where no lock lasts, takes DuckDB's again. The state then tells if anyone came by."""
        if not HAS_OPEN_FILE_LOCKS:
            kind = fcntl.LOCK_SH if self._is_shared else fcntl.LOCK_EX
            fcntl.lockf(self.file, kind | fcntl.LOCK_NB)

    def close(self) -> None:
        if HAS_OPEN_FILE_LOCKS:
            self._set_first_byte(fcntl.F_UNLCK)  # A child that was just forked shares the file.
        self.file.close()

    def state(self) -> FileState:
        logged = 0
        for log in [] if self._is_shared else self._logs:
            with suppress(FileNotFoundError):
                logged += log.stat().st_size
        return FileState(os.pread(self.file.fileno(), _HEADER_BYTES, 0), logged)

    def is_at(self, path: Path | None) -> bool:
        try:
            return path is not None and os.path.samestat(self._identity, path.stat())
        except OSError:
            return False
