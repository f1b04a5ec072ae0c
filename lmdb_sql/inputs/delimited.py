"""CSV and TSV. Every cell stays a string: 007 is not 7, and NA is not missing."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.passage import MAX_LINE_LENGTH, Passages, ReadOptions
from lmdb_sql.inputs.streams import shown, text_chunks, too_long
from lmdb_sql.inputs.tables import Grid, find_header, grid_rows, names_text, passages, top_rows
from lmdb_sql.reporting import log

# A table of one column has no separator, and its text may hold any of the usual ones unquoted.
_NO_SEPARATOR = "\x1f"
_QUOTED = re.compile(r'(?<! )"[^"]*"')


def read_csv(name: str, options: ReadOptions) -> Iterator[Passages]:
    return _read(name, options, ",;\t|", is_quoted=True)


def read_tsv(name: str, options: ReadOptions) -> Iterator[Passages]:
    return _read(name, options, "\t,;", is_quoted=None)


def read_unquoted_tsv(name: str, options: ReadOptions) -> Iterator[Passages]:
    return _read(name, options, "\t", is_quoted=False)


def _read(
    name: str, options: ReadOptions, separators: str, is_quoted: bool | None
) -> Iterator[Passages]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    chunks = text_chunks(name, options.encoding, newline="")
    first = next(chunks, "")
    if is_quoted is None:
        is_quoted = _quotes_like_a_spreadsheet(first)
    separator = _separator(first, separators, options.text_column)
    # People type a space after each separator. A quote after one, or the first line, shows that.
    is_spaced = (
        f'{separator} "' in _QUOTED.sub("", first) or f"{separator} " in first.partition("\n")[0]
    )
    form = {
        "delimiter": separator,
        "quoting": csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        "skipinitialspace": separator != "\t" and (is_spaced or not options.is_verbatim),
    }
    grid = _grid(chain([first], chunks), form, shown(name))
    rows = grid_rows(grid, shown(name), options)
    yield from passages(rows, shown(name), options)


def _lines(chunk: str) -> Iterable[str]:
    return io.StringIO(chunk, newline="")


def _grid(chunks: Iterable[str], form: dict[str, Any], name: str) -> Grid:
    is_tsv = form["delimiter"] == "\t"
    lines = chain.from_iterable(map(_lines, chunks))
    reader = csv.reader(lines, strict=True, **form)
    start, may_warn = 1, is_tsv
    try:
        for cells in reader:
            if may_warn and reader.line_num > start and any("\t" in cell for cell in cells):
                may_warn = False
                log.warning(
                    "Row %d of %s has a quoted cell that spans lines and tabs. If its quotes are "
                    "just text, give --input-format unquoted-tsv.",
                    start,
                    name,
                )
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"A cell in row {start:,} of {name}") from None
        remedy = ' A quote inside a quoted cell is written twice ("").'
        if is_tsv:
            remedy = " If its quotes are just text, give --input-format unquoted-tsv."
        raise InputError(
            f"Row {start:,} of {name} has a quoted cell that is not closed properly.{remedy}"
        ) from None


def _quotes_like_a_spreadsheet(sample: str) -> bool:
    """TSV comes in two kinds. In the other, a quote that opens a cell is part of its text."""
    try:
        for _ in csv.reader(_lines(sample), delimiter="\t", strict=True):
            pass
    except csv.Error as error:
        return "end of data" in str(error) and len(sample) >= 2**20
    return True


def _separator(sample: str, separators: str, text_column: str | None) -> str:
    """The one under which the header names the text, else the one that splits it most."""

    def merit(separator: str) -> tuple[bool, bool, int]:
        reader = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
        top = top_rows(row for row in enumerate(reader) if row[1] != ["```"])
        if not top:
            return False, False, 0
        start = find_header(top, text_column)
        header = top[start][1]
        fitting = sum(len(cells) == len(header) for _, cells in top[start:])
        is_table = len(header) > 1 and (start == 0 or fitting >= 0.9 * (len(top) - start))
        return any(names_text(cell, text_column) for cell in header), is_table, len(header)

    best = max(separators, key=merit)
    has_text_column, is_table, _ = merit(best)
    if separators.startswith("\t"):  # A file that is called TSV has to show that it is not.
        return best if has_text_column and is_table else "\t"
    return best if is_table else _NO_SEPARATOR
