"""Reads the n-best lists of a speech recogniser: a row for each hypothesis, or for each list."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.files import Paths, read_files
from lmdb_sql.inputs.tables import names_text

_USUAL_NAMES = {
    "id": ["id"],
    "text": ["text", "input"],
    "score": ["score", "am_score"],
    "reference": ["reference", "output"],
}


class Hypothesis(NamedTuple):
    list_id: int
    id: str
    text: str
    score: float


@dataclass(frozen=True)
class Lists:
    hypotheses: list[Hypothesis]
    references: dict[int, str]
    """By list_id. Every list has one, or none does."""


def read_lists(paths: Paths, store: Path | None, options: dict[str, Any]) -> Lists:
    """`options` are those for reading, and `id_column`, `score_column` and `reference_column`."""
    named = {role: options.get(f"{role}_column") for role in _USUAL_NAMES}
    own = ("id_column", "score_column", "reference_column")
    reading = {name: value for name, value in options.items() if name not in own}
    hypotheses = []
    references: dict[int, str] = {}
    list_ids: dict[object, int] = {}
    for number, row in _rows(paths, store, reading):
        key, texts, scores, reference = (_cell(row, role, named[role], number) for role in named)
        if isinstance(texts, list):  # The row is the list, even if its id comes again.
            list_id = list_ids.setdefault(object(), len(list_ids))
        elif key is None:
            raise InputError(
                f"Row {number:,} has no id. Each row needs one, in the column `id` or that of "
                f"--id-column. The columns are: {', '.join(row)}."
            )
        else:
            list_id = list_ids.setdefault(str(key).strip(), len(list_ids))
            texts, scores = [texts], [scores]
        if not texts or not isinstance(scores, list) or len(texts) != len(scores):
            raise InputError(f"Row {number:,} needs hypotheses, and one score for each of them.")
        for text, score in zip(texts, scores, strict=True):
            name = str(number if key is None else key)
            hypotheses.append(Hypothesis(list_id, name, _text(text, number), _score(score, number)))
        if reference is not None:
            reference = _text(reference, number)
            if references.setdefault(list_id, reference) != reference:
                raise InputError(f"Row {number:,} gives the list {key} a second reference.")
    if not hypotheses:
        raise InputError("There are no hypotheses to rank.")
    if references and (bare := [one.id for one in hypotheses if one.list_id not in references]):
        raise InputError(f"The list {bare[0]} has no reference, though others do.")
    return Lists(hypotheses, references)


def _rows(paths: Paths, store: Path | None, reading: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    for run in read_files(paths, reading | {"wants_text": False}, store, False):
        if run.row_numbers is None:
            raise InputError("N-best lists are a table. Name its format with --input-format.")
        rows = run.original if isinstance(run.original, list) else run.original.to_pylist()
        yield from zip(run.row_numbers, rows, strict=True)


def _cell(row: dict[str, Any], role: str, named: str | None, number: int) -> Any:
    names = [named] if named else _USUAL_NAMES[role]
    for name in names:
        for column, cell in row.items():
            if names_text(column, name):
                return cell
    if named or role in ("text", "score"):
        raise InputError(
            f"Row {number:,} has no column {names[0]!r}. Name it with --{role}-column. "
            f"The columns are: {', '.join(row)}."
        )
    return None


def _text(cell: object, number: int) -> str:
    if isinstance(cell, list | dict | bytes):
        raise InputError(
            f"Row {number:,} has a {type(cell).__name__} where a text belongs. JSON must be a list "
            'of records, as pandas writes with orient="records".'
        )
    return "" if cell is None else str(cell)


def _score(cell: Any, number: int) -> float:
    try:
        if math.isfinite(score := float(cell)):
            return score
    except (TypeError, ValueError, OverflowError):
        pass
    found = "empty" if cell is None else repr(cell)
    raise InputError(
        f"The score in row {number:,} is not a number with a decimal point, such as -12.5, "
        f"but {found}."
    )
