"""The digests that a file had in format 0001, which knew a file only by what its readers gave.

Those readers differed from today's: whatever was no table was plain text, with all paragraphs
joined or none; cells were never joined; `sep=,` was a row; TSV was quoted throughout or not at
all; and a workbook's strings were openpyxl's. Which way they judged a file is not repeated here:
each way gives a digest.
"""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, groupby

from lmdb_sql.errors import InputError
from lmdb_sql.inputs import delimited, workbook
from lmdb_sql.inputs.digests import Digest
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.formats import INPUT_FORMATS
from lmdb_sql.inputs.passage import MAX_LINE_LENGTH, Passages, in_runs
from lmdb_sql.inputs.streams import KeptStream, line_runs, text_chunks, too_long
from lmdb_sql.inputs.tab_rows import plain_rows
from lmdb_sql.reporting import log


def former_digests(file: InputFile) -> Iterator[str]:
    if file.path is None:
        file.name = KeptStream(file.name)
    for runs in _readings(file):
        digest = Digest()
        try:
            with _without_notices():
                for run in runs:
                    digest.add(run)
        except InputError:
            continue
        yield str(digest)


def _readings(file: InputFile) -> Iterator[Iterable[Passages]]:
    name, form = file.name, file.format
    options = replace(file.options, lines="unwrapped", is_verbatim=False)
    if form in ("csv", "tsv", "unquoted-tsv"):
        separators = {"csv": delimited.CSV_SEPARATORS, "tsv": delimited.TSV_SEPARATORS}
        for tab_rows in [None] if form == "csv" else [None, plain_rows]:
            chunks = text_chunks(name, options.encoding, newline="")
            yield delimited.parse(chunks, name, options, separators.get(form, "\t"), tab_rows)
    elif form == "xlsx":
        from openpyxl import load_workbook

        yield workbook.read(name, options, partial(load_workbook, read_only=True, data_only=True))
    elif INPUT_FORMATS[form].is_table:
        yield InputFile(name, options).read()
    yield (Passages(list(lines)) for lines in line_runs(name, options.encoding))
    if file.options.lines != "unwrapped":
        yield in_runs(_paragraphs(chain.from_iterable(line_runs(name, options.encoding))))


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for has_text, group in groupby(map(str.strip, lines), bool):
        paragraph, size = [], 0
        for line in group if has_text else ():
            paragraph.append(line)
            if (size := size + len(line) + 1) > MAX_LINE_LENGTH:
                raise too_long("A paragraph")
        yield " ".join(paragraph)


@contextmanager
def _without_notices() -> Iterator[None]:
    thread = threading.get_ident()

    def is_of_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log.addFilter(is_of_another_thread)
    try:
        yield
    finally:
        log.removeFilter(is_of_another_thread)
