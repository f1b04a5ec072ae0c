"""Counts from the text itself, with no model."""

from typing import TYPE_CHECKING

from lmdb_sql.catalog import find_corpus
from lmdb_sql.corpus.codecs import codec_of
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.options import MAX_ORDER, check_integer, check_text
from lmdb_sql.templates import render

if TYPE_CHECKING:
    import pyarrow as pa


def count_phrase(session: Session, phrase: str, corpus_name: str | None, where: str | None) -> int:
    corpus = find_corpus(session, corpus_name)
    select_text(session, corpus, where)
    statement = render("corpus/count_phrase.sql", tokenizer=corpus.tokenizer.schema)
    [prepared] = codec_of(session, corpus.tokenizer).patterns([check_phrase(phrase)])
    return int(session.value(statement, phrase=prepared))


def check_phrase(phrase: str) -> str:
    if not check_text("The phrase", phrase).strip():
        raise UsageError("The phrase is empty. Give at least one word.")
    return phrase


def top_ngrams(
    session: Session,
    n: int,
    top: int | None,
    everything: bool,
    corpus_name: str | None,
    where: str | None,
) -> "pa.Table":
    statement = render("corpus/top_ngrams.sql", n=check_integer("n", n, 1, MAX_ORDER))
    limit = None if top is None else check_integer("top", top, 1)
    select_text(session, find_corpus(session, corpus_name), where)
    return session.arrow(statement, {"everything": bool(everything), "top": limit})
