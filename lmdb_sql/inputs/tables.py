"""What all table formats share: finding the header and the text, and turning rows into passages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from itertools import islice, tee, zip_longest
from typing import Any

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.passage import HEADER_SEARCH_ROWS, MAX_LINE_LENGTH, Passages, ReadOptions, Row
from lmdb_sql.inputs.streams import too_long
from lmdb_sql.reporting import counted, log

Grid = Iterable[tuple[int, Sequence[Any]]]
"""The numbered rows of a sheet or a CSV file, before its header is known."""

_RUN_ROWS = 1000
_RUN_CHARACTERS = 2**20


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def names_text(cell: object, text_column: str | None) -> bool:
    return str(cell).strip().casefold() == (text_column or "text").strip().casefold()


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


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
    del again  # Or it would keep every row.
    if not top:
        return
    start = find_header(top, text_column)
    header = top[start][1]
    columns = _column_names(header, name, text_column)
    named = [column for column, cell in zip(columns, header, strict=True) if not is_blank(cell)]
    text_index = columns.index(choose_text_column(named, name, text_column))
    if start:
        log.info("The header of %s is row %d. What is above it is left out.", name, top[start][0])
    is_empty = (lambda cell: cell in (None, "")) if options.is_verbatim else is_blank
    for number, cells in rows:
        is_spelled_out = options.is_verbatim and len(cells) > text_index and cells[0] is not None
        if number <= top[start][0] or not (filled(cells) or is_spelled_out):
            continue
        if filled(cells[len(columns) :]) or len(cells) <= text_index:
            raise InputError(
                f"Row {number:,} of {name} has {counted(len(cells), 'cell')}, but the header in "
                f"row {top[start][0]} has {len(columns)}. A cell that holds a separator or a "
                "line break must be in double quotes."
            )
        if len(named) > 1 and list(cells) == list(header):
            continue  # Files joined with `cat` repeat their header.
        values = {
            column: None if is_empty(cell) else cell
            for column, cell in zip_longest(columns, cells[: len(columns)])
            if not is_blank(cell) or column in named
        }
        yield Row(number, values)


def _column_names(header: Sequence[Any], name: str, text_column: str | None) -> list[str]:
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        column = f"column_{place}" if is_blank(cell) else str(cell).strip()
        if column in names and names_text(column, text_column):
            raise InputError(f"{name} has two columns called {column}. Rename one of them.")
        names.append(f"{column}_{place}" if column in names else column)
    return names


def choose_text_column(columns: Sequence[str], name: str, text_column: str | None) -> str:
    if text_column is not None and text_column in columns:
        return text_column
    matches = [column for column in columns if names_text(column, text_column)]
    if len(matches) == 1:
        return matches[0]
    if text_column is None and len(columns) == 1:
        return columns[0]
    listed = ", ".join(repr(column[:40]) for column in columns[:50])
    problem = "more than one" if matches else "no"
    raise InputError(
        f"{name} has {problem} column called {text_column or 'text'!r}. "
        f"Choose the text with --text-column. The columns are: {listed}."
    )


def passages(rows: Iterable[Row], name: str, options: ReadOptions) -> Iterator[Passages]:
    """Each row is a passage, and its other cells are its metadata."""
    text_column, column = options.text_column, None
    without_text = 0
    for run in _runs(iter(rows)):
        numbers, original = [row.number for row in run], [row.cells for row in run]
        if not options.wants_text:
            yield Passages([None] * len(run), numbers, None, original)
            continue
        if column is None:
            columns = list(dict.fromkeys(key for row in run for key in row.cells))
            column = choose_text_column(columns, name, text_column)
            if not names_text(column, text_column):
                log.info("Reading the only column of %s, headed %r.", name, column[:40])
        others = [dict(cells) for cells in original]
        texts = [
            _text(cells.pop(column, None), number, name)
            for number, cells in zip(numbers, others, strict=True)
        ]
        without_text += texts.count(None)
        yield Passages(texts, numbers, others, original)
    if without_text:
        log.info("%s has %s with nothing in %r.", name, counted(without_text, "row"), column)


def _runs(rows: Iterator[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    size = 0
    for row in rows:
        run.append(row)
        size += sum(len(cell) for cell in row.cells.values() if isinstance(cell, str))
        if len(run) == _RUN_ROWS or size > _RUN_CHARACTERS:
            yield run
            run, size = [], 0
    if run:
        yield run


def _text(cell: object, number: int, name: str) -> str | None:
    if isinstance(cell, str):
        if len(cell) > MAX_LINE_LENGTH:
            raise too_long(f"The text in row {number:,} of {name}")
        return cell
    if cell is None or cell != cell:  # NaN is how a data frame says that nothing is there.
        return None
    if isinstance(cell, list | dict | bytes):
        raise InputError(
            f"The text in row {number:,} of {name} is of type {type(cell).__name__}, not a "
            "string. Choose another column with --text-column, or give each text a row."
        )
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
