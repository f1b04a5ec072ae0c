"""Runs the plan of estimation on Spark, and brings the model into a store."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession

from lmdb_sql.build.numbering import linked_sql
from lmdb_sql.build.plan import Step, plan
from lmdb_sql.build.settings import Training
from lmdb_sql.build.storing import WORDS, new_storage
from lmdb_sql.build.training import with_free_name
from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import JOB_PREFIX, Paths, StrPath
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, log, no_progress
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import tokenizer_named
from lmdb_sql.corpus import definitions
from lmdb_sql.db.failures import READ_ONLY
from lmdb_sql.files.reading import names_in
from lmdb_sql.spark import reading
from lmdb_sql.spark.cluster import spark_errors
from lmdb_sql.spark.files import PATTERN_SIGNS, File, Files, absolute, local_path
from lmdb_sql.spark.runner import SparkRunner, own_session
from lmdb_sql.spark.storing import order_name, results_of, store_model
from lmdb_sql.store.model import Model
from lmdb_sql.store.store import Store
from lmdb_sql.text import piece_libraries

# More than any text has, so that counts get the widest type.
_MANY_TOKENS = 2**62


@dataclass(frozen=True)
class _Job:
    """All that decides the result. Its digest names the folder in which a later run resumes."""

    files: list[File]
    options: reading.TableOptions
    splitter: reading.Splitter
    tables: dict[str, tuple[dict[str, list[Any]], pa.Schema]]
    steps: list[Step]
    is_external: bool

    @property
    def name(self) -> str:
        return JOB_PREFIX + hashlib.sha256(ascii(self).encode()).hexdigest()[:24]

    @property
    def kept(self) -> list[str]:
        """The steps whose results are written to that folder."""
        return ["sentences", *(step.name for step in self.steps if step.doing)]


def train(
    store: Store,
    spark: SparkSession,
    input: Paths,
    *,
    work_dir: StrPath,
    model: str = "main",
    order: int = 3,
    smoothing: str = "kneser-ney",
    k: float | None = None,
    prune: Sequence[int] | str | None = None,
    min_count: int | None = None,
    max_vocab: int | None = None,
    vocab_file: StrPath | None = None,
    external: bool = False,
    tokenizer: str = "words",
    keep_case: bool = False,
    text_column: str | None = None,
    weight_column: str | None = None,
    input_format: str | None = None,
    lines: str = "auto",
    replace: bool = False,
    progress: Progress = no_progress,
) -> Model:
    """Estimates a model from files on Spark, saves it in the store, and returns it.

    Args:
        store: An open store.
        spark: Your `SparkSession`.
        input: Files, folders or patterns of text, JSON Lines or Parquet.
        work_dir: A folder that all machines can reach, for the results of each step.
        model: The name of the model.
        order: The length of the longest n-gram, from 1 to 32.
        smoothing: "kneser-ney", "witten-bell", "absolute", "katz", "stupid-backoff", "add-k" or
            "mle".
        k: What "add-k" adds to each count. The default is 1.
        prune: For each order, the highest count to drop, such as `[0, 0, 1]`.
        min_count: Words that occur less often than this become `<unk>`.
        max_vocab: Only so many of the commonest words are kept. The others become `<unk>`.
        vocab_file: A file that lists the vocabulary exactly, with a word on each line.
        external: Whether the model stays in `work_dir`, and is not copied into the store.
        tokenizer: The tokenizer, as for `Store.import_files`.
        keep_case: Whether the tokenizer "words" keeps capitals.
        text_column: The column of a table that has the text, if it is not called "text".
        weight_column: The column that says how many times each row counts.
        input_format: The format of the files, if their extensions do not say it.
        lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".
        replace: Whether to overwrite a model of that name.
        progress: Called with a description of the step and the share of the job that is done.
    """
    training = Training(order, smoothing, k, prune, min_count, max_vocab, vocab_file)
    work = absolute(work_dir)
    _check_work_dir(store, work, external)
    uris = list(map(absolute, names_in(input)))
    record, tables, definition = _new_model(store, training, model, tokenizer, keep_case)
    if lines == "auto" and not record.tokenizer.is_prose:
        lines = "unwrapped"
    options = reading.TableOptions(
        input_format, lines=lines, text_column=text_column, weight_column=weight_column
    )
    with spark_errors("The job failed, and resumes if it is run again"):
        files = Files(spark)
        job = _Job(
            sorted({file for uri in uris for file in files.named(uri)}),
            options,
            reading.Splitter.of(record.tokenizer, definition),
            {name: (table.to_pydict(), table.schema) for name, table in tables.items()},
            _steps(training, record, weight_column is not None),
            external,
        )
        reading.by_format(job.files, options)
        folder = f"{work}/{job.name}"
        columns = {"text_column": text_column, "weight_column": weight_column}
        record.options.update({"input": uris} | {key: one for key, one in columns.items() if one})
        if external:
            record.options["external"] = str(local_path(folder))
        with store.database.reading() as session:
            record = with_free_name(session, record, replace)
        own = own_session(spark, sum(file.size for file in job.files))
        runner = SparkRunner(own, folder)
        results = results_of(record)
        if not all(map(runner.is_done, results)):
            _run(own, runner, job, progress)
        progress("Storing", 0.95)
        store_model(store.database, record, definition, runner)
        runner.forget([name for name in job.kept if not (external and name in results)])
    return store.model(record.name)


def _check_work_dir(store: Store, work: str, is_external: bool) -> None:
    if store.database.settings.read_only:
        raise UsageError(READ_ONLY)
    if PATTERN_SIGNS.search(work):
        raise UsageError(
            "Spark would read the `work_dir=` as a pattern. Name it without * ? [ or {."
        )
    path, allowed = local_path(work), store.database.settings.allow_path
    if is_external and path is None:
        raise UsageError("With `external=True`, the `work_dir=` must be a mounted path, not a URI.")
    if is_external and path and not any(map(path.is_relative_to, allowed)):
        raise UsageError(f"For an external model, connect with `allow_path={str(path)!r}`.")


def _new_model(
    store: Store, training: Training, name: str, tokenizer_name: str, keep_case: bool
) -> tuple[ModelRecord, dict[str, pa.Table], str | None]:
    """Returns the record, the tables of the settings, and any sub-word tokenizer's definition."""
    tokenizer, definition = tokenizer_named(tokenizer_name, keep_case), None
    if tokenizer.has_pieces:
        definition = piece_libraries.download(tokenizer)
        tokenizer = replace(tokenizer, digest=definitions.digest_of(definition))
    with store.database.working() as session:
        tables = training.tables(session, tokenizer, store.path)
    order, options = int(training.order), training.recorded(tables)
    record = ModelRecord(name, new_storage(), None, tokenizer, order, training.smoothing, options)
    return record, tables, definition


