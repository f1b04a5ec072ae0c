"""Excel workbooks (xlsx)."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any
from xml.etree.ElementTree import ParseError, iterparse

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import log
from lmdb_sql.files.streams import open_seekable, shown
from lmdb_sql.files.tables import Grid, grid_rows, names_text, passages, top_rows
from lmdb_sql.text.passages import Passages, ReadOptions

MAX_UNPACKED_BYTES = 2**30
EXCEL_CELL_LIMIT = 32_767
_STRICT = b"purl.oclc.org/ooxml/officeDocument"


def _strings(xml: IO[bytes]) -> Iterator[str]:
    for _, node in iterparse(xml):
        if node.tag.endswith("}si"):
            pieces = node.findall("{*}t") + node.findall("{*}r/{*}t")
            yield "".join(piece.text or "" for piece in pieces)
            node.clear()


def _load(stream: IO[bytes]) -> Any:
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """Keeps the escapes. openpyxl undoes one, so a literal _x0020_ would be a space."""
            for part in self.package.Override:
                if part.ContentType == SHARED_STRINGS:
                    self.shared_strings = list(_strings(self.archive.open(part.PartName[1:])))

    reader = Reader(stream, read_only=True, data_only=True)
    reader.read()
    return reader.wb


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    with open_seekable(name) as stream:
        try:
            with closing(_open(stream, shown(name))) as book:
                sheet = _choose_sheet(book, shown(name), options)
                rows = grid_rows(_grid(sheet, shown(name)), shown(name), options)
                for run in passages(rows, shown(name), options):
                    yield run._replace(sheet=sheet.title)
        except (zipfile.BadZipFile, zlib.error, ParseError, KeyError, OSError, ValueError) as error:
            raise InputError(
                f"{shown(name)} is truncated, damaged, protected by a password or not xlsx "
                f"({error}). Save it again as xlsx or CSV."
            ) from None


def _open(stream: IO[bytes], name: str) -> Any:
    # All the strings of a workbook are read into memory at once.
    archive = zipfile.ZipFile(stream)
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV."
        )
    if "_rels/.rels" in archive.namelist() and _STRICT in archive.read("_rels/.rels"):
        raise InputError(
            f"{name} is a Strict Open XML Spreadsheet, which cannot be read. "
            "Save it as an Excel Workbook (xlsx) or as CSV."
        )
    with warnings.catch_warnings(action="ignore"):  # The warnings are about styles.
        return _load(stream)


def _choose_sheet(book: Any, name: str, options: ReadOptions) -> Any:
    """Takes the named sheet, else the only one with cells, else the only one with the text."""
    sheets = book.worksheets
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record them wrongly.
    if options.sheet is not None:
        choice = [sheet for sheet in sheets if sheet.title.casefold() == options.sheet.casefold()]
    else:
        tops = {sheet: top_rows(enumerate(_values(sheet))) for sheet in sheets}
        choice = [sheet for sheet in sheets if tops[sheet]] or sheets[:1]
        if len(choice) > 1:
            wanted = options.text_column
            choice = [
                sheet
                for sheet in choice
                if any(names_text(cell, wanted) for _, row in tops[sheet] for cell in row)
            ]
            if len(choice) == 1:
                log.info("Reading the sheet %r of %s.", choice[0].title, name)
    if len(choice) != 1:
        raise InputError(f"Choose a sheet of {name} with `sheet=`. It has: {titles}.")
    return choice[0]


def _values(sheet: Any) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    for row in sheet.values:
        yield [unescape(value) if isinstance(value, str) else value for value in row]


def _grid(sheet: Any, name: str) -> Grid:
    width = 0
    for number, cells in enumerate(_values(sheet), 1):
        if any(isinstance(cell, str) and len(cell) == EXCEL_CELL_LIMIT for cell in cells):
            log.warning("A cell in row %d of %s is at Excel's limit, and may be cut.", number, name)
        width = max(width, len(cells))  # A sheet leaves out the empty cells at the end of a row.
        yield number, cells + [None] * (width - len(cells))
