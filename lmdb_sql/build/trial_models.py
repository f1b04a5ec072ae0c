"""Trains a temporary model, to score text that it never saw. It is never stored."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from lmdb_sql.build.numbering import insert_estimated
from lmdb_sql.build.plan import integer_type, plan
from lmdb_sql.build.runner import running
from lmdb_sql.build.settings import Training
from lmdb_sql.build.text_size import measure
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, no_progress
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.connection import Database
from lmdb_sql.db.derived import install_lookup, tables_sql
from lmdb_sql.db.session import Session


@contextmanager
def trial_model(
    database: Database,
    session: Session,
    training: Training,
    tokenizer: Tokenizer,
    tables: dict[str, pa.Table],
    progress: Progress,
) -> Iterator[ModelRecord]:
    """Trains on `selected_tokens`. The model has only the macros that `factors` needs."""
    size = measure(session)
    if not size.tokens:
        raise UsageError("There is no text to train on.")
    with running(database, session) as runner:
        runner.run_all(tables, list(plan(training, size.tokens, size.is_weighted)), progress)
        storage, order, options = f"{runner.work}.model", training.order, training.recorded(tables)
        model = ModelRecord("", storage, None, tokenizer, order, training.smoothing, options)
        session.run(tables_sql(model, integer_type(size.tokens), "bigint"))
        session.run(f"insert into {storage}.discounts by name from model_discounts")
        words = "select word, word_id from model_words"
        session.run(f"insert into {storage}.vocabulary by name {words}")
        insert_estimated(session, runner, model, no_progress)
        install_lookup(session, model)
        yield model
