"""The part of a corpus that a command works on: all of it, or what `where` picks."""

from lmdb_sql.core.errors import QueryError, UsageError
from lmdb_sql.core.options import check_text
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.templates import render
from lmdb_sql.db.session import Session

_ALL_ORIGINS = "_lmdb.origins"


def select_documents(
    session: Session, corpus: CorpusRecord, where: str, origins: str = _ALL_ORIGINS
) -> None:
    """Fills the temporary table `selected_documents`. `where` is SQL that the user wrote."""
    # A table of its own, so that the condition never meets another corpus's metadata.
    copy = f"select * exclude (corpus_id) from {origins} where corpus_id = $id"
    session.run(f"create or replace temp table _lm_documents as {copy}", id=corpus.corpus_id)
    select = f"select document_id from _lm_documents as documents where {condition(where)}"
    try:
        session.run(f"create or replace temporary table selected_documents as {select}")
    except QueryError as error:
        cause = str(error).partition("\n\nLINE")[0]
        if "not found" in cause:
            cause += "\nThe other columns of a table are metadata: metadata->>'year' = '1961'."
        raise QueryError(
            f"The `where=` condition failed on the view `documents`. {cause}"
        ) from None


def condition(where: str) -> str:
    """`where` as DuckDB parses it: one expression, so no second statement can ride along."""
    import duckdb

    try:
        return str(duckdb.SQLExpression(check_text("where", where)))
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"`where=` must be one SQL condition on `documents`. {cause}") from None


def select_text(
    session: Session, corpus: CorpusRecord, where: str | None, origins: str = _ALL_ORIGINS
) -> None:
    """`origins` names the documents to choose among, as they are or as they are about to be."""
    session.run("set variable corpus_id = $corpus_id", corpus_id=corpus.corpus_id)
    session.run(render("corpus/select_text.sql"))
    if where is not None or origins != _ALL_ORIGINS:
        select_documents(session, corpus, "true" if where is None else where, origins)
        session.run(render("corpus/narrow_text.sql", origins=origins))
