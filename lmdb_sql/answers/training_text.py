"""A model flatters its own training text, so scoring that is pointed out."""

from collections.abc import Iterable, Iterator

from lmdb_sql.database.connection import Database
from lmdb_sql.inputs.digests import Digest, file_digest
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.streams import shown
from lmdb_sql.reporting import log
from lmdb_sql.templates import render


def with_notices(database: Database, model: str, files: Iterable[InputFile]) -> Iterator[Passages]:
    with database.reading() as session:
        sources = session.rows(render("answers/training_sources.sql"), model=model)
    known = {digest for source in sources for digest in source if digest}
    for file in files:
        digest = Digest()
        for run in file.read():
            digest.add(run)
            yield run
        if known and not known.isdisjoint([str(digest), file_digest(file)]):
            log.warning(
                "%s is in the corpus that the model was trained on, so even its junk scores well. "
                "`jobs.outliers()` ranks such text under models that never saw it.",
                shown(file.name),
            )
