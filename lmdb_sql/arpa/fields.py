"""Cuts the lines of an ARPA file into fields. Arrow does that twice as fast as SQL."""

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.arpa.sections import Lines
from lmdb_sql.templates import ngram_key

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"


def fields_of(n: int, runs: list[Lines], spellings: pa.Array | None) -> pa.Table:
    """The input of `arpa/parse.sql`. Words become their places among `spellings`, from 1."""
    # Bytes are replaced several times faster than characters.
    texts = pa.array([run.text.encode().replace(b"\t", b" ") for run in runs], pa.large_binary())
    lines = pc.split_pattern(texts.view(pa.large_string()), "\n")
    ranges = (
        pa.arange(run.first_number, run.first_number + len(its))
        for run, its in zip(runs, lines, strict=True)
    )
    numbers = pa.concat_arrays([pa.arange(0, 0), *ranges])
    split = pc.split_pattern(lines.values, " ")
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

    words = pa.chunked_array(map(field, range(n, 0, -1)))
    if spellings is not None:
        words = pc.add(pc.index_in(words, spellings), pa.scalar(1, pa.int32()))
    size = len(starts)
    return pa.table(
        {
            "line_number": numbers.filter(has_fields),
            "width": widths,
            "stated_prob": _numbers(field(0)),
            "stated_backoff": _numbers(field(n + 1).fill_null("0")),
            **{name: words.slice(at * size, size) for at, name in enumerate(ngram_key(n))},
        }
    )


def _numbers(texts: pa.Array) -> pa.Array:
    """NULL for a text that is none."""
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None).cast(pa.float64())
