"""Kaldi's `text`: on each line the id of an utterance, then its words."""

from collections.abc import Iterator
from dataclasses import replace

from lmdb_sql.files.streams import shown, text_lines
from lmdb_sql.files.tables import passages
from lmdb_sql.text.passages import Passages, ReadOptions, Row


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    lines = text_lines(name, options.encoding)
    rows = (
        Row(number, {"id": fields[0], "text": fields[1].rstrip() if fields[1:] else None})
        for number, line in enumerate(lines, 1)
        if (fields := line.split(None, 1))
    )
    return passages(rows, shown(name), replace(options, text_column=None))
