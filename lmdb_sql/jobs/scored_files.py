"""A data set with its scores beside it: every column and row, in order.

The rows wait in a scratch file while they are scored, because the buckets, and the columns of
JSON, are known only at the end.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import pyarrow as pa

from lmdb_sql.answers.cache_weights import way_of
from lmdb_sql.answers.scoring import COLUMNS
from lmdb_sql.answers.texts import require_perplexity, tables
from lmdb_sql.derivation.weights import Weights
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.arrow_tables import python_rows
from lmdb_sql.inputs.files import Paths, names_in
from lmdb_sql.inputs.passage import Passages, Reading, ReadOptions
from lmdb_sql.inputs.spool import Spool
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.model import Model
from lmdb_sql.options import StrPath
from lmdb_sql.outputs.guard import guarded
from lmdb_sql.outputs.tables import output_format, write_rows, write_tables
from lmdb_sql.outputs.text_rows import as_text, rows_of
from lmdb_sql.templates import render

Part: TypeAlias = pa.Table | list[dict[str, Any]]


def score_file(
    model: Model,
    file: Paths,
    output: StrPath,
    *,
    buckets: Sequence[float] | str | None = None,
    column_prefix: str = "",
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
    raw: bool = False,
    **reading: Unpack[Reading],
) -> int:
    """Writes the file to `output`, with score columns added. Returns the number of rows."""
    form, database = output_format(output), model._source.database
    file = names_in(file)
    target = guarded(output, database, file)
    way = way_of(model._source.record, bos, eos, cache, cache_weights)
    cuts = None if buckets is None else percentiles(model, buckets)
    added = [column_prefix + name for name in COLUMNS[1:] + ["bucket"] * bool(cuts)]
    with database.scratch_folder() as folder:
        rows = _WaitingRows(folder / "rows", added, needs_types=form == "parquet")
        runs = model._source.passages(file, replace(ReadOptions.of(reading), is_verbatim=True))
        scored = tables(model._source, rows.keeping(runs), way)
        scores = pa.concat_tables(table.drop_columns("text") for table in scored)
        if not rows.types:
            raise InputError(f"There are no rows in {', '.join(file)}. Nothing was written.")
        scores = (with_buckets(model, scores, cuts) if cuts else scores).rename_columns(added)
        if form == "parquet":
            write_tables(target, rows.tables_with(scores), raw)
        else:
            write_rows(target, [*rows.types, *added], rows.rows_with(scores), raw)
    return len(scores)


def percentiles(model: Model, buckets: Sequence[float] | str) -> dict[str, float]:
    try:
        head, middle = map(float, buckets.split(",") if isinstance(buckets, str) else buckets)
    except (TypeError, ValueError):
        head = middle = 0
    if not 0 < head <= middle <= 100 or middle < 1:
        raise UsageError("`buckets=` takes two rising percentiles out of 100, such as 30,60.")
    require_perplexity(model._source)
    return {"head": head / 100, "middle": middle / 100}


def with_buckets(model: Model, scores: pa.Table, cuts: dict[str, float]) -> pa.Table:
    given = pa.table({"place": pa.arange(0, len(scores)), "perplexity": scores["perplexity"]})
    with model._source.database.working() as session, session.holding("_lm_scores", given):
        labels = session.arrow(render("jobs/buckets.sql"), cuts)
    return scores.append_column("bucket", labels["bucket"])


class _WaitingRows:
    def __init__(self, file: Path, added: list[str], needs_types: bool) -> None:
        self._parts = Spool(file)
        self._added = {name.casefold() for name in added}
        self._needs_types = needs_types
        self._metadata = None
        self.types: dict[str, pa.DataType | None] = {}
        """Of each column so far. None stands for values that only text can hold together."""

    def keeping(self, runs: Iterable[Passages]) -> Iterator[Passages]:
        for run in runs:
            part = pa.table({"text": strings(run.texts)}) if run.original is None else run.original
            self._note_columns(part)
            self._parts.add(part)
            yield run

    def _note_columns(self, part: Part) -> None:
        if isinstance(part, list):
            names = dict.fromkeys(name for row in part for name in row)
            found = {
                name: _type_of(_column(part, name)) if self._needs_types else None for name in names
            }
        else:
            found = {field.name: field.type for field in part.schema}
            self._metadata = part.schema.metadata
        for name, kind in found.items():
            if name.casefold() in self._added:
                raise UsageError(
                    f"The table already has a column {name}. Name the score columns apart with "
                    "`column_prefix=`, such as lm_."
                )
            self.types[name] = _common_type(self.types.get(name, kind), kind)

    def _with(self, scores: pa.Table) -> Iterator[tuple[Part, pa.Table]]:
        done = 0
        for part in self._parts:
            yield part, scores.slice(done, len(part))
            done += len(part)

    def rows_with(self, scores: pa.Table) -> Iterator[list[Any]]:
        for part, its_scores in self._with(scores):
            rows = part if isinstance(part, list) else python_rows(part)
            for row, numbers in zip(rows, rows_of([its_scores]), strict=True):
                yield [*map(row.get, self.types), *numbers]

    def tables_with(self, scores: pa.Table) -> Iterator[pa.Table]:
        fields = [
            pa.field(name, pa.large_string() if kind is None else kind)
            for name, kind in self.types.items()
        ]
        schema = pa.schema([*fields, *scores.schema], self._metadata)
        yield schema.empty_table()
        for part, its_scores in self._with(scores):
            columns = [_typed(part, name, kind) for name, kind in self.types.items()]
            yield pa.table([*columns, *its_scores.columns], schema)


def _column(part: Part, name: str) -> list[Any]:
    if not isinstance(part, list):
        part = python_rows(part.select([name])) if name in part.column_names else [{}] * len(part)
    return [row.get(name) for row in part]


def _type_of(values: list[Any]) -> pa.DataType | None:
    try:
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
        return None
    return None if "struct" in str(kind) else kind


def _common_type(one: pa.DataType | None, other: pa.DataType | None) -> pa.DataType | None:
    if one is None or other is None or one == other:
        return None if one is None else other
    schemas = [pa.schema([("column", kind)]) for kind in (one, other)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return None


def _typed(part: Part, name: str, kind: pa.DataType | None) -> Any:
    if not isinstance(part, list) and name in part.column_names and part[name].type == kind:
        return part[name]
    values = _column(part, name)
    if kind is None:
        return strings([None if value is None else as_text(value) for value in values])
    return pa.array(values, kind)
