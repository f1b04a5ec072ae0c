"""Takes text out of a corpus. Models keep their own tables, and only become stale."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.core.errors import NotFoundError
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.reporting import counted
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.selection import select_documents
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.db.derived import install_counts
from lmdb_sql.db.session import Session
from lmdb_sql.files.places import places_of
from lmdb_sql.files.streams import storable

_OF_SOURCES = "_lmdb.source_rows where source_id in (select unnest(cast($ids as integer[])))"
_DELETE_UNUSED = "delete from _lmdb.{} where source_id not in (select source_id from _lmdb.{})"


class Size(NamedTuple):
    """Of `selected_documents`."""

    documents: int
    words: int
    sources: str
    left_to: dict[str, int]
    """How many more would have gone, had not these other sources had them."""

    def __str__(self) -> str:
        return f"{counted(self.documents, 'document')}, {counted(self.words, 'word')}"


def begin_change(session: Session, corpus: CorpusRecord) -> None:
    session.run("set variable corpus_id = $corpus_id", corpus_id=corpus.corpus_id)
    session.run("create temporary table _lm_dropped (source_id integer, document_id bigint)")


def find_sources(
    sources: Sources, name: str, sheet: str | None, store: Path | None
) -> list[Source]:
    """Those at a path or below it, or else those that were imported under that name."""
    path = Path(name).resolve()
    if not (found := sources.having(places_of(path, store)) if name else []):
        found = sources.having([f"name:{storable(name)}"])
        if len({tuple(one.places) for one in found if one.folders}) > 1:
            raise NotFoundError(f"Files in several folders were called {name}. Give one's path.")
    found = [one for one in found if sheet is None or one.sheet == sheet.casefold()]
    if not found:
        what = "source (the view `documents` lists them)" if sheet is None else f"sheet {sheet!r}"
        raise NotFoundError(f"The corpus has no {what} at {path}.")
    return found


def select_matching(
    session: Session, corpus: CorpusRecord, where: str, among: list[Source] | None
) -> Size:
    """Fills `selected_documents`. Their sources keep them as removed rows."""
    select_documents(session, corpus, where)
    if among is not None:
        held = f"select document_id from {_OF_SOURCES}"
        ids = [source.source_id for source in among]
        session.run(f"delete from selected_documents where document_id not in ({held})", ids=ids)
    return _size(session, {})


def drop_sources(session: Session, sources: Iterable[Source]) -> Size:
    """Fills `selected_documents` with those that no source has any more."""
    insert = f"insert into _lm_dropped select source_id, document_id from {_OF_SOURCES}"
    session.run(insert, ids=[source.source_id for source in sources])
    session.run(render("corpus/sources/settle_documents.sql"))
    return _size(session, dict(session.rows(render("corpus/sources/kept_by_others.sql"))))


def count_removed(session: Session, source_ids: list[int]) -> int:
    gone = f"(from {_OF_SOURCES}) anti join _lmdb.documents using (document_id)"
    return int(session.value(f"select count(distinct document_id) from {gone}", ids=source_ids))


def _size(session: Session, left_to: dict[str, int]) -> Size:
    sizes = "count(*), coalesce(sum(words), 0), string_agg(distinct source, ', ' order by source)"
    selected = "_lmdb.origins semi join selected_documents using (document_id)"
    return Size._make([*session.rows(f"select {sizes} from {selected}")[0], left_to])


def finish_change(session: Session, corpus: CorpusRecord, has_changed: bool) -> None:
    """Deletes `selected_documents`, and the sources that have no row left."""
    if session.rows("from selected_documents limit 1"):
        session.run(render("corpus/delete_documents.sql"))
    session.run(_DELETE_UNUSED.format("sources", "source_rows"))
    if has_changed:
        renew = "update _lmdb.corpora set revision = uuid() where corpus_id = $id"
        session.run(renew, id=corpus.corpus_id)
        install_counts(session)


def delete_corpus(session: Session, corpus: CorpusRecord) -> None:
    for table in ("tokens", "words", "forms", "documents", "sources", "corpora"):
        session.run(f"delete from _lmdb.{table} where corpus_id = $id", id=corpus.corpus_id)
    session.run(_DELETE_UNUSED.format("source_rows", "sources"))
    install_counts(session)
