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
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f
from pyspark.sql.types import DoubleType, LongType, StringType, StructField, StructType

from lmdb_sql.catalog.records import ModelRecord, find_model
from lmdb_sql.corpus import pieces
from lmdb_sql.corpus.batches import BATCH_TOKENS
from lmdb_sql.database.session import Session
from lmdb_sql.derivation.drafts import require_single
from lmdb_sql.errors import UsageError
from lmdb_sql.model import Model
from lmdb_sql.parallel import in_batches
from lmdb_sql.spark.storing import ROWS_AT_ONCE, store_parts
from lmdb_sql.store import connect
from lmdb_sql.templates import quote

_COLUMNS = {
    "log10_prob": DoubleType(),
    "tokens": LongType(),
    "oov": LongType(),
    "perplexity": DoubleType(),
}
# Which application has been sent which model.
_SENT: set[tuple[str, str]] = set()


def score(
    dataframe: DataFrame,
    model: Model,
    text_column: str | Column = "text",
    *,
    bos: bool = True,
    eos: bool = True,
    column_prefix: str = "",
    memory_limit: str = "1GB",
) -> DataFrame:
    """Adds log10_prob, tokens, oov and perplexity. `memory_limit` is DuckDB's, for each task."""
    text = _text(dataframe, text_column)
    connect(memory_limit=memory_limit).close()  # Refuses a bad one here, and not in every task.
    added = [column_prefix + name for name in _COLUMNS]
    if taken := {name.lower() for name in dataframe.columns} & set(map(str.lower, added)):
        raise UsageError(
            f"The DataFrame already has a column {min(taken)}. Name the score columns apart with "
            "`column_prefix=`, such as lm_."
        )
    context = dataframe.sparkSession.sparkContext
    with model._source.database.working() as session:
        record = find_model(session, model.name)
        require_single(record, "sent to Spark")
        file = f"lmdb-sql{record.storage}.duckdb"
        if (context.applicationId, file) not in _SENT:
            context.addFile(str(_copy_alone(session, record, file)))
            _SENT.add((context.applicationId, file))
    # By place, because mapInArrow trips over names that have a dot or come twice.
    places = [f"column_{place}" for place in range(len(dataframe.columns))]
    given = dataframe.select("*", f.make_valid_utf8(text)).toDF(*places, "text")
    scorer = partial(_scored, file, record.external, memory_limit, bos, eos)
    fields = [*given.schema.fields[:-1], *(StructField(*column) for column in _COLUMNS.items())]
    return given.mapInArrow(scorer, StructType(fields)).toDF(*dataframe.columns, *added)


def _text(dataframe: DataFrame, column: str | Column) -> Column:
    if isinstance(column, str):
        names = [name for name in dataframe.columns if name.lower() == column.lower()]
        if len(names) != 1:
            raise UsageError(f"`text_column=` must name one of: {', '.join(dataframe.columns)}.")
        column = dataframe[quote(names[0], "`")]
    if not isinstance(dataframe.select(column).schema[0].dataType, StringType):
        raise UsageError("The `text_column=` is not a string. Cast it, or name another.")
    return column


def _copy_alone(session: Session, model: ModelRecord, name: str) -> Path:
    """A store with nothing but the model. Spark serves it for as long as this process lives."""
    folder = tempfile.mkdtemp(prefix="lmdb-sql-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    storage, digest = model.schema, model.tokenizer.digest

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
        alone._database.writing() as target,
    ):
        definition = pieces.saved(session, digest) if digest else None
        store_parts(target, replace(model, corpus=None, corpus_revisions=()), parts(), definition)
    return Path(folder, name)


def _scored(
    file: str,
    external: str | None,
    memory_limit: str,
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
        # Each statement scans the model, so Spark's small batches go in together.
        gathered = in_batches(batches, lambda batch: batch.nbytes, 4 * BATCH_TOKENS)
        for table in map(pa.Table.from_batches, filter(None, gathered)):
            scores = model.score_many(table["text"].to_pylist(), bos=bos, eos=eos)
            table = table.drop_columns("text")
            for name in _COLUMNS:
                table = table.append_column(name, scores[name])
            yield from table.to_batches()
