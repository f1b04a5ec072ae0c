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
from lmdb_sql.outputs.guard import STDOUT, Target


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
def whole_file(name: Target) -> Iterator[IO[bytes]]:
    """Compressed if its extension says so. `-` is standard output."""
    if name == STDOUT:
        yield sys.stdout.buffer
        return
    opener = _OPENERS.get(Path(name).suffix.lower(), open)
    if os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name):
        with opener(Path(name), "wb") as pipe:
            yield pipe
        return
    path = Path(name).resolve()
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
