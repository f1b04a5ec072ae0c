"""Reads the n-best lists of a speech recogniser: a row for each hypothesis, or for each list."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import Paths, check_integer
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.files.formats import INPUT_FORMATS
from lmdb_sql.files.reading import InputFile, input_files
from lmdb_sql.files.tables import names_text
from lmdb_sql.jobs import nbest_lines
from lmdb_sql.jobs.added_columns import records_of
from lmdb_sql.text.passages import ReadOptions

_USUAL_NAMES = {
    "id": ["id"],
    "text": ["text", "input"],
    "score": ["score", "am_score"],
    "reference": ["reference", "output"],
}
_DELIMITED = ("csv", "tsv", "unquoted-tsv")


@dataclass
class NBestList:
    id: str
    texts: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    reference: str | None = None
    """Every list of a file has one, or none does."""


class _Row(NamedTuple):
    number: int
    id: str | None
    texts: list[str]
    scores: list[float] | None
    reference: str | None
    is_whole_list: bool


def read_lists(
    store: Path | None,
    options: ReadOptions,
    columns: dict[str, str | None],
    size: int | None,
    paths: Paths,
) -> list[NBestList]:
    """`columns` has the user's name for any role. Without ids, each `size` rows are a list."""
    named = dict.fromkeys(_USUAL_NAMES) | columns | {"text": options.text_column}
    if size is not None:
        check_integer("list_size", size, 1)
    files = input_files(paths, replace(options, wants_text=False), False, store)
    rows = [
        _row(number, cells, named, needs_id=size is None)
        for file in files
        for number, cells in _cells_of(file, has_list_size=size is not None)
    ]
    if not rows:
        raise InputError("There are no hypotheses to rank.")
    _require_all_or_no_scores(rows)
    lists = _gathered(_numbered(rows, size) if size else _kaldi_lists(rows) or rows)
    bare = [one.id for one in lists if one.reference is None]
    if 0 < len(bare) < len(lists):
        raise InputError(f"The list {bare[0]} has no reference, though others do.")
    if len(lists) > 1 and all(len(one.texts) == 1 for one in lists):
        log.warning(
            "Each list has one hypothesis, so there is nothing to rank. Rows make a list if they "
            "share an id, or if all ids run like utt-1, utt-2."
        )
    return lists


def _cells_of(file: InputFile, has_list_size: bool) -> nbest_lines.Rows:
    if not _has_named_columns(file, has_list_size):
        yield from nbest_lines.read_rows(file.name, file.options.encoding, has_list_size)
        return
    for run in file.read():
        yield from zip(run.row_numbers or [], records_of(run.original), strict=True)


def _has_named_columns(file: InputFile, has_list_size: bool) -> bool:
    if file.format not in _DELIMITED:
        return INPUT_FORMATS[file.format].is_table and file.format not in ("kaldi", "fasttext")
    if file.path is None:  # A stream cannot be looked into and then read.
        return not has_list_size
    _, line = next(nbest_lines.lines_of(file.name, file.options.encoding), (0, ""))
    cells = re.split(r'[\t;,|"]', line)
    if any(names_text(cell, file.options.text_column) for cell in cells):
        return True
    return not (has_list_size or nbest_lines.separator_before_score(line))


def _row(number: int, cells: dict[str, Any], named: dict[str, str | None], needs_id: bool) -> _Row:
    columns = {role: _column(cells, role, named[role], number) for role in named}
    found: list[Any] = [None if name is None else cells[name] for name in columns.values()]
    key, texts, scores, reference = found
    is_whole_list = isinstance(texts, list)
    if not is_whole_list:
        if key is None and needs_id:
            raise InputError(
                f"Row {number:,} has no id. Each row needs one, in the column `id` or that of "
                f"`id_column=`, unless you give `list_size=`. The columns are: {', '.join(cells)}."
            )
        texts, scores = [texts], [scores]
    is_scored = columns["score"] is not None
    if not texts or (is_scored and not (isinstance(scores, list) and len(scores) == len(texts))):
        raise InputError(f"Row {number:,} needs hypotheses, and one score for each of them.")
    if not is_scored and named["score"] is None:
        _refuse_unclaimed_numbers(cells, set(columns.values()), number)
    return _Row(
        number,
        None if key is None else str(key).strip(),
        [_text(text, number) for text in texts],
        [_score(score, number) for score in scores] if is_scored else None,
        None if reference is None else _text(reference, number),
        is_whole_list,
    )


