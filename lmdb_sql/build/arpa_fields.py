"""Cuts the lines of an ARPA file into fields. Arrow does that several times as fast as SQL."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lmdb_sql.build.arpa_sections import SectionLines
from lmdb_sql.core.templates import ngram_key

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"


def fields_of(n: int, runs: list[SectionLines], file_words: pa.Array | None) -> pa.Table:
    """Prepares for `build/arpa/parse.sql`. A word becomes its place in `file_words`, from 1."""
    table = pa.concat_tables(map(_cut, runs or [SectionLines(n, 1, "")]))
    if file_words is None:
        return table
    key, size = ngram_key(n), len(table)
    # One call for all columns, because each call hashes the vocabulary.
    words = pa.chunked_array(
        [chunk for name in key for chunk in table[name].chunks], pa.large_string()
    )
    ids = pc.add(pc.index_in(words, file_words), pa.scalar(1, pa.int32()))
    table = table.drop_columns(key)
    for place, name in enumerate(key):
        table = table.append_column(name, ids.slice(place * size, size))
    return table


def _columns(n: int) -> dict[str, pa.DataType]:
    words = dict.fromkeys(reversed(ngram_key(n)), pa.large_string())
    return {"stated_prob": pa.float64(), **words, "stated_backoff": pa.float64()}


def _cut(run: SectionLines) -> pa.Table:
    # Bytes are replaced several times faster than characters.
    text = run.text.encode().replace(b"\t", b" ")
    table = _cut_uniform(run.n, text) or _cut_ragged(run.n, text)
    return table.set_column(0, "line_number", pc.add(table[0], run.first_number))


def _cut_uniform(n: int, text: bytes) -> pa.Table | None:
    """Is over twice as fast, but takes only sound lines that all have a weight, or all none."""
    width = text.count(b" ", 0, text.find(b"\n")) + 1
    if width not in (n + 1, n + 2):
        return None
    columns = _columns(n)
    try:
        table = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(
                use_threads=False, block_size=len(text), column_names=[*columns][:width]
            ),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                check_utf8=False, column_types=columns, null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    if any(column.null_count for column in table.columns):  # A blank line, or two spaces in a row.
        return None
    size = len(table)
    fields = table.columns if width == n + 2 else [*table.columns, pa.repeat(0.0, size)]
    return _table(n, pa.arange(0, size), pa.repeat(pa.scalar(width, pa.int32()), size), fields)


def _cut_ragged(n: int, text: bytes) -> pa.Table:
    lines = pc.split_pattern(
        pa.array([text], pa.large_binary()).view(pa.large_string()), "\n"
    ).values
    split = pc.split_pattern(lines, " ")
    # Runs of spaces leave empty fields, so the others are found by their places.
    is_filled = pc.greater(pc.binary_length(split.values), 0)
    filled = pc.indices_nonzero(is_filled)
    so_far = pc.cumulative_sum(is_filled.cast(pa.int32()))
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), so_far]).take(split.offsets)
    widths = pc.subtract(offsets[1:], offsets[:-1])
    has_fields = pc.greater(widths, 0)
    starts, widths = offsets[:-1].filter(has_fields), widths.filter(has_fields)

    def field(place: int) -> pa.Array:
        at = pc.if_else(pc.greater(widths, place), pc.add(starts, place), None)
        return split.values.take(filled.take(at))

    words = map(field, range(1, n + 1))
    fields = [_numbers(field(0)), *words, _numbers(field(n + 1).fill_null("0"))]
    return _table(n, pc.indices_nonzero(has_fields).cast(pa.int64()), widths, fields)


def _table(n: int, places: pa.Array, widths: pa.Array, fields: list[pa.Array]) -> pa.Table:
    return pa.table([places, widths, *fields], ["place", "width", *_columns(n)])


def _numbers(texts: pa.Array) -> pa.Array:
    """Gives NULL for a text that is not a number."""
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None).cast(pa.float64())
