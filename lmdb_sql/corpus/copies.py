"""How much of a sentence stands, word for word, in the text behind a model."""

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.db.catalog import all_corpora
from lmdb_sql.db.connection import Database


def longest_copies(database: Database, model: ModelRecord, sentences: list[list[str]]) -> list[int]:
    """For each, the most tokens in a row that one of the model's corpora has too."""
    select = render("corpus/longest_copies.sql", seed=model.tokenizer.rare_length)
    with database.working() as session:
        found = []
        for corpus in all_corpora(session):
            if model.is_made_from(corpus) and corpus.tokenizer.splits_like(model.tokenizer):
                select_text(session, corpus, None)
                found.append([length for (length,) in session.rows(select, sentences=sentences)])
    if not found:
        raise UsageError(
            f"`original=True` needs the text of the model {model.name}, which the store lacks."
        )
    return list(map(max, zip(*found, strict=True)))
