"""Removes a model, a corpus or some of its documents, after showing the caller what would go."""

from collections.abc import Callable
from functools import partial

from lmdb_sql.catalog.records import find_any_model, find_corpus
from lmdb_sql.corpus import removal
from lmdb_sql.corpus.sources import Sources
from lmdb_sql.database.connection import Database
from lmdb_sql.errors import NotFoundError, UsageError
from lmdb_sql.estimation.storing import drop_model
from lmdb_sql.options import StrPath
from lmdb_sql.reporting import log
from lmdb_sql.results import Removal
from lmdb_sql.templates import render


def remove(
    database: Database,
    model_name: str | None,
    corpus_name: str | None,
    source: StrPath | None,
    where: str | None,
    confirm: Callable[[Removal], bool] | None,
) -> Removal | None:
    picks_documents = source is not None or where is not None
    if (model_name is not None) == (corpus_name is not None or picks_documents):
        raise UsageError(
            "Say what to remove: either `model=`, or `corpus=`, alone or with `source=` or "
            "`where=`."
        )
    with database.writing() as session:
        if model_name is not None:
            model = find_any_model(session, model_name)
            going = Removal("model", model.name, 0, 0)
            steps: list[Callable[[], None]] = [partial(drop_model, session, model)]
        else:
            corpus = find_corpus(session, corpus_name)
            sources = Sources(session, corpus.corpus_id, database.path)
            documents, words = removal.select(session, corpus, sources, source, where)
            if where is not None and not documents:
                raise NotFoundError(f"No document of {corpus.name} matches. Nothing was removed.")
            kind = "documents" if picks_documents else "corpus"
            going = Removal(kind, corpus.name, documents, words)
            action = removal.delete_selected if picks_documents else removal.delete_corpus
            steps = [sources.save, partial(action, session, corpus)]
        if confirm and not confirm(going):
            return None
        with session.transaction():
            for step in steps:
                step()
            session.run(render("corpus/delete_tokenizers.sql"))
    if model_name is not None and model.external:
        log.info(
            "Its files are still in %s. Delete them if no other store uses them.", model.external
        )
    return going
