"""The files that are filtered. Each row is read with all that it takes to write it again."""

import io
import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.fields import field_in, field_text
from lmdb_sql.core.options import Paths
from lmdb_sql.core.reporting import log
from lmdb_sql.files.fasttext import has_labels
from lmdb_sql.files.json_records import parse_json_lines
from lmdb_sql.files.lookalikes import refuse_lookalikes
from lmdb_sql.files.reading import InputFile, input_files, names_in
from lmdb_sql.files.streams import text_chunks
from lmdb_sql.files.wrapping import has_wrapped_lines, unwrapped_cells
from lmdb_sql.text.passages import Passages, ReadOptions

_NO_ROWS = Passages([])
_FORMATS = ("jsonl", "json", "parquet", "text", "csv", "tsv", "unquoted-tsv", "kaldi", "fasttext")


class Part(NamedTuple):
    """Some rows of a shard."""

    texts: list[str | None]
    labels: list[str | None]
    lines: list[str]
    """Each row as it was written, with its line end. Parquet has none."""
    original: Any
    """The rows with their columns, as `Passages` has them. Lines of text have None."""
    head: str = ""
    """What stands before these rows, such as the header of CSV."""
    is_all: bool = False
    """Whether the shard has nothing but that head."""


@dataclass(frozen=True)
class Shard:
    file: InputFile
    name: str
    """The name of its output: its path within the folder that was given, or else its own name."""

    @property
    def format(self) -> str:
        """Large data sets often call JSON Lines `.json`."""
        return "jsonl" if self.file.format == "json" else self.file.format

    def parts(self, by: str | None) -> Iterator[Part]:
        readers = {"jsonl": self._json_lines, "text": self._text, "parquet": self._parquet}
        is_first = True
        for run, lines, head in readers.get(self.format, self._delimited)():
            labels: list[str | None] = [None] * len(run.texts)
            if by:
                own = field_text(self.file.name) if by == "source" else None
                labels = [field_in(row, by) or own for row in run.metadata or [{}] * len(labels)]
                if is_first and labels and not any(labels):
                    raise InputError(
                        f"{self.file.name} has no {by!r} in its first rows, by which the group "
                        "would score them. To score all by one member, give `label=`."
                    )
                is_first = is_first and not labels
            yield Part(run.texts, labels, lines, run.original, head, run is _NO_ROWS)

    def _line_runs(self) -> Iterator[list[str]]:
        chunks = text_chunks(self.file.name, self.file.options.encoding, newline="")
        return (io.StringIO(chunk, newline="").readlines() for chunk in chunks)

    def _text(self) -> Iterator[tuple[Passages, list[str], str]]:
        for place, lines in enumerate(self._line_runs()):
            texts = [line.rstrip("\r\n") for line in lines]
            if place == 0 and self.file.options.input_format is None:
                if has_labels(texts):
                    yield from self._delimited()
                    return
                self._check_text(texts)
            yield Passages([*texts]), lines, ""

    def _check_text(self, first: list[str]) -> None:
        if first and re.fullmatch(r'\{\s*".*}\s*', first[0]):
            raise InputError(
                f"{self.file.name} looks like JSON Lines. Give `input_format='jsonl'`, or text."
            )
        refuse_lookalikes(first, self.file.name)
        if has_wrapped_lines(iter(first)):
            log.warning(
                "%s has hard-wrapped lines, but each line is scored alone, and a test item that "
                "runs over two is missed. Put each document on one line, or in JSON Lines.",
                self.file.name,
            )

    def _parquet(self) -> Iterator[tuple[Passages, list[str], str]]:
        return ((run, [], "") for run in self.file.read())

    def _json_lines(self) -> Iterator[tuple[Passages, list[str], str]]:
        name, options, waiting = self.file.name, self.file.options, deque[str]()

        def keeping() -> Iterator[str]:
            for number, line in enumerate(chain.from_iterable(self._line_runs()), 1):
                if number == 1 and self.file.format == "json" and line.lstrip().startswith("["):
                    raise InputError(f"{name} is one JSON list. Save it as JSON Lines first.")
                if not line.isspace():
                    waiting.append(line)
                yield line

        last = 0
        for run in unwrapped_cells(parse_json_lines(keeping(), name, options), options.lines, name):
            for number in run.row_numbers or []:
                if number == last:
                    raise InputError(f"Line {number:,} of {name} holds more than one record.")
                last = number
            yield run, [waiting.popleft() for _ in run.texts], ""

    def _delimited(self) -> Iterator[tuple[Passages, list[str], str]]:
        """A row's lines are those from its number up to that of the next."""
        lines, start = chain.from_iterable(self._line_runs()), 1
        nothing = [Passages([])]
        for run, following in pairwise(chain(nothing, self.file.read(), nothing)):
            taken = []
            for end in [*(run.row_numbers or [])[1:], (following.row_numbers or [0])[0]]:
                taken.append("".join(islice(lines, end - start if end else None)))
                start = end
            if run.texts:
                yield run, taken, ""
            else:
                yield run if following.texts else _NO_ROWS, [], taken[0]


def shards_in(paths: Paths, options: ReadOptions) -> list[Shard]:
    """Lists the shards. The caller has already fitted `options.lines` to the model."""
    shards: dict[str, Shard] = {}
    for given in names_in(paths):
        for file in input_files(given, replace(options, is_verbatim=True), True, None):
            name = os.path.relpath(file.name, given) if file.is_in_folder else Path(given).name
            if file.path is None:
                raise UsageError("A filter reads files, each of which it writes again; not a pipe.")
            if file.format not in _FORMATS:
                problem = f"{file.name} is not JSON Lines, Parquet, CSV, TSV or lines of text"
                if not file.is_in_folder:
                    raise UsageError(f"{problem}, so it cannot be written again row by row.")
                log.warning("Skipped: %s.", problem)
            elif shards.setdefault(name, Shard(file, name)).file.path != file.path:
                raise UsageError(
                    f"{shards[name].file.name} and {file.name} would both be written as {name}. "
                    "Give the folder that holds both."
                )
    if not shards:
        raise UsageError("There is no file to filter.")
    return list(shards.values())