def _column(cells: dict[str, Any], role: str, named: str | None, number: int) -> str | None:
    """An empty name says that no column has this role."""
    if named == "" and role != "text":
        return None
    names = [named] if named else _USUAL_NAMES[role]
    for name in names:
        for column in cells:
            if names_text(column, name):
                return column
    if named or role == "text":
        raise InputError(
            f"Row {number:,} has no column {names[0]!r}. Name it with `{role}_column=`. "
            f"The columns are: {', '.join(cells)}."
        )
    return None


def _refuse_unclaimed_numbers(cells: dict[str, Any], taken: set[str | None], number: int) -> None:
    """Scores under an unusual name must not be left out in silence."""
    for column, cell in cells.items():
        value = cell[0] if isinstance(cell, list) and cell else cell
        if column not in taken and re.fullmatch(r"\s*[-+\u2212]?[0-9.][0-9.,eE+-]*\s*", str(value)):
            raise InputError(
                f"Row {number:,} has no column 'score', but numbers in {column!r}. If those are "
                "scores, name their column with `score_column=`; if not, give `score_column=''`."
            )


def _require_all_or_no_scores(rows: list[_Row]) -> None:
    bare = [row.number for row in rows if row.scores is None]
    if len(bare) == len(rows):
        log.info("The lists have no scores, so their order counts: 0 for the first, then -1, -2.")
    elif bare:
        raise InputError(f"Row {bare[0]:,} has no score, though others do.")


def _numbered(rows: list[_Row], size: int) -> list[_Row]:
    """Gives each run of `size` rows an id."""
    if any(row.id is not None or row.is_whole_list for row in rows):
        raise UsageError("The file says which list each hypothesis is in. Leave out `list_size=`.")
    if len(rows) % size:
        raise InputError(f"{counted(len(rows), 'row')} cannot make lists of `list_size={size}`.")
    return [row._replace(id=str(place // size + 1)) for place, row in enumerate(rows)]


def _kaldi_lists(rows: list[_Row]) -> list[_Row] | None:
    """Gives rows the id `utt` if all ids run like utt-1, utt-2, and each run can be one utterance.

    LibriSpeech's ids, such as 84-121123-0001, are padded and so stay apart.
    """
    ranked: dict[str, dict[int, _Row]] = {}
    for row in rows:
        found = nbest_lines.KALDI_ID.fullmatch(row.id or "")
        if not found or row.is_whole_list or int(found[2]) in ranked.get(found[1], ()):
            return None
        ranked.setdefault(found[1], {})[int(found[2])] = row._replace(id=found[1])
    for group in ranked.values():
        if max(group) > len(group) or len({row.reference for row in group.values()} - {None}) > 1:
            return None
    log.info("Ids such as utt-1, utt-2 are read as Kaldi's: %s.", counted(len(ranked), "list"))
    return [group[rank] for group in ranked.values() for rank in sorted(group)]


def _gathered(rows: list[_Row]) -> list[NBestList]:
    lists: dict[object, NBestList] = {}
    for row in rows:
        # A row that is a list stays one, even if its id comes again.
        key = object() if row.is_whole_list else row.id
        one = lists.setdefault(key, NBestList(str(row.number) if row.id is None else row.id))
        one.texts += row.texts
        one.scores += row.scores or [-place for place in range(len(one.scores), len(one.texts))]
        if row.reference is not None:
            if one.reference not in (None, row.reference):
                raise InputError(f"Row {row.number:,} gives the list {row.id} a second reference.")
            one.reference = row.reference
    return list(lists.values())


def _text(cell: object, number: int) -> str:
    if isinstance(cell, list | dict | bytes):
        raise InputError(
            f"Row {number:,} has a {type(cell).__name__} where a text belongs. JSON must be a list "
            'of records, as pandas writes with orient="records".'
        )
    return "" if cell is None else str(cell).strip()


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
