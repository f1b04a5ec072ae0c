"""Writes some rows of a shard in its own format, perhaps with more columns."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import compress
from typing import IO

import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.delimited import separator_in
from lmdb_sql.files.streams import codec_of, open_bytes
from lmdb_sql.files.text_rows import as_json, as_text, csv_writer, rows_of
from lmdb_sql.jobs.added_columns import cells_with, names_of
from lmdb_sql.jobs.filter_parquet_files import Write, parquet_writer
from lmdb_sql.jobs.filter_shards import Part, Shard


def writer(shard: Shard, sink: IO[bytes]) -> AbstractContextManager[Write]:
    if shard.format == "parquet":
        return parquet_writer(shard.file.name, sink)
    with open_bytes(shard.file.name) as stream:  # A BOM is written again, because Excel needs it.
        codec = codec_of(stream.peek(), shard.file.options.encoding)
    encode = codecs.getincrementalencoder(codec)("backslashreplace").encode
    extenders = {"jsonl": _records_with} | dict.fromkeys(["text", "kaldi", "fasttext"], _lines_with)
    extended = extenders.get(shard.format) or _Cells(shard)

    def write(part: Part, is_chosen: list[bool], added: pa.Table) -> None:
        if added.num_columns:
            sink.write(encode("".join(extended(part, is_chosen, added))))
        else:
            sink.write(encode("".join([part.head, *compress(part.lines, is_chosen)])))

    return nullcontext(write)


def _records_with(part: Part, is_chosen: list[bool], added: pa.Table) -> Iterator[str]:
    """The record's own bytes stay, so that no number or escape is spelled anew."""
    for line, fields in zip(compress(part.lines, is_chosen), added.to_pylist(), strict=True):
        record = line.rstrip()
        start = record[:-1] if record.endswith("}") else f'{{"text": {record}'
        comma = "" if start.strip() == "{" else ", "
        yield f"{start}{comma}{as_json(fields)[1:]}{line[len(record) :]}"


def _lines_with(part: Part, is_chosen: list[bool], added: pa.Table) -> Iterator[str]:
    for line, values in zip(compress(part.lines, is_chosen), rows_of([added]), strict=True):
        text = line.rstrip("\r\n")
        yield "\t".join([text, *map(as_text, values)]) + line[len(text) :]


class _Cells:
    """Writes the cells of CSV or TSV anew, under a header that has the added names too."""

    def __init__(self, shard: Shard) -> None:
        self._file, self._columns, self._head = shard.file, list[str](), ""

    def __call__(self, part: Part, is_chosen: list[bool], added: pa.Table) -> Iterator[str]:
        self._head = self._head or part.head
        ending = "\r\n" if "\r\n" in self._head else "\n"
        if not part.texts:
            if part.is_all and part.head.strip():
                yield self._separator.join([self._head.rstrip(), *added.column_names]) + ending
            return
        rows: list[str] = []
        write_row = csv_writer(rows.append, self._separator, ending).writerow
        if self._file.format == "unquoted-tsv":

            def write_row(cells: Iterable[str]) -> None:
                rows.append("\t".join(cells) + ending)

        if not self._columns:
            self._columns = names_of(part.original)
            write_row([*self._columns, *added.column_names])
        chosen = list(compress(part.original, is_chosen))
        if set(names_of(chosen)).difference(self._columns):
            raise InputError(f"{self._file.name} has a column without a name. Give it one.")
        for cells in cells_with(chosen, self._columns, added):
            write_row(map(as_text, cells))
        yield from rows

    @cached_property
    def _separator(self) -> str:
        file = self._file
        return separator_in(file.name, file.options) if file.format == "csv" else "\t"
