"""Text files: a passage for each line, or for each paragraph whose lines are hard-wrapped."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lmdb_sql.files import fasttext
from lmdb_sql.files.gutenberg import without_boilerplate
from lmdb_sql.files.lookalikes import refuse_lookalikes
from lmdb_sql.files.streams import line_runs, shown
from lmdb_sql.files.wrapping import Unwrapper
from lmdb_sql.text.passages import Passages, ReadOptions


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    return parse(line_runs(name, options.encoding), shown(name), options)


def parse(runs: Iterable[list[str]], name: str, options: ReadOptions) -> Iterator[Passages]:
    runs = iter(runs)
    first = next(runs, [])
    runs = chain([first], runs)
    if options.input_format is None:
        if fasttext.has_labels(first):
            yield from fasttext.parse(runs, name, options)
            return
        refuse_lookalikes(first, name)
    yield from paragraphs(runs, name, options)


def paragraphs(runs: Iterable[list[str]], name: str, options: ReadOptions) -> Iterator[Passages]:
    if options.input_format is None:
        runs = without_boilerplate(runs, name)
    unwrapper = Unwrapper(options.lines, name)
    for run in filter(None, unwrapper.runs(runs)):
        yield Passages(list(run))
    unwrapper.report()
