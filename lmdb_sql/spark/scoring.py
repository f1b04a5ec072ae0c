"""Scores a DataFrame. Each executor gets the model as a store of its own, and asks it as we do."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, LongType, StringType, StructField, StructType

from lmdb_sql.answers.scoring import BATCH_TOKENS
from lmdb_sql.catalog import ModelRecord, find_model
from lmdb_sql.corpus import pieces
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.tables import choose_text_column
from lmdb_sql.model import Model
from lmdb_sql.spark.storing import ROWS_AT_ONCE, store_parts
from lmdb_sql.store import connect
from lmdb_sql.templates import quote

_COLUMNS = {
    "log10_prob": DoubleType(),
    "tokens": LongType(),
    "oov": LongType(),
    "perplexity": DoubleType(),
}
# The file of each model that has been sent, by the application that has it.
_SENT: set[tuple[str, str]] = set()


def score(
    dataframe: DataFrame,
    model: Model,
    text_column: str | None = None,
    *,
    bos: bool = True,
    eos: bool = True,
    column_prefix: str = "",
    memory_limit: str = "1GB",
) -> DataFrame:
    """Adds log10_prob, tokens, oov and perplexity. `memory_limit` is DuckDB's, for each task."""
    column = choose_text_column(dataframe.columns, "The DataFrame", text_column)
    if not isinstance(dataframe.schema[column].dataType, StringType):
        raise UsageError(f"The column {column} is not a string. Cast it, or name another.")
    added = [StructField(column_prefix + name, kind) for name, kind in _COLUMNS.items()]
    if taken := {name.lower() for name in dataframe.columns} & {f.name.lower() for f in added}:
        raise UsageError(
            f"The DataFrame already has a column {min(taken)}. Name the score columns apart with "
            "column_prefix, such as lm_."
        )
    context = dataframe.sparkSession.sparkContext
    with model.database.working() as session:
        record = find_model(session, model.name)
        file = f"lmdb-sql{record.storage}.duckdb"
        if (context.applicationId, file) not in _SENT:
            context.addFile(str(_copy_alone(session, record, file)))
            _SENT.add((context.applicationId, file))
    scorer = partial(_scored, file, record.external, memory_limit, column, column_prefix, bos, eos)
    return dataframe.mapInArrow(scorer, StructType([*dataframe.schema.fields, *added]))


def _copy_alone(session: Session, model: ModelRecord, name: str) -> Path:
    """A store with nothing but the model. Spark serves it for as long as this process lives."""
    folder = tempfile.mkdtemp(prefix="lmdb-sql-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    storage, digest = quote(model.storage), model.tokenizer.digest

    def parts() -> Iterator[tuple[str, pa.Table]]:
        for table in ("discounts", "vocabulary", "ngrams"):
            # For an external model, this also shows that all of its files are there.
            size = session.value(f"select count(*) from {storage}.{table}")
            select = f"from {storage}.{table} where rowid between $first and $last"
            is_copied = table == "discounts" or not model.external
            for first in range(0, size if is_copied else 0, ROWS_AT_ONCE):
                yield (
                    table,
                    session.arrow(select, {"first": first, "last": first + ROWS_AT_ONCE - 1}),
                )

    with (
        connect(Path(folder, name), allow_path=model.external or ()) as alone,
        alone.database.writing() as target,
    ):
        definition = pieces.saved(session, digest) if digest else None
        store_parts(target, replace(model, corpus=None, corpus_revisions=()), parts(), definition)
    return Path(folder, name)


def _scored(
    file: str,
    external: str | None,
    memory_limit: str,
    column: str,
    prefix: str,
    bos: bool,
    eos: bool,
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    with connect(
        SparkFiles.get(file),
        read_only=True,
        threads=1,
        memory_limit=memory_limit,
        allow_path=external or (),
    ) as store:
        model = store.model()
        for table in _gathered(batches):
            scores = model.score_many(table[column].to_pylist(), bos=bos, eos=eos)
            for name in _COLUMNS:
                table = table.append_column(prefix + name, scores[name])
            yield from table.to_batches()


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Each statement scans the model, so Spark's small batches go in together."""
    pending: list[pa.RecordBatch] = []
    for batch in batches:
        pending.append(batch)
        if sum(waiting.nbytes for waiting in pending) > 4 * BATCH_TOKENS:
            yield pa.Table.from_batches(pending)
            pending = []
    if pending:
        yield pa.Table.from_batches(pending)
