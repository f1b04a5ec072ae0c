"""Rows on standard output, in each format. They are written as they come."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from lmdb_sql.cli.terminal import printable
from lmdb_sql.files.text_rows import Rows, as_text, rows_of, write_delimited, write_json

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = ("table", "csv", "tsv", "json", "jsonl")


# A table takes its column widths from this many rows at a time.
_PAGE_ROWS = 1000
_WIDEST_PADDING = 100
_NARROWEST_FOLD = 22


@dataclass(frozen=True)
class Output:
    form: str = "table"
    raw: bool = False

    def rows(self, columns: Sequence[str], rows: Rows) -> None:
        if self.form == "table":
            _write_table(columns, iter(rows))
        elif self.form in ("csv", "tsv"):
            write = _write_printable if sys.stdout.isatty() else sys.stdout.write
            write_delimited(write, self.form, columns, rows, self.raw)
        else:
            write_json(sys.stdout.write, self.form, columns, rows)

    def tables(self, tables: Iterable["pa.Table"]) -> None:
        """Writes Arrow tables that have the same columns as one table."""
        remaining = iter(tables)
        first = next(remaining)
        if first.column_names:
            self.rows(first.column_names, rows_of(chain([first], remaining)))


def _write_printable(line: str) -> None:
    sys.stdout.write(printable(line, keep="\n\t"))


def shown(value: Any) -> str:
    """Formats a value for people to read."""
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00") if 1e4 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    return "NULL" if value is None else printable(as_text(value))


def _write_table(columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    names = [printable(column) for column in columns]
    is_first = True
    while (page := list(islice(rows, _PAGE_ROWS))) or is_first:
        is_numeric = [
            any(type(row[place]) in (int, float, Decimal) for row in page)
            for place in range(len(columns))
        ]
        write = _write_folded if sys.stdout.isatty() else _write_padded
        write(names, [[shown(value) for value in row] for row in page], is_numeric, is_first)
        is_first = False


def _write_folded(
    names: list[str], page: list[list[str]], is_numeric: list[bool], is_first: bool
) -> None:
    """Writes to a terminal, where long text wraps inside its column."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    widths = [
        min(max(map(len, cells)), _NARROWEST_FOLD) for cells in zip(names, *page, strict=True)
    ]
    is_too_wide = sum(widths) + 3 * (len(names) - 1) > console.width
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.show_header = is_first and not is_too_wide
    if is_too_wide:  # Each cell then gets a line of its own.
        table.add_column(style="bold")
        table.add_column(overflow="fold")
        for row in page:
            for name, cell in zip(names, row, strict=True):
                table.add_row(Text(name), Text(cell))
            table.add_row()
    else:
        for name, right in zip(names, is_numeric, strict=True):
            table.add_column(Text(name), justify="right" if right else "left", overflow="fold")
        for row in page:
            table.add_row(*map(Text, row))
    console.print(table)


def _write_padded(
    names: list[str], page: list[list[str]], is_numeric: list[bool], is_first: bool
) -> None:
    """Writes to a pipe or a file, where each row has one line, however long."""
    from rich.cells import cell_len

    lines = [names, *page] if is_first else page
    widths = [min(max(map(cell_len, cells)), _WIDEST_PADDING) for cells in zip(*lines, strict=True)]
    for cells in lines:
        padded = []
        for cell, width, right in zip(cells, widths, is_numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if right else cell + padding)
        sys.stdout.write("  ".join(padded).rstrip() + "\n")
