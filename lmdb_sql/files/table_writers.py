"""A table as a file, in the format that its extension names."""

import io
import math
import os
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, time
from itertools import chain
from operator import attrgetter
from typing import IO, Any

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import StrPath
from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.files.reading import suffix_of
from lmdb_sql.files.text_rows import Rows, as_text, rows_of, write_delimited, write_json
from lmdb_sql.files.workbook import EXCEL_CELL_LIMIT
from lmdb_sql.files.writing import Target, whole_file

TABLE_FORMATS = ("parquet", "csv", "tsv", "json", "jsonl", "xlsx")
_ROW_GROUP_BYTES = 2**26
_EXCEL_FIRST_YEAR = 1900
_EXCEL_ROWS = 2**20
# Excel keeps 15 digits of a number.
_EXCEL_LARGEST = 10**15


def output_format(file: StrPath, formats: Collection[str] = TABLE_FORMATS) -> str:
    suffix = suffix_of(os.fspath(file))
    if suffix not in formats:
        listed = ", ".join(f".{form}" for form in formats)
        raise UsageError(f"The extension of {file} chooses its format. Use one of: {listed}.")
    return suffix


def write_tables(file: Target, tables: Iterable[pa.Table], raw: bool) -> None:
    """Writes the tables as one. There must be at least one, and all have the same columns."""
    from pyarrow import parquet

    form, remaining = output_format(file), iter(tables)
    first = next(remaining)
    if form != "parquet":
        write_rows(file, first.column_names, rows_of(chain([first], remaining)), raw)
        return
    with whole_file(file) as sink, parquet.ParquetWriter(sink, first.schema) as writer:
        for group in in_batches(chain([first], remaining), attrgetter("nbytes"), _ROW_GROUP_BYTES):
            writer.write_table(pa.concat_tables(group))


def write_rows(file: Target, columns: Sequence[str], rows: Rows, raw: bool) -> None:
    """Writes any format but Parquet, which needs the types of the columns."""
    form = output_format(file)
    with whole_file(file) as sink:
        if form == "xlsx":
            _write_workbook(sink, columns, rows)
            return
        text = io.TextIOWrapper(sink, "utf-8", "backslashreplace", newline="")
        if form in ("json", "jsonl"):
            write_json(text.write, form, columns, rows)
        elif escaped := write_delimited(text.write, form, columns, rows, raw):
            log.warning(
                "A spreadsheet would evaluate %s, so each has a leading '. `raw=True` turns that "
                "off.",
                counted(escaped, "cell"),
            )
        text.detach()


def _write_workbook(sink: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any, number: int) -> Any:
        if isinstance(value, int | float) and abs(value) < _EXCEL_LARGEST:
            return value
        is_local = isinstance(value, date | time) and not getattr(value, "tzinfo", None)
        if is_local and getattr(value, "year", _EXCEL_FIRST_YEAR) >= _EXCEL_FIRST_YEAR:
            return value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        # XML has no control characters, so xlsx spells them out, and escapes what looks like that.
        text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", as_text(value))
        text = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > EXCEL_CELL_LIMIT:
            raise UsageError(
                f"A cell in row {number:,} is longer than the {EXCEL_CELL_LIMIT:,} characters that "
                "xlsx holds. Use another format."
            )
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # It stays a string even if it looks like a formula.
        return written

    try:
        for number, row in enumerate(chain([columns], rows), 1):
            if number > _EXCEL_ROWS:
                raise UsageError(f"xlsx holds only {_EXCEL_ROWS:,} rows. Use another format.")
            sheet.append([cell(value, number) for value in row])
    except BaseException:
        sheet.close()  # Left open, it would complain when it is collected.
        raise
    book.save(sink)