def _steps(training: Training, model: ModelRecord, is_weighted: bool) -> list[Step]:
    """The plan, between the steps that shape its input and its result."""
    steps = [
        Step(name, render(f"spark/{name}.sql")) for name in ("selected_tokens", "selected_words")
    ]
    steps.append(Step("weighted_tokens", "select * from selected_tokens"))
    steps += plan(training, _MANY_TOKENS, is_weighted)
    for n in range(1, model.order + 1):
        linked = linked_sql(model, n, f"backoff_form_{n}", f"numbered_{n - 1}")
        steps += [
            Step(f"placed_{n}", linked, f"Sorting {n}-grams", numbered_by="context_id, word_id"),
            Step(f"numbered_{n}", render("spark/with_ids.sql", n=n)),
            Step(order_name(n), render("spark/stored_ngrams.sql", n=n), f"Storing {n}-grams"),
        ]
    ranked = render("spark/ranked_words.sql")
    steps.append(Step("ranked_words", ranked, "Sorting words", numbered_by=model.word_ranking))
    return [*steps, Step(WORDS, render("spark/stored_words.sql"), "Sorting words")]


def _run(spark: SparkSession, runner: SparkRunner, job: _Job, progress: Progress) -> None:
    if finished := sum(map(runner.is_done, job.kept)):
        log.info("Resuming: %d of %d steps are finished.", finished, len(job.kept))
    progress("Splitting the text", 0)
    sentences = runner.keep(
        "sentences", lambda: reading.sentences(spark, job.files, job.options, job.splitter)
    )
    if sentences.isEmpty():
        runner.forget(["sentences"])
        raise InputError("There is no text in the input.")
    for name, columns in job.tables.items():
        spark.createDataFrame(pa.table(*columns)).createOrReplaceTempView(name)
    for number, step in enumerate(job.steps):
        if step.doing:
            progress(step.doing, 0.1 + 0.85 * number / len(job.steps))
        runner.run(step)
