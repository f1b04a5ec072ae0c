"""How a store knows a source again: by digests of its paths, so that it shows none of them."""

import hashlib
import os
from pathlib import Path

from lmdb_sql.files.streams import storable


def place_of_name(name: str) -> str:
    return _digest(f"name:{name}")


def places_of(path: Path | None, store: Path | None) -> list[str]:
    """A file or folder has two, so that it may move with the store or stay behind."""
    return [_digest(f"file:{storable(one)}") for one in _paths(path, store)]


def folders_above(path: Path | None, store: Path | None) -> list[str]:
    """The places of the folders that a file is in."""
    folders = (folder for one in _paths(path, store) for folder in one.parents)
    return [_digest(f"file:{storable(one)}") for one in folders if one.name not in ("", "..")]


def _paths(path: Path | None, store: Path | None) -> list[Path]:
    if path is None or store is None or path.drive != store.drive:
        return [path] if path else []
    return [path, Path(os.path.relpath(path, store.parent))]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
