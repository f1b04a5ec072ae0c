"""CSV and TSV. Every cell stays a string: 007 is not 7, and NA is not missing."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.streams import shown, text_chunks
from lmdb_sql.files.tab_rows import plain_rows, rows_quoted_or_not
from lmdb_sql.files.tables import (
    Grid,
    Trimmed,
    find_header,
    grid_rows,
    names_text,
    passages,
    top_rows,
)
from lmdb_sql.text.passages import MAX_LINE_LENGTH, Passages, ReadOptions, too_long

_CSV_SEPARATORS = ",;\t|"
# A table of one column has no separator, and its text may hold any of the usual ones unquoted.
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\1* *(?=[\r\n]|$)', re.IGNORECASE)


def _read(
    name: str,
    options: ReadOptions,
    separators: str,
    tab_rows: Callable[[Iterator[str], str], Grid] | None = None,
) -> Iterator[Passages]:
    """`tab_rows` splits the lines if the separator is a tab. Otherwise quotes are as in CSV."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    chunks = text_chunks(name, options.encoding, newline="")
    first, name = next(chunks, ""), shown(name)
    if hint := _EXCEL_HINT.match(first):
        first, separators = first[hint.end() :], hint[1]
    separator = _separator(first, separators, options.text_column)
    lines = chain.from_iterable(map(_lines, chain([first], chunks)))
    if separator == "\t" and tab_rows:
        grid = tab_rows(lines, name)
    else:
        # People type a space after each separator. If the first line has them, none is content.
        is_spaced = f"{separator} " in first.partition("\n")[0]
        grid = _quoted_rows(lines, separator, name, options.is_verbatim and not is_spaced)
    yield from passages(grid_rows(grid, name, options), name, options)


read_csv = partial(_read, separators=_CSV_SEPARATORS)
read_tsv = partial(_read, separators="\t,;", tab_rows=rows_quoted_or_not)
read_unquoted_tsv = partial(_read, separators="\t", tab_rows=plain_rows)


def separator_in(name: str, options: ReadOptions) -> str:
    """Finds the separator of a CSV file. A file with one column gets a comma."""
    first = next(text_chunks(name, options.encoding, newline=""), "")
    hint = _EXCEL_HINT.match(first)
    found = hint[1] if hint else _separator(first, _CSV_SEPARATORS, options.text_column)
    return "," if found == _NO_SEPARATOR else found


def _lines(chunk: str) -> Iterable[str]:
    return io.StringIO(chunk, newline="")


def _quoted_rows(lines: Iterator[str], separator: str, name: str, keeps_spaces: bool) -> Grid:
    lines, again = tee(lines) if keeps_spaces else (lines, iter(()))
    reader = csv.reader(lines, strict=True, delimiter=separator, skipinitialspace=separator != "\t")
    start = 1
    try:
        for cells in reader:
            if keeps_spaces:
                written = list(islice(again, reader.line_num - start + 1))
                cells = _with_spaces(cells, next(csv.reader(written, delimiter=separator)))
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"A cell in row {start:,} of {name}") from None
        remedy = 'A quote inside a quoted cell is written twice ("").'
        if separator == "\t":
            remedy = "If its quotes are just text, give `input_format='unquoted-tsv'`."
        raise InputError(
            f"Row {start:,} of {name} has a quoted cell that is not closed properly. {remedy}"
        ) from None


def _with_spaces(cells: list[str], written: list[str]) -> list[str]:
    """A space before an opening quote is outside the cell, and is not kept."""
    if cells == written or len(cells) != len(written):
        return cells
    trimmed = list(map(Trimmed, cells))
    for cell, spaced in zip(trimmed, written, strict=True):
        cell.as_written = spaced if spaced.lstrip(" ") == cell else str(cell)
    return list(trimmed)


def _separator(sample: str, separators: str, text_column: str | None) -> str:
    """Chooses the one under which the header names the text, or else has the most cells."""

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
