"""The rows of TSV. Spreadsheets quote a cell as in CSV; to other programs a quote is just text."""

import csv
from collections import deque
from collections.abc import Iterator

from lmdb_sql.core.reporting import log
from lmdb_sql.files.tables import Grid

_SPANS_TABS = (
    "Row %d of %s has a quoted cell that spans lines and tabs. If its quotes are just text, give "
    "`input_format='unquoted-tsv'`."
)
_LOOKS_QUOTED = (
    "Row %d of %s opens a quote that a later row closes. Each has all its cells, so the quotes are "
    "taken as text. If they enclose one cell, give `input_format='csv'`."
)


def plain_rows(lines: Iterator[str], name: str) -> Grid:
    return enumerate(map(_split, lines), 1)


def rows_quoted_or_not(lines: Iterator[str], name: str) -> Grid:
    """Takes a row as quoted if a spreadsheet could have written it, and otherwise as plain."""
    unread: deque[str] = deque()
    number, warned = 1, set()
    while line := unread.popleft() if unread else next(lines, ""):
        cells, taken = None, [line]
        if line.startswith('"') or '\t"' in line:
            # An unclosed quote leaves lines to be read again. To keep the time linear, only the
            # last of them may continue on further lines.
            cells = _quoted(taken, iter(()) if unread else lines)
        if cells and len(taken) > 1 and any("\t" in cell for cell in cells):
            are_rows = all(one.count("\t") == len(cells) - 1 and one[0] != "\t" for one in taken)
            if (warning := _LOOKS_QUOTED if are_rows else _SPANS_TABS) not in warned:
                warned.add(warning)
                log.warning(warning, number, name)
            cells = None if are_rows else cells
        if cells is None:
            unread.extend(taken[1:])
        yield number, cells or _split(line)
        number += len(taken) if cells else 1


def _split(line: str) -> list[str]:
    content = line.rstrip("\r\n")
    return content.split("\t") if content else []


def _quoted(taken: list[str], following: Iterator[str]) -> list[str] | None:
    """Parses the row that begins with the line in `taken`, and adds its other lines there."""

    def lines() -> Iterator[str]:
        yield taken[0]
        for line in following:
            taken.append(line)
            yield line

    try:
        return next(csv.reader(lines(), delimiter="\t", strict=True))
    except csv.Error:
        return None
