"""fastText's training files: on each line a text and its labels, such as `__label__spam`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from lmdb_sql.files.lookalikes import SAMPLE_LINES
from lmdb_sql.files.streams import line_runs, shown
from lmdb_sql.files.tables import passages
from lmdb_sql.text.passages import Passages, ReadOptions, Row

_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){_PREFIX}(\S+)\s*")


def has_labels(lines: list[str]) -> bool:
    """Says whether most of the first lines begin or end with a label."""
    sample = [line.strip() for line in lines[:SAMPLE_LINES] if line.strip()]
    labelled = sum(
        line.startswith(_PREFIX) or line.rsplit(None, 1)[-1].startswith(_PREFIX)
        for line in sample
        if _PREFIX in line
    )
    return labelled > len(sample) / 2


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    return parse(line_runs(name, options.encoding), shown(name), options)


def parse(runs: Iterable[list[str]], name: str, options: ReadOptions) -> Iterator[Passages]:
    lines = enumerate(chain.from_iterable(runs), 1)
    rows = (_row(number, line) for number, line in lines if line.strip())
    return passages(rows, name, replace(options, text_column=None))


def _row(number: int, line: str) -> Row:
    labels = _LABEL.findall(line)
    label = labels[0] if len(labels) == 1 else labels or None
    return Row(number, {"label": label, "text": _LABEL.sub("", line).strip() or None})
