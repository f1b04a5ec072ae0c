"""Removes a model, a corpus or some of its documents, after showing the caller what would go."""

from collections.abc import Callable
from typing import NamedTuple

from lmdb_sql.build import remaking
from lmdb_sql.build.storing import drop_model
from lmdb_sql.core.errors import NotFoundError
from lmdb_sql.core.records import CorpusRecord, ModelRecord
from lmdb_sql.core.reporting import Progress, counted, log
from lmdb_sql.core.results import Removal
from lmdb_sql.core.templates import render
from lmdb_sql.corpus import removal
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.db.catalog import find_any_model, find_corpus
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session

Confirm = Callable[[Removal], bool]
_DELETE_TOKENIZERS = "corpus/delete_tokenizers.sql"


class Choice(NamedTuple):
    """Which documents are to go."""

    source: str | None
    sheet: str | None
    where: str | None


def remove_model(database: Database, name: str, confirm: Confirm) -> Removal | None:
    with database.writing() as session:
        model = find_any_model(session, name)
        if not confirm(going := Removal("model", model.name, 0, 0)):
            return None
        with session.transaction():
            drop_model(session, model)
            session.run(render(_DELETE_TOKENIZERS))
    if model.external:
        log.info(
            "Its files are still in %s. Delete them if no other store uses them.", model.external
        )
    return going


def remove_corpus(database: Database, name: str, confirm: Confirm) -> Removal | None:
    """Its models stay: that is how people ship one."""
    with database.writing() as session:
        corpus = find_corpus(session, name)
        size = removal.select_matching(session, corpus, "true", None)
        kept = _names(remaking.models_of(session, corpus))
        going = Removal("corpus", corpus.name, size.documents, size.words, kept_models=kept)
        if not confirm(going):
            return None
        with session.transaction():
            removal.delete_corpus(session, corpus)
            session.run(render(_DELETE_TOKENIZERS))
    _notice_kept(going)
    return going


def remove_documents(
    database: Database,
    corpus_name: str | None,
    choice: Choice,
    keep_models: bool,
    confirm: Confirm,
    progress: Progress,
) -> Removal | None:
    with database.writing() as session:
        corpus, sources = find_corpus(session, corpus_name), None
        if choice.source is not None:
            known = Sources(session, corpus.corpus_id)
            sources = removal.find_sources(known, choice.source, choice.sheet, database.path)
        whole = [source.source_id for source in sources or [] if source.places and not choice.where]
        forgotten = removal.count_removed(session, whole)
        with session.rehearsal():
            size = _select(session, corpus, sources, choice.where)
            session.run(
                "delete from _lmdb.documents where document_id in (from selected_documents)"
            )
            kept = session.arrow(
                "select document_id, source, source_row from _lmdb.origins where corpus_id = $id",
                id=corpus.corpus_id,
            )
            remakes = size.documents and not keep_models
            fates = remaking.fates_of(session, corpus) if remakes else remaking.Fates([], [])
        stale = remaking.models_of(session, corpus) if size.documents and keep_models else []
        models = map(_names, [fates.remade, fates.emptied, stale])
        going = Removal("documents", corpus.name, size.documents, size.words, *models)
        if not confirm(going):
            return None
        with (
            remaking.drafts_of(database, corpus, fates.remade, kept, progress) as drafts,
            session.transaction(),
        ):
            _select(session, corpus, sources, choice.where)
            removal.finish_change(session, corpus, bool(size.documents))
            remaking.publish_all(session, corpus, drafts)
            for model in fates.emptied:
                drop_model(session, model)
    if forgotten:
        rows = counted(forgotten, "row")
        log.warning("The source had %s removed, which another import of it may bring back.", rows)
    for name, documents in size.left_to.items():
        log.warning("The text stays where %s has it too: %s.", name, counted(documents, "document"))
    _notice_kept(going)
    return going


def _select(
    session: Session, corpus: CorpusRecord, sources: list[Source] | None, where: str | None
) -> removal.Size:
    removal.begin_change(session, corpus)
    if where is None:
        return removal.drop_sources(session, sources or [])
    size = removal.select_matching(session, corpus, where, sources)
    if not size.documents:
        raise NotFoundError(f"No document of {corpus.name} matches. Nothing was removed.")
    return size


def _names(models: list[ModelRecord]) -> tuple[str, ...]:
    return tuple(model.name for model in models)


def _notice_kept(removed: Removal) -> None:
    if removed.kept_models:
        log.warning(
            "These models still hold n-grams of that text, from which it may be read: %s.",
            ", ".join(removed.kept_models),
        )
