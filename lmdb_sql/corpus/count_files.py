"""Writes the counts of a corpus to a file: a table, or SRILM's format."""

from collections.abc import Callable

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MAX_ORDER, check_integer
from lmdb_sql.files.table_writers import TABLE_FORMATS, output_format, write_tables
from lmdb_sql.files.text_rows import rows_of
from lmdb_sql.files.writing import Target, whole_file

_SRILM_FORMATS = ("counts", "txt")


def write_counts(
    file: Target, ngrams_of: Callable[..., pa.Table], n: int, raw: bool, has_groups: bool
) -> None:
    if output_format(file, TABLE_FORMATS + _SRILM_FORMATS) in TABLE_FORMATS:
        write_tables(file, [ngrams_of(n)], raw)
        return
    if has_groups:
        raise UsageError("SRILM's format has no place for the groups of `by=`. Write a table.")
    # As `ngram-count -write` lists them: every order up to n, and <s> too.
    with whole_file(file) as sink:
        for order in range(1, check_integer("n", n, 1, MAX_ORDER) + 1):
            for context, word, count, _ in rows_of([ngrams_of(order, all=True)]):
                if order == 1 and word == "</s>":
                    sink.write(f"<s>\t{count}\n".encode())
                sink.write(f"{context}{' ' * (order > 1)}{word}\t{count}\n".encode())
