"""Text files: a passage for each line, or for each paragraph if the lines are hard-wrapped."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lmdb_sql.inputs.passage import Passages, ReadOptions
from lmdb_sql.inputs.streams import NotTextError, shown, text_chunks
from lmdb_sql.inputs.wrapping import looks_wrapped, paragraphs
from lmdb_sql.reporting import log

_ARPA_HEADER = re.compile(r"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    chunks = text_chunks(name, options.encoding)
    first = next(chunks, "")
    if not first:
        return
    if _ARPA_HEADER.search(first, 0, 20_000):
        raise NotTextError(
            f"{shown(name)} is a language model in ARPA format, not a text: see `import-arpa`."
        )
    runs: Iterable[list[str]] = map(_lines, chain([first], chunks))
    if options.lines == "wrapped":
        runs = paragraphs(runs, shown(name))
    elif options.lines == "auto" and looks_wrapped(_lines(first)):
        log.info(
            "%s is hard-wrapped, so its lines are joined into paragraphs "
            "(--lines unwrapped keeps them apart).",
            shown(name),
        )
        runs = paragraphs(runs, shown(name))
    for run in runs:
        yield Passages(list(run))


def _lines(chunk: str) -> list[str]:
    return chunk.removesuffix("\n").split("\n")
