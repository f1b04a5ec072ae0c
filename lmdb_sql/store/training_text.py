"""Warns when a model scores its own training text, because those scores are too good."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import render
from lmdb_sql.db.connection import Database
from lmdb_sql.files.digests import content_of, file_digest
from lmdb_sql.files.reading import InputFile
from lmdb_sql.files.streams import shown
from lmdb_sql.text.passages import Passages


def with_notices(database: Database, model: str, files: Iterable[InputFile]) -> Iterator[Passages]:
    with database.reading() as session:
        sources = session.rows(render("query/training_sources.sql"), model=model)
    known = {digest for source in sources for digest in source if digest}
    for file in files:
        digest = sha256()
        for run in file.read():
            digest.update(content_of(run))
            yield run
        if known and not known.isdisjoint([digest.hexdigest(), file_digest(file)]):
            log.warning(
                "%s is in the corpus that the model was trained on, so even its junk scores well. "
                "`jobs.outliers()` ranks such text under models that never saw it.",
                shown(file.name),
            )
