"""Puts a model that arrives as tables into a store, or leaves it in its files."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from lmdb_sql.build.storing import begin_model, link_files, parts_in, register_model
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.corpus import definitions
from lmdb_sql.db.session import Session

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
    storage = model.schema
    with session.transaction():
        if definition:
            definitions.save(session, model.tokenizer, definition)
        begin_model(session, model, "bigint", "bigint")
        for table, rows in parts:
            with session.holding("_lm_rows", rows):
                session.run(f"insert into {storage}.{table} by name from _lm_rows")
        if model.external:
            folders = (Path(model.external, order_name(n)) for n in range(1, model.order + 1))
            link_files(session, model, [file for folder in folders for file in parts_in(folder)])
        register_model(session, model)
