"""A data set with its scores, labels or corrections beside it: every column and row, in order."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Unpack

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import Paths, StrPath
from lmdb_sql.core.templates import render
from lmdb_sql.core.weights import Weights
from lmdb_sql.files.reading import format_of, names_in, suffix_of
from lmdb_sql.files.streams import text_chunks
from lmdb_sql.files.writing import whole_file
from lmdb_sql.jobs.waiting_rows import WaitingRows
from lmdb_sql.query import quality
from lmdb_sql.query.classifying import ClassifyOptions
from lmdb_sql.query.score_options import ScoreOptions, score_options_of
from lmdb_sql.store import corrections
from lmdb_sql.store.labels import marked
from lmdb_sql.store.methods import QueryMethods, backend_of
from lmdb_sql.store.model import AnyModel
from lmdb_sql.store.texts import added_columns, require_perplexity, tables
from lmdb_sql.text.passages import Passages, Reading, ReadOptions


def score_file(
    model: AnyModel,
    file: Paths,
    output: StrPath,
    *,
    buckets: Sequence[float] | str | None = None,
    column_prefix: str = "",
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
    against: QueryMethods | None = None,
    raw: bool = False,
    **reading: Unpack[Reading],
) -> int:
    """Writes a copy of a file with the scores added, and returns the number of rows.

    Args:
        model: A model, in a store or loaded.
        file: The file to score.
        output: The file to write. Its extension chooses the format.
        buckets: Two percentiles, such as `[30, 60]`, that divide the rows into head, middle and
            tail.
        column_prefix: Put before the names of the new columns, in case those are taken.
        bos: Whether the text begins a sentence, so that its first word follows `<s>`.
        eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        cache: Whether to mix the model with the n-grams of the document so far.
        cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
        against: A second model. It adds `log10_ratio`, which is above 0 where the first fits
            better.
        raw: Whether to leave unescaped the cells of CSV that a spreadsheet would take for formulas.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    how = score_options_of(model.backend.record, bos, eos, cache, cache_weights)
    cuts = None if buckets is None else _percentiles(model, buckets)
    added = added_columns(against is not None) + [*quality.COLUMNS, "bucket"] * bool(cuts)
    with _rewriting(model, file, output, added, column_prefix, reading) as (rows, runs):
        scored = tables(model.backend, runs, how, against=backend_of(against), ranks=bool(cuts))
        scores = pa.concat_tables(table.drop_columns("text") for table in scored)
        return rows.write(_with_buckets(model, scores, cuts) if cuts else scores, raw)


def classify_file(
    model: AnyModel,
    file: Paths,
    output: StrPath,
    *,
    uniform: bool = False,
    all: bool = False,
    explain: bool = False,
    column_prefix: str | None = None,
    raw: bool = False,
    **reading: Unpack[Reading],
) -> int:
    """Writes a copy of a file with `label` and `prob` added, and returns the number of rows.

    Args:
        model: A group.
        file: The file to classify.
        output: The file to write. Its extension chooses the format.
        uniform: Whether to take all labels as equally common.
        all: Whether to give every label, likeliest first, and not only the likeliest.
        explain: Whether to add `words`, the words that most favoured the label.
        column_prefix: Put before the names of the new columns, in case those are taken.
        raw: Whether to leave unescaped the cells of CSV that a spreadsheet would take for formulas.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    how = ClassifyOptions(uniform, all, explain)
    with _rewriting(model, file, output, how.columns, column_prefix, reading) as (rows, runs):
        parts = marked(model.backend, runs, how)
        found = pa.concat_tables(table.drop_columns("text") for table in parts)
        return rows.write(found, raw, found["row"].to_numpy())


def correct_file(
    model: AnyModel,
    file: Paths,
    output: StrPath,
    *,
    caution: float = 1,
    column_prefix: str = "",
    raw: bool = False,
    **reading: Unpack[Reading],
) -> int:
    """Writes a copy of a file with `corrected` and `changes` added, and returns the number of rows.

    If the output's name ends in .txt, it gets the corrected text alone, line for line.

    Args:
        model: A model, in a store or loaded.
        file: The file to correct.
        output: The file to write. Its extension chooses the format.
        caution: From 0 to 10. More breaks fewer right words, and mends fewer wrong ones.
        column_prefix: Put before the names of the new columns, in case those are taken.
        raw: Whether to leave unescaped the cells of CSV that a spreadsheet would take for formulas.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    if suffix_of(os.fspath(output)) == "txt":
        return _correct_text(model, names_in(file), output, caution, ReadOptions.of(reading))
    added = corrections.COLUMNS
    with _rewriting(model, file, output, added, column_prefix, reading) as (rows, runs):
        parts = corrections.tables(model.backend, runs, caution)
        return rows.write(pa.concat_tables(table.select(added) for table in parts), raw)


def _correct_text(
    model: AnyModel, names: list[str], output: StrPath, caution: float, options: ReadOptions
) -> int:
    """The reader of text would join wrapped lines and drop blank ones, so this does without it."""
    if other := next((name for name in names if format_of(name, options) != "text"), None):
        raise UsageError(
            f"{other} is not plain text. Write to a table, such as a .csv file, or give "
            "`input_format='text'` to correct all that the file has."
        )
    chunks = (one for name in names for one in text_chunks(name, options.encoding, newline=""))
    runs, lines = (Passages([*chunk.splitlines(keepends=True)]) for chunk in chunks), 0
    with whole_file(model.backend.guarded(output, names)) as sink:
        for table in corrections.tables(model.backend, runs, caution):
            sink.write("".join(table["corrected"].to_pylist()).encode())
            lines += len(table)
    return lines


@contextmanager
def _rewriting(
    model: AnyModel,
    file: Paths,
    output: StrPath,
    added: list[str],
    prefix: str | None,
    reading: Reading,
) -> Iterator[tuple[WaitingRows, Iterator[Passages]]]:
    names = names_in(file)
    with model.backend.workspace() as database, database.scratch_folder() as folder:
        rows = WaitingRows(folder, model.backend.guarded(output, names), added, prefix)
        runs = model.backend.passages(names, replace(ReadOptions.of(reading), is_verbatim=True))
        yield rows, rows.keeping(runs)


def in_buckets(
    model: AnyModel,
    runs: Iterable[Passages],
    buckets: Sequence[float] | str,
    against: QueryMethods | None,
    how: ScoreOptions,
) -> pa.Table:
    """The rows of `score_many`, with the columns that rank them."""
    cuts = _percentiles(model, buckets)
    scored = tables(model.backend, runs, how, against=backend_of(against), ranks=True)
    return _with_buckets(model, pa.concat_tables(scored), cuts)


def _percentiles(model: AnyModel, buckets: Sequence[float] | str) -> dict[str, float]:
    try:
        head, middle = map(float, buckets.split(",") if isinstance(buckets, str) else buckets)
    except (TypeError, ValueError):
        head = middle = 0
    if not 0 < head <= middle <= 100 or middle < 1:
        raise UsageError("`buckets=` takes two rising percentiles out of 100, such as 30,60.")
    require_perplexity(model.backend)
    return {"head": head / 100, "middle": middle / 100}


def _with_buckets(model: AnyModel, scores: pa.Table, cuts: dict[str, float]) -> pa.Table:
    given = pa.table(
        {"place": pa.arange(0, len(scores)), "perplexity": scores["adjusted_perplexity"]}
    )
    with (
        model.backend.workspace() as database,
        database.working() as session,
        session.holding("_lm_scores", given),
    ):
        labels = session.arrow(render("jobs/buckets.sql"), cuts)
    return scores.append_column("bucket", labels["bucket"])
