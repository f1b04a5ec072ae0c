"""Files that appear whole or not at all."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lmdb_sql.errors import UsageError


def _open_zstd(path: Path, mode: str) -> Any:
    import pyarrow as pa

    return pa.output_stream(os.fspath(path), "zstd")


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": partial(gzip.open, compresslevel=6),
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


@contextmanager
def whole_file(name: str | os.PathLike[str], store: Path | None) -> Iterator[IO[bytes]]:
    """Compressed if its extension says so. `-` is standard output."""
    if os.fspath(name) == "-":
        yield sys.stdout.buffer
        return
    opener = _OPENERS.get(Path(name).suffix.lower(), open)
    if os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name):
        with opener(Path(name), "wb") as pipe:
            yield pipe
        return
    path = Path(name).resolve()
    # The store first: even a glance at its file would drop this process's lock on it.
    if path.is_file() and ((store and path.samefile(store)) or _is_database(path)):
        raise UsageError(f"{name} is a store, and is not overwritten. Name another file.")
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {name}. Name a file in a folder that exists.")
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}")
    try:
        with opener(draft, "wb") as file:
            yield file
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"
