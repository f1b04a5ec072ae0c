"""Files that appear whole or not at all."""

import bz2
import lzma
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any, NewType

from zlib_ng import gzip_ng

from lmdb_sql.core.errors import UsageError

STDOUT = "-"
Target = NewType("Target", str)
"""The name of a file that may be written. Every writer takes one, and only `guarded` makes one."""


def _zstd(file: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedOutputStream(file, "zstd")


# zlib-ng packs twice as fast as zlib. Unless told, it would note the time and the draft's name.
_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": partial(gzip_ng.GzipNGFile, "", "wb", 6, mtime=0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb"),
    ".zst": _zstd,
}


@contextmanager
def _packing(path: Path, compression: str) -> Iterator[IO[bytes]]:
    with path.open("wb") as file, _PACKERS.get(compression, nullcontext)(file) as packed:
        yield packed


@contextmanager
def whole_file(name: Target) -> Iterator[IO[bytes]]:
    """Compressed if its extension says so. `-` is standard output."""
    if name == STDOUT:
        yield sys.stdout.buffer
        return
    compression, path = Path(name).suffix.lower(), Path(name).resolve()
    if os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name):
        with _packing(Path(name), compression) as pipe:
            yield pipe
        return
    # Path drops the slash that makes `new/` the name of a folder.
    if os.path.basename(name) in ("", ".") or path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {name}. Name a file in a folder that exists.")
    with through_draft(
        path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}"), path, compression
    ) as file:
        yield file


@contextmanager
def through_draft(draft: Path, path: Path, compression: str = "") -> Iterator[IO[bytes]]:
    try:
        with _packing(draft, compression) as file:
            yield file
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
