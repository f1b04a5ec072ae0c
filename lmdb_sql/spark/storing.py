"""Puts a model that arrives as tables into a store, or leaves it in its files."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from lmdb_sql.catalog import ModelRecord
from lmdb_sql.corpus import pieces
from lmdb_sql.database.session import Session
from lmdb_sql.estimation.storing import begin_model, register_model
from lmdb_sql.templates import quote, render

WORDS = "stored_words"
ROWS_AT_ONCE = 2**20


def order_name(n: int) -> str:
    return f"stored_{n}"


def store_parts(
    session: Session,
    model: ModelRecord,
    parts: Iterable[tuple[str, pa.Table]],
    definition: str | None,
) -> None:
    """`parts` are rows of the model's tables, by name. `definition` is a sub-word tokenizer's."""
    storage = quote(model.storage)
    with session.transaction():
        if definition:
            pieces.save(session, model.tokenizer, definition)
        begin_model(session, model, "bigint")
        for table, rows in parts:
            with session.holding("_lm_rows", rows):
                session.run(f"insert into {storage}.{table} by name from _lm_rows")
        if model.external:
            orders = [order_name(n) for n in range(1, model.order + 1)]
            word_files, ngram_files = (_files(model.external, steps) for steps in ([WORDS], orders))
            names = {"storage": storage, "word_files": word_files, "ngram_files": ngram_files}
            session.run(render("model/external.sql", **names))
        found = session.rows(f"select n, count(*) as size from {storage}.ngrams group by n")
        sizes = {row.n: row.size for row in found}
        register_model(session, model, [sizes.get(n, 0) for n in range(1, model.order + 1)])


def _files(folder: str, steps: list[str]) -> list[str]:
    return [str(file) for step in steps for file in sorted(Path(folder, step).glob("part-*"))]
