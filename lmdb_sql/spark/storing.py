"""Copies the model that Spark made into a store, or links the store to its files."""

from pathlib import Path

import pyarrow as pa

from lmdb_sql.build.storing import WORDS, begin_model, link_files, parts_in, register_model
from lmdb_sql.build.training import report
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.corpus import definitions
from lmdb_sql.db.connection import Database
from lmdb_sql.spark.runner import SparkRunner


def order_name(n: int) -> str:
    return f"stored_{n}"


def results_of(model: ModelRecord) -> list[str]:
    """Names the steps that make up the finished model."""
    return ["model_summary", "model_discounts", WORDS, *map(order_name, range(1, model.order + 1))]


def store_model(
    database: Database, model: ModelRecord, definition: str | None, runner: SparkRunner
) -> None:
    """`definition` is that of a sub-word tokenizer."""
    orders = [order_name(n) for n in range(1, model.order + 1)]
    copied = {"model_discounts": "discounts"}
    if not model.external:
        copied |= {WORDS: "vocabulary"} | dict.fromkeys(orders, "ngrams")
    with database.writing() as session, database.scratch_folder() as scratch:
        with session.transaction():
            if definition:
                definitions.save(session, model.tokenizer, definition)
            begin_model(session, model, "bigint", "bigint")
            for step, table in copied.items():
                for rows in runner.rows_of(step, scratch):
                    with session.holding("_lm_rows", rows):
                        session.run(f"insert into {model.schema}.{table} by name from _lm_rows")
            if model.external:
                files = [file for step in orders for file in parts_in(Path(model.external, step))]
                link_files(session, model, files)
            register_model(session, model)
        [summary] = pa.concat_tables(runner.rows_of("model_summary", scratch)).to_pylist()
        report(session, model, summary)
