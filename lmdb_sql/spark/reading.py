"""From files to sentences, on the executors, through the tokenizer's own SQL in DuckDB."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby, islice
from urllib.parse import unquote

import duckdb
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.types import ArrayType, BinaryType, MapType, StructType

from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.corpus.pieces import PieceCodec
from lmdb_sql.corpus.tokenizers import Tokenizer
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.files import suffix_of
from lmdb_sql.inputs.json_records import parse_json_lines
from lmdb_sql.inputs.passage import ReadOptions
from lmdb_sql.inputs.tables import choose_text_column
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.inputs.wrapping import SAMPLE_LINES, looks_wrapped, paragraphs
from lmdb_sql.options import INPUT_FORMATS, LINE_MODES, check_choice
from lmdb_sql.outputs.text_rows import rows_of
from lmdb_sql.reporting import counted, log
from lmdb_sql.spark.cluster import BAD_INPUT
from lmdb_sql.spark.files import File, unpatterned
from lmdb_sql.templates import quote, render

Batches = Iterable[pa.RecordBatch]
_FORMATS = ("text", "jsonl", "parquet")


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
        macros += [render("tokenizers/shared.sql"), render(tokenizer.file, **names)]
        split = render("corpus/split_passages.sql", counts_blank_lines=False, **names)
        select = f"select ['<s>'] || words || ['</s>'] as words from ({split})"
        return cls("".join(macros), select, definition)

    def __call__(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        codec = PieceCodec(self.definition) if self.definition else Codec()
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.execute(self.macros)
            for batch in batches:
                texts = strings(codec.texts(batch["text"].to_pylist()))
                passages = pa.table({"document_id": pa.nulls(len(texts)), "text": texts})
                connection.register("_lm_passages", passages)
                found = connection.sql(self.select).to_arrow_table()
                yield from found.cast(pa.schema([("words", pa.list_(pa.string()))])).to_batches()


def by_format(files: list[File], options: ReadOptions) -> dict[str, list[str]]:
    check_choice("--lines", options.lines, LINE_MODES)
    found: dict[str, list[str]] = {}
    for file in files:
        suffix, name = suffix_of(file.uri), file.uri.rpartition("/")[2]
        form = options.input_format or (suffix if suffix in INPUT_FORMATS else "text")
        form = "jsonl" if form == "json" else form  # As Spark itself names JSON Lines.
        if form not in _FORMATS or name.lower().endswith((".xz", ".zip", ".pdf", ".duckdb")):
            raise UsageError(
                f"Spark cannot read {file.uri}. It takes Parquet, and text or JSON Lines that is "
                "plain, gz, bz2 or zst."
            )
        if name.startswith((".", "_")):
            raise UsageError(f"Spark skips names that begin with . or _, so rename {file.uri}.")
        if file.size:
            found.setdefault(form, []).append(unpatterned(file.uri))
    if options.text_column and list(found) == ["text"]:
        raise UsageError("--text-column is for tables. Say what these are with --input-format.")
    if not found:
        raise InputError("There is no text in the input.")
    return found


def sentences(
    spark: SparkSession, files: list[File], options: ReadOptions, splitter: Splitter
) -> DataFrame:
    """A row for each, with a sentence_id and its words between the markers."""
    readers = {"text": _lines, "jsonl": _records, "parquet": _cells}
    frames = [
        readers[form](spark, uris, options) for form, uris in by_format(files, options).items()
    ]
    texts = reduce(DataFrame.union, frames)
    tasks = spark.sparkContext.defaultParallelism
    # One task reads a compressed file, or a row group, however large. All can split its text.
    if len(files) < tasks:
        texts = texts.repartition(2 * tasks)
    split = texts.mapInArrow(splitter.__call__, "words array<string>")
    return split.withColumn("sentence_id", f.monotonically_increasing_id())


def _checked(frame: DataFrame, column: str) -> DataFrame:
    """`text`, `file` and `file_block_start`. Spark itself passes bytes that are not UTF-8."""
    text, file = frame[column].cast("string"), f.col("_metadata.file_path")
    complaint = f.concat(f.lit(BAD_INPUT), file, f.lit(" is not UTF-8 text. Convert it first."))
    is_text = f.is_valid_utf8(text) & ~text.contains("\0")
    checked = f.when(text.isNull() | is_text, text).otherwise(f.raise_error(complaint))
    return frame.select(checked.alias("text"), file.alias("file"), "_metadata.file_block_start")


def _records(spark: SparkSession, uris: list[str], options: ReadOptions) -> DataFrame:
    """Spark's own reader would take an object for text, and could not say where a fault is."""

    def parse(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (file, start), rows in groupby(rows_of(map(pa.table, batches)), lambda row: row[1:]):
            name = f"{file} (counted from byte {start:,})" if start else file
            try:
                for run in parse_json_lines((row[0] for row in rows), name, options):
                    yield pa.record_batch({"text": strings(run.texts).cast(pa.string())})
            except InputError as error:
                cause = re.sub("; for one list of records.*", ".", str(error))
                raise InputError(BAD_INPUT + cause) from None

    return _checked(spark.read.text(uris), "value").mapInArrow(parse, "text string")


def _cells(spark: SparkSession, uris: list[str], options: ReadOptions) -> DataFrame:
    frame = spark.read.option("mergeSchema", True).parquet(*uris)
    name = choose_text_column(frame.columns, uris[0], options.text_column)
    if isinstance(frame.schema[name].dataType, ArrayType | MapType | StructType | BinaryType):
        raise InputError(f"The column {name} is not text. Choose another with --text-column.")
    return _checked(frame, quote(name, "`")).select("text")


def _lines(spark: SparkSession, uris: list[str], options: ReadOptions) -> DataFrame:
    wrapped = uris if options.lines == "wrapped" else []
    if options.lines == "auto":
        heads = _checked(spark.read.text(uris).where("_metadata.file_block_start = 0"), "value")
        found = heads.mapInArrow(_wrapped_files, "file string").collect()
        wrapped = [unpatterned(unquote(row.file)) for row in found]
        if wrapped:
            log.info(
                "%s hard-wrapped, so lines are joined into paragraphs there (--lines unwrapped "
                "keeps them apart).",
                counted(len(wrapped), "file") + (" is" if len(wrapped) == 1 else " are"),
            )
    frames = []
    if plain := sorted(set(uris) - set(wrapped)):
        frames.append(_checked(spark.read.text(plain), "value").select("text"))
    if wrapped:
        whole = _checked(spark.read.text(wrapped, wholetext=True), "value")
        frames.append(whole.mapInArrow(_paragraphs, "text string"))
    return reduce(DataFrame.union, frames)


def _wrapped_files(batches: Batches) -> Iterator[pa.RecordBatch]:
    for file, rows in groupby(rows_of(map(pa.table, batches)), lambda row: row[1]):
        if looks_wrapped([row[0] for row in islice(rows, SAMPLE_LINES)]):
            yield pa.record_batch({"file": [file]})


def _paragraphs(batches: Batches) -> Iterator[pa.RecordBatch]:
    for text, file, _ in rows_of(map(pa.table, batches)):
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for run in paragraphs([lines], file):
            yield pa.record_batch({"text": pa.array(run, pa.string())})
