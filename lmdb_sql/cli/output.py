"""Rows on standard output, in each format. They are written as they come."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from lmdb_sql.cli.terminal import printable

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = ("table", "csv", "tsv", "json", "jsonl")

Rows = Iterable[Sequence[Any]]

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?")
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
            self._write_delimited(columns, rows)
        else:
            self._write_json(columns, rows)

    def tables(self, tables: Iterable["pa.Table"]) -> None:
        """Arrow tables with the same columns, as one."""
        remaining = iter(tables)
        first = next(remaining)
        if first.column_names:
            self.rows(first.column_names, _rows_of(chain([first], remaining)))

    def _write_delimited(self, columns: Sequence[str], rows: Rows) -> None:
        is_terminal = sys.stdout.isatty()

        def cell(value: Any) -> str:
            text = _text(value)
            is_formula = isinstance(value, str) and _FORMULA.match(text)
            if is_formula and not self.raw and not _NUMBER.fullmatch(text):
                text = f"'{text}"
            return printable(text, keep="\n") if is_terminal else text

        # The writer quotes a lone \r only if its lines end in one; _UnixLines takes that off.
        writer = csv.writer(_UnixLines(), delimiter="," if self.form == "csv" else "\t")
        writer.writerows(map(cell, row) for row in chain([columns], rows))

    def _write_json(self, columns: Sequence[str], rows: Rows) -> None:
        keys = [
            f"{name}_{place + 1}" if name in columns[:place] else name
            for place, name in enumerate(columns)
        ]
        objects = (_json(dict(zip(keys, row, strict=True))) for row in rows)
        if self.form == "jsonl":
            sys.stdout.writelines(f"{line}\n" for line in objects)
            return
        sys.stdout.write("[")
        for place, line in enumerate(objects):
            sys.stdout.write(f",\n {line}" if place else line)
        sys.stdout.write("]\n")


class _UnixLines:
    def write(self, line: str) -> None:
        sys.stdout.write(line.removesuffix("\r\n") + "\n")


def _rows_of(tables: Iterable["pa.Table"]) -> Iterator[Sequence[Any]]:
    for table in tables:
        for batch in table.to_batches(_PAGE_ROWS):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _strict(value: Any) -> Any:
    """A value that strict JSON can hold."""
    if isinstance(value, Decimal):
        value = int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): _strict(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(inner) for inner in value]
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _json(value: Any) -> str:
    text = json.dumps(_strict(value), ensure_ascii=False)
    # JSON may leave these as they are, but a terminal obeys some, and others end a line.
    return re.sub("[\x7f-\x9f\u2028-\u202e]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return _json(value)
    return str(value if isinstance(value, str | int | float | Decimal) else _strict(value))


def shown(value: Any) -> str:
    """A value for people to read."""
    if isinstance(value, float):
        return f"{value:.2f}" if 1e4 <= abs(value) < 1e15 else f"{value:.6g}"
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    return "NULL" if value is None else printable(_text(value))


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
    """For a terminal: long text wraps inside its column."""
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
    if is_too_wide:  # A line for each column instead.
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
    """For a pipe or a file: a line for each row, however long."""
    from rich.cells import cell_len

    lines = [names, *page] if is_first else page
    widths = [min(max(map(cell_len, cells)), _WIDEST_PADDING) for cells in zip(*lines, strict=True)]
    for cells in lines:
        padded = []
        for cell, width, right in zip(cells, widths, is_numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if right else cell + padding)
        sys.stdout.write("  ".join(padded).rstrip() + "\n")
