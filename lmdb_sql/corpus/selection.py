"""The part of a corpus that a command works on: all of it, or what `where` picks."""

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.fields import field_named, pointer_to
from lmdb_sql.core.records import CorpusRecord, ModelRecord
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.named_fields import evaluate, fields_of
from lmdb_sql.db.session import Session

_ALL_ORIGINS = "_lmdb.origins"


def copy_documents(session: Session, corpus: CorpusRecord, origins: str = _ALL_ORIGINS) -> None:
    """Fills `_lm_documents`, so that a user's expression never meets another corpus's metadata."""
    copy = f"select * exclude (corpus_id) from {origins} where corpus_id = $id"
    session.run(f"create or replace temp table _lm_documents as {copy}", id=corpus.corpus_id)


def select_documents(
    session: Session,
    corpus: CorpusRecord,
    where: str,
    origins: str = _ALL_ORIGINS,
    is_recorded: bool = False,
) -> None:
    """Fills the temporary table `selected_documents`. `where` is SQL that the user wrote."""
    copy_documents(session, corpus, origins)
    select = "select document_id from {documents} where {expression}"
    statement = f"create or replace temporary table selected_documents as {select}"
    evaluate(session, "where", where, statement, is_recorded)


def select_text(
    session: Session,
    corpus: CorpusRecord,
    where: str | None,
    origins: str = _ALL_ORIGINS,
    is_recorded: bool = False,
) -> None:
    """`origins` names the documents to choose among, as they are or as they are about to be.

    `is_recorded` says that `where` comes from the options of a model.
    """
    session.run("set variable corpus_id = $corpus_id", corpus_id=corpus.corpus_id)
    session.run(render("corpus/select_text.sql"))
    if where is not None or origins != _ALL_ORIGINS:
        select_documents(session, corpus, "true" if where is None else where, origins, is_recorded)
        session.run(render("corpus/narrow_text.sql", origins=origins))


def label_documents(session: Session, corpus: str, by: str) -> bool:
    """Fills the temporary table `labelled`, and says whether the documents have such a field."""
    fields = fields_of(session, "selected_origins")
    field = field_named(by, fields)
    if field is None and by != "source":
        listed = "".join(f"{field[:60]!r}, " for field in fields[:50])
        raise UsageError(
            f"The documents of {corpus} have no field {by!r}. `by=` can be: {listed}source."
        )
    session.run(render("corpus/labelled.sql"), pointer=field and pointer_to(field))
    return field is not None


def select_member(session: Session, model: ModelRecord) -> None:
    """Narrows the selected text to that of one member of a group."""
    label_documents(session, str(model.corpus), model.options["by"])
    session.run(render("corpus/select_label.sql"), label=model.label)
    session.run(render("corpus/narrow_text.sql", origins=_ALL_ORIGINS))
