"""Keeps an output from taking the place of a store, or of text that may have no other copy.

Files are compared by identity, so a link or another spelling of a path is the same file.
"""

import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import Paths, StrPath
from lmdb_sql.db.catalog import all_models
from lmdb_sql.files.places import places_of
from lmdb_sql.files.reading import files_below, names_in
from lmdb_sql.files.streams import STDIN
from lmdb_sql.files.writing import STDOUT, Target

if TYPE_CHECKING:
    from lmdb_sql.db.connection import Database


def guarded(output: StrPath, database: "Database | None", inputs: Paths = ()) -> Target:
    """`inputs` are the files, folders and streams that the job reads."""
    name = os.fspath(output)
    called = "standard output" if name == STDOUT else name
    logged = re.sub(r"\.wal(\.checkpoint|\.recovery)?(?=\?|$)", "", os.path.realpath(name))
    if logged != os.path.realpath(name) and os.path.isfile(logged) and is_database(logged):
        raise UsageError(f"{name} is a store's log, and is not written. Name another file.")
    if found := _identity(sys.stdout if name == STDOUT else name):
        is_ours = database and database.path and found == _identity(database.path)
        if is_ours or (name != STDOUT and is_database(name)):
            raise UsageError(f"{called} is a store, and is not overwritten. Name another file.")
        names, places = _read_before(database) if database else ([], set())
        is_known = not places.isdisjoint(
            places_of(Path(name).resolve(), database.home if database else None)
        )
        if is_known or found in map(_identity, [*_read_now(inputs), *names]):
            raise UsageError(f"{called} is an input, and is not overwritten. Name another file.")
    return Target(name)


def _identity(file: str | Path | IO[Any]) -> tuple[int, int] | None:
    """Only of an ordinary file: a terminal may well be both input and output."""
    try:
        found = os.stat(file if isinstance(file, str | Path) else file.fileno())
    except (OSError, ValueError):
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def is_database(name: str) -> bool:
    with open(name, "rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _read_now(inputs: Paths) -> Iterator[str | IO[Any]]:
    for name in names_in(inputs):
        if name == STDIN:
            yield sys.stdin
        else:
            yield from files_below(name) if os.path.isdir(name) else [name]


def _read_before(database: "Database") -> tuple[list[str | Path], set[str]]:
    """Where the store's text and models came from: the files as they were named, and places."""
    with database.reading() as session:
        sources = session.rows("select name, places from _lmdb.sources where len(folders) > 0")
        models = all_models(session)
    names = [source.name for source in sources]
    places = {place for source in sources for place in source.places}
    for model in models:
        if "place" in model.options:
            names.append(model.options["file"])
            places.add(model.options["place"])
        if model.external and os.path.isdir(model.external):
            names += files_below(model.external)
    # Places find a file itself. For its hard links, it is looked for by name near the store.
    folder = database.home.parent if database.home else Path()
    return [folder / one for name in names for one in (name, os.path.basename(name))], places
