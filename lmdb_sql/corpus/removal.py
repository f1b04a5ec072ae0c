"""Takes text out of a corpus. Models keep their own tables, and only become stale."""

import os
from pathlib import Path

from lmdb_sql.catalog.derived import install_counts
from lmdb_sql.catalog.records import CorpusRecord
from lmdb_sql.corpus.selection import select_documents
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.database.session import Session
from lmdb_sql.errors import NotFoundError
from lmdb_sql.inputs.streams import storable
from lmdb_sql.options import StrPath
from lmdb_sql.reporting import log
from lmdb_sql.templates import render

_OF_SOURCES = "select document_id from _lmdb.documents where source_id in (select unnest($ids))"


def select(
    session: Session,
    corpus: CorpusRecord,
    sources: Sources,
    source: StrPath | None,
    where: str | None,
) -> tuple[int, int]:
    """Fills `selected_documents`, and returns their number and that of their words."""
    select_documents(session, corpus, "true" if where is None else where)
    if source is not None:
        found = _find_sources(sources, os.fspath(source))
        if where is None:
            holders = sources.drop(found)
            for heir in dict.fromkeys(filter(None, (sources.holder_of(s.digest) for s in found))):
                log.warning("The text that %s also has stays, as that file's.", heir.name)
        else:
            holders = [sources.holder_of(one.digest) or one for one in found]
        session.run(
            f"delete from selected_documents where document_id not in ({_OF_SOURCES})",
            ids=[holder.source_id for holder in holders],
        )
    return _selected_size(session)


def _selected_size(session: Session) -> tuple[int, int]:
    selected = "_lmdb.documents semi join selected_documents using (document_id)"
    [(documents, words)] = session.rows(f"select count(*), coalesce(sum(words), 0) from {selected}")
    return documents, words


def _find_sources(sources: Sources, name: str) -> list[Source]:
    path = Path(name).resolve()
    if name and (found := sources.at(path) or sources.below(path)):
        return found
    found = sources.having("name", storable(name))
    paths = sorted({source.path or source.name for source in found})
    if len(paths) == 1:
        return found
    hint = f"Give one of: {', '.join(paths)}." if paths else "The view `documents` lists them."
    raise NotFoundError(f"The corpus has no source at {path}. {hint}")


def select_sources(session: Session, sources: list[Source]) -> tuple[int, int]:
    session.run(
        f"create or replace temporary table selected_documents as {_OF_SOURCES}",
        ids=[source.source_id for source in sources],
    )
    return _selected_size(session)


def delete_selected(session: Session, corpus: CorpusRecord) -> None:
    if not session.rows("from selected_documents limit 1"):
        return
    session.run("set variable corpus_id = $corpus_id", corpus_id=corpus.corpus_id)
    session.run(render("corpus/delete_documents.sql"))
    mark_changed(session, corpus)


def delete_corpus(session: Session, corpus: CorpusRecord) -> None:
    for table in ("tokens", "words", "forms", "documents", "sources", "corpora"):
        session.run(f"delete from _lmdb.{table} where corpus_id = $id", id=corpus.corpus_id)
    install_counts(session)


def mark_changed(session: Session, corpus: CorpusRecord) -> None:
    session.run(
        "update _lmdb.corpora set revision = uuid() where corpus_id = $id", id=corpus.corpus_id
    )
    install_counts(session)
