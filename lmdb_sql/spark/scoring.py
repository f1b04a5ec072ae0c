"""Scores a DataFrame. The tasks of an executor all map one model file, and ask it as we do."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
from pyspark import SparkContext, SparkFiles
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f
from pyspark.sql.types import DoubleType, LongType, StringType, StructField, StructType

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.templates import quote
from lmdb_sql.db.settings import bytes_in
from lmdb_sql.store.model import AnyModel
from lmdb_sql.store.opening import load
from lmdb_sql.store.store import connect

_COLUMNS = {
    "log10_prob": DoubleType(),
    "tokens": LongType(),
    "oov": LongType(),
    "perplexity": DoubleType(),
}
# Scoring takes at most this much memory for each byte of the rows that are scored at once.
_BYTES_PER_BYTE = 200
# Which application has been sent which model.
_SENT: set[tuple[str, str]] = set()


def score(
    dataframe: DataFrame,
    model: AnyModel,
    text_column: str | Column = "text",
    *,
    bos: bool = True,
    eos: bool = True,
    column_prefix: str = "",
    memory_limit: str = "1GB",
) -> DataFrame:
    """Returns a data frame with `log10_prob`, `tokens`, `oov` and `perplexity` added.

    Args:
        dataframe: A Spark data frame.
        model: A model, in a store or loaded.
        text_column: The text, as the name of a column or as a `Column`.
        bos: Whether the text begins a sentence, so that its first word follows `<s>`.
        eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        column_prefix: Put before the names of the new columns, in case those are taken.
        memory_limit: It bounds the rows that a task scores at once.
    """
    text = _text(dataframe, text_column)
    with connect(memory_limit=memory_limit) as empty:
        limit = bytes_in(empty.sql("select current_setting('memory_limit')")[0][0].as_py())
    added = [column_prefix + name for name in _COLUMNS]
    if taken := {name.lower() for name in dataframe.columns} & set(map(str.lower, added)):
        raise UsageError(
            f"The DataFrame already has a column {min(taken)}. Name the score columns apart with "
            "`column_prefix=`, such as lm_."
        )
    label = model.backend.record.label  # A group without one is refused here, not in every task.
    file = _sent(dataframe.sparkSession.sparkContext, model)

    def scored(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        mapped = load(SparkFiles.get(file), label=label, threads=1)
        gathered = in_batches(batches, lambda batch: batch.nbytes, limit // _BYTES_PER_BYTE)
        for table in map(pa.Table.from_batches, filter(None, gathered)):
            scores = mapped.score_many(table["text"].to_pylist(), bos=bos, eos=eos)
            table = table.drop_columns("text")
            for name in _COLUMNS:
                table = table.append_column(name, scores[name])
            yield from table.to_batches()

    # Columns are named by place, because mapInArrow trips over names with a dot or that repeat.
    places = [f"column_{place}" for place in range(len(dataframe.columns))]
    given = dataframe.select("*", f.make_valid_utf8(text)).toDF(*places, "text")
    fields = [*given.schema.fields[:-1], *(StructField(*column) for column in _COLUMNS.items())]
    return given.mapInArrow(scored, StructType(fields)).toDF(*dataframe.columns, *added)


def _text(dataframe: DataFrame, column: str | Column) -> Column:
    if isinstance(column, str):
        names = [name for name in dataframe.columns if name.lower() == column.lower()]
        if len(names) != 1:
            raise UsageError(f"`text_column=` must name one of: {', '.join(dataframe.columns)}.")
        column = dataframe[quote(names[0], "`")]
    if not isinstance(dataframe.select(column).schema[0].dataType, StringType):
        raise UsageError("The `text_column=` is not a string. Cast it, or name another.")
    return column


def _sent(context: SparkContext, model: AnyModel) -> str:
    """Sends the model to the executors as a model file, once, and returns the file's name."""
    file = f"lmdb-sql{model.backend.record.storage}.lm"
    if (context.applicationId, file) not in _SENT:
        # Spark serves the file for as long as this process lives.
        folder = tempfile.mkdtemp(prefix="lmdb-sql-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        model.compile(Path(folder, file))
        context.addFile(str(Path(folder, file)))
        _SENT.add((context.applicationId, file))
    return file
