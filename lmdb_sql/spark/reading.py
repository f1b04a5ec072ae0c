"""Reads files as sentences. Each executor runs the tokenizer's own SQL in DuckDB."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, groupby, islice
from urllib.parse import unquote

import duckdb
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.types import ArrayType, BinaryType, MapType, StructType

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import LINE_MODES, check_choice
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.templates import quote, render
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.files import fasttext, plain_text
from lmdb_sql.files.arrow_tables import python_rows
from lmdb_sql.files.gutenberg import has_header
from lmdb_sql.files.json_records import parse_json_lines
from lmdb_sql.files.lookalikes import SAMPLE_LINES, refuse_lookalikes
from lmdb_sql.files.reading import format_of
from lmdb_sql.files.row_weights import weighed
from lmdb_sql.files.tables import passages
from lmdb_sql.files.text_fields import choose_text_column, names_text
from lmdb_sql.files.text_rows import rows_of
from lmdb_sql.files.wrapping import has_wrapped_lines, unwrapped_cells
from lmdb_sql.spark.cluster import BAD_INPUT
from lmdb_sql.spark.files import File, unpatterned
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.passages import Passages, ReadOptions, Row
from lmdb_sql.text.pieces import PieceCodec

Batches = Iterable[pa.RecordBatch]
_TEXTS = "text string, weight long"
# These say where a text is from: its file, and the byte at which its block starts.
_ORIGIN = ("_metadata.file_path", "_metadata.file_block_start")
_FORMATS = ("text", "jsonl", "parquet")
# Spark knows compression by its usual extension alone.
_UNREADABLE = (".xz", ".gzip", ".bgz", ".bzip2", ".zstd", ".zip", ".pdf", ".duckdb")
_BOOK = (
    "Project Gutenberg's header and licence are left out of %s (`input_format='text'` keeps them)."
)
_LABELS = "fastText's labels are left out of %s (`input_format='text'` keeps them)."
_WRAPPED = "Hard-wrapped lines are joined in %s (`lines='unwrapped'` keeps them apart)."


@dataclass(frozen=True)
class TableOptions(ReadOptions):
    """Spark weighs the rows as it reads them, so its options also name that column."""

    weight_column: str | None = None


@dataclass(frozen=True)
class Splitter:
    """All that an executor needs to split text."""

    macros: str
    select: str
    definition: str | None

    @classmethod
    def of(cls, tokenizer: Tokenizer, definition: str | None) -> "Splitter":
        names = {"tokenizer": tokenizer.schema, "keep_case": tokenizer.keep_case}
        macros = [f"create schema _lmdb; create schema {tokenizer.schema};"]
        macros += [render("text/shared.sql"), render(tokenizer.file, **names)]
        split = render("corpus/split_passages.sql", counts_blank_lines=False, **names)
        select = f"select ['<s>'] || words || ['</s>'] as words, document_id from ({split})"
        return cls("".join(macros), select, definition)

    def __call__(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        codec = PieceCodec(self.definition) if self.definition else Codec()
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.execute(self.macros)
            for batch in batches:
                texts = strings(codec.texts(batch["text"].to_pylist()))
                passages = pa.table({"document_id": pa.arange(0, len(texts)), "text": texts})
                connection.register("_lm_passages", passages)
                found = connection.sql(self.select).to_arrow_table()
                words = found["words"].cast(pa.list_(pa.string()))
                weights = batch["weight"].take(found["document_id"].combine_chunks())
                yield from pa.table({"words": words, "weight": weights}).to_batches()


def by_format(files: list[File], options: TableOptions) -> dict[str, list[str]]:
    check_choice("lines", options.lines, LINE_MODES)
    found: dict[str, list[str]] = {}
    for file in files:
        form, name = format_of(file.uri, options), file.uri.rpartition("/")[2]
        form = "jsonl" if form == "json" else form  # As Spark itself names JSON Lines.
        if form not in _FORMATS or name.lower().endswith(_UNREADABLE):
            raise UsageError(
                f"Spark cannot read {file.uri}. It takes Parquet, and text or JSON Lines that is "
                "plain, .gz, .bz2 or .zst. `input_format='text'` reads markup as it is."
            )
        if name.startswith((".", "_")):
            raise UsageError(f"Spark skips names that begin with . or _, so rename {file.uri}.")
        if file.size:
            found.setdefault(form, []).append(unpatterned(file.uri))
    if options.text_column and list(found) == ["text"]:
        raise UsageError("`text_column=` is for tables. Say what these are with `input_format=`.")
    if options.weight_column is not None and "text" in found:
        raise UsageError(f"`weight_column=` is for tables, but {found['text'][0]} has no columns.")
    if not found:
        raise InputError("There is no text in the input.")
    return found


def sentences(
    spark: SparkSession, files: list[File], options: TableOptions, splitter: Splitter
) -> DataFrame:
    """Gives a row for each sentence: a sentence_id, a weight and its words between the markers."""
    readers = {"text": _lines, "jsonl": _records, "parquet": _cells}
    frames = [
        readers[form](spark, uris, options) for form, uris in by_format(files, options).items()
    ]
    texts = reduce(DataFrame.union, frames)
    tasks = spark.sparkContext.defaultParallelism
    # One task reads a compressed file, or a row group, however large. All can split its text.
    if len(files) < tasks:
        texts = texts.repartition(2 * tasks)
    split = texts.mapInArrow(splitter.__call__, "words array<string>, weight long")
    return split.withColumn("sentence_id", f.monotonically_increasing_id())


def _checked(column: str = "value") -> Column:
    """Gives a column as `text`. Spark itself would pass bytes that are not UTF-8."""
    text, file = f.col(column).cast("string"), f.col("_metadata.file_path")
    complaint = f.concat(f.lit(BAD_INPUT), file, f.lit(" is not UTF-8 text. Convert it first."))
    is_text = f.is_valid_utf8(text) & ~text.contains("\0")
    return f.when(text.isNull() | is_text, text).otherwise(f.raise_error(complaint)).alias("text")


def _records(spark: SparkSession, uris: list[str], options: TableOptions) -> DataFrame:
    """Spark's own reader would take an object for text, and could not say where a fault is."""

    def parse(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (file, start), rows in groupby(rows_of(map(pa.table, batches)), lambda row: row[1:]):
            name = f"{file} (counted from byte {start:,})" if start else file
            runs = parse_json_lines((row[0] for row in rows), name, options)
            yield from _texts(unwrapped_cells(runs, options.lines, name), name, options)

    return spark.read.text(uris).select(_checked(), *_ORIGIN).mapInArrow(parse, _TEXTS)


def _cells(spark: SparkSession, uris: list[str], options: TableOptions) -> DataFrame:
    frame = spark.read.option("mergeSchema", True).parquet(*uris)
    nested = {one.name for one in frame.schema if isinstance(one.dataType, ArrayType | StructType)}
    named = [column for column in frame.columns if names_text(column, options.text_column)]
    weight = options.weight_column and options.weight_column.lower()
    weights = [quote(column, "`") for column in frame.columns if column.lower() == weight]
    if nested.intersection(named or frame.columns):
        columns = (quote(column, "`") for column in named or nested)
        return _parsed_cells(frame.select(*columns, *weights), uris[0], options)
    name = choose_text_column(frame.columns, uris[0], options.text_column)
    if isinstance(frame.schema[name].dataType, MapType | BinaryType):
        raise InputError(f"The column {name} is not text. Choose another with `text_column=`.")
    cells = frame.select(_checked(quote(name, "`")), *weights)
    if options.lines == "unwrapped" and options.weight_column is None:
        return _unweighted(cells)
    return _parsed_cells(cells, uris[0], replace(options, text_column="text"))


def _unweighted(frame: DataFrame) -> DataFrame:
    return frame.select("text", f.lit(1).cast("long").alias("weight"))


def _parsed_cells(frame: DataFrame, name: str, options: TableOptions) -> DataFrame:
    """Uses the readers of `import`, which a path, a chat, wrapped lines and weights need."""
    name = f"one task's share of {name}"

    def parse(batches: Batches) -> Iterator[pa.RecordBatch]:
        cells = chain.from_iterable(map(python_rows, batches))
        rows = (Row(*numbered) for numbered in enumerate(cells, 1))
        return _texts(
            unwrapped_cells(passages(rows, name, options), options.lines, name), name, options
        )

    return frame.mapInArrow(parse, _TEXTS)


def _texts(runs: Iterable[Passages], name: str, options: TableOptions) -> Iterator[pa.RecordBatch]:
    for run in runs:
        if options.weight_column is not None:
            run = weighed(run, options.weight_column, name)
        weights = pa.array(run.weights or [1] * len(run.texts), pa.int64())
        texts = strings(run.counted_texts).cast(pa.string())
        yield pa.record_batch({"text": texts, "weight": weights})


def _lines(spark: SparkSession, uris: list[str], options: TableOptions) -> DataFrame:
    """Files that are more than their lines are read whole, as `import` reads them."""

    def parse(batches: Batches) -> Iterator[pa.RecordBatch]:
        for text, file, _ in rows_of(map(pa.table, batches)):
            lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
            yield from _texts(plain_text.parse([lines], file, options), file, options)

    whole = uris if options.lines == "wrapped" else _more_than_lines(spark, uris, options)
    frames = []
    if plain := sorted(set(uris) - set(whole)):
        frames.append(_unweighted(spark.read.text(plain).select(_checked())))
    if whole:
        texts = spark.read.text(whole, wholetext=True).select(_checked(), *_ORIGIN)
        frames.append(texts.mapInArrow(parse, _TEXTS))
    return reduce(DataFrame.union, frames)


def _more_than_lines(spark: SparkSession, uris: list[str], options: TableOptions) -> list[str]:
    def survey(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (file, start), rows in groupby(rows_of(map(pa.table, batches)), lambda row: row[1:]):
            lines = (row[0] for row in rows)
            head = list(islice(lines, SAMPLE_LINES))
            found: list[str] = []
            if not start and options.input_format is None:
                if fasttext.has_labels(head):
                    found.append(_LABELS)
                else:
                    refuse_lookalikes(head, file)
                found += [_BOOK] * has_header(head)
            if options.lines == "auto" and has_wrapped_lines(chain(head, lines)):
                found.append(_WRAPPED)
            if found:
                yield pa.record_batch({"file": [file] * len(found), "finding": found})

    if options.lines == "unwrapped" and options.input_format:
        return []
    text = spark.read.text(uris)
    text = text if options.lines == "auto" else text.where("_metadata.file_block_start = 0")
    surveyed = text.select(_checked(), *_ORIGIN).mapInArrow(survey, "file string, finding string")
    found = set(surveyed.collect())
    for finding, files in Counter(row.finding for row in found).items():
        log.info(finding, counted(files, "file"))
    whole = {row.file for row in found}
    return [unpatterned(unquote(file)) for file in sorted(whole)]
