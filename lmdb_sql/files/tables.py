"""What all table formats share: finding the header and the text, and turning rows into passages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee, zip_longest
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.files.text_fields import choose_path, choose_text_column, take_text
from lmdb_sql.files.text_fields import names_text as names_text
from lmdb_sql.files.text_rows import distinct_names
from lmdb_sql.text.passages import HEADER_SEARCH_ROWS, Passages, ReadOptions, Row

Grid = Iterable[tuple[int, Sequence[Any]]]
"""The numbered rows of a sheet or a CSV file, before its header is known."""

_RUN_ROWS = 1000
_RUN_CHARACTERS = 2**20


class Trimmed(str):
    """A cell that was written with spaces before it."""

    as_written: str


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(cells: Sequence[Any]) -> int:
    return len(cells) - sum(map(is_blank, cells))


def top_rows(rows: Iterator[tuple[int, Sequence[Any]]]) -> list[tuple[int, Sequence[Any]]]:
    return list(islice((row for row in rows if filled(row[1])), HEADER_SEARCH_ROWS))


def find_header(top: Sequence[tuple[int, Sequence[Any]]], text_column: str | None) -> int:
    """The index of the header among the top rows.

    Rows above it are a title only if they are narrower, or set off by an empty row. Otherwise a
    cell that reads "text" is a value, and taking it for the header would drop the rows before it.
    """
    widths = [filled(cells) for _, cells in top]
    usual = Counter(widths).most_common(1)[0][0]
    for index, (number, cells) in enumerate(top):
        if any(names_text(cell, text_column) for cell in cells):
            is_set_off = index <= 3 and number - top[index - 1][0] > 1
            if max(widths[:index], default=0) < widths[index] or is_set_off:
                return index
    return next(index for index, width in enumerate(widths) if width >= usual)


def grid_rows(grid: Grid, name: str, options: ReadOptions) -> Iterator[Row]:
    text_column = options.text_column
    rows, again = tee(grid)
    top = top_rows(again)
    del again  # Otherwise `tee` would keep every row in memory.
    if not top:
        return
    start = find_header(top, text_column)
    header_number, header = top[start]
    columns = _column_names(header, name, text_column)
    named = [column for column, cell in zip(columns, header, strict=True) if not is_blank(cell)]
    text_index = columns.index(choose_text_column(named, name, text_column))
    unnamed = set(columns) - set(named)
    if start:
        log.info("The header of %s is row %d. What is above it is left out.", name, header_number)
    for number, cells in rows:
        values = [None if is_blank(cell) else cell for cell in cells]
        is_spelled_out = options.is_verbatim and len(cells) > text_index and cells[0] is not None
        if number <= header_number or (values.count(None) == len(values) and not is_spelled_out):
            continue
        if len(cells) <= text_index or (
            len(cells) > len(columns) and filled(cells[len(columns) :])
        ):
            raise InputError(
                f"Row {number:,} of {name} has {counted(len(cells), 'cell')}, but the header in "
                f"row {header_number} has {len(columns)}. A cell that holds a separator or a "
                "line break must be in double quotes."
            )
        if len(named) > 1 and list(cells) == list(header):
            continue  # Files joined with `cat` repeat their header.
        row = dict(zip_longest(columns, values[: len(columns)]))
        for column in unnamed:
            if row[column] is None:
                del row[column]
        if options.is_verbatim:
            written = zip_longest(columns, cells[: len(columns)])
            yield Row(number, row, {key: _as_written(cell) for key, cell in written if key in row})
        else:
            yield Row(number, row)


def _as_written(cell: Any) -> Any:
    written = cell.as_written if isinstance(cell, Trimmed) else cell
    return None if written == "" else written


def _column_names(header: Sequence[Any], name: str, text_column: str | None) -> list[str]:
    names = [
        f"column_{at}" if is_blank(cell) else str(cell).strip() for at, cell in enumerate(header, 1)
    ]
    for column, times in Counter(names).items():
        if times > 1 and names_text(column, text_column):
            raise InputError(f"{name} has two columns called {column}. Rename one of them.")
    return distinct_names(names)


def passages(rows: Iterable[Row], name: str, options: ReadOptions) -> Iterator[Passages]:
    """Each row is a passage, and its other cells are its metadata."""
    path, without_text = None, 0
    for run in _runs(iter(rows)):
        numbers = [row.number for row in run]
        original = [row.as_written or row.cells for row in run]
        if not options.wants_text:
            yield Passages([None] * len(run), numbers, None, original)
            continue
        others = [dict(row.cells) for row in run]
        path = path or choose_path(others, name, options.text_column)
        texts = [
            take_text(cells, path, number, name)
            for number, cells in zip(numbers, others, strict=True)
        ]
        without_text += texts.count(None)
        yield Passages(texts, numbers, others, original)
    if path and without_text:
        log.info(
            "%s has %s with nothing in %r.", name, counted(without_text, "row"), ".".join(path)
        )


def _runs(rows: Iterator[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    size = 0
    for row in rows:
        run.append(row)
        size += _size(row.cells.values())
        if len(run) == _RUN_ROWS or size > _RUN_CHARACTERS:
            yield run
            run, size = [], 0
    if run:
        yield run


def _size(cells: Iterable[Any]) -> int:
    size = 0
    for cell in cells:
        if isinstance(cell, str):
            size += len(cell)
        elif isinstance(cell, (list, dict)):
            size += _size(cell.values() if isinstance(cell, dict) else cell)
    return size
