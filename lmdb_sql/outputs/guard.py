"""Keeps an output from taking the place of text that may have no other copy."""

import os

from lmdb_sql.corpus.sources import storable
from lmdb_sql.database.connection import Database
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.files import Paths, names_in


def spare_inputs(database: Database, output: str | os.PathLike[str], inputs: Paths = ()) -> None:
    """Refuses a file that is about to be read, or that the store has imported."""
    if not os.path.isfile(output):
        return
    path = os.path.realpath(output)
    from_store = os.path.relpath(path, database.path.parent) if database.path else path
    with database.reading() as session:
        is_source = session.rows(
            "select 1 from _lmdb.sources where path = ? or path_from_store = ?",
            storable(path),
            storable(from_store),
        )
    if is_source or path in map(os.path.realpath, names_in(inputs)):
        raise UsageError(f"{output} is an input, and is not overwritten. Name another file.")
