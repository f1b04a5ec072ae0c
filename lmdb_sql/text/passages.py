"""What every reader takes and gives, and the limits that all of them keep."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.parallel import in_batches

MAX_LINE_LENGTH = 2**27
"""Characters in a line, a joined paragraph, a cell or a JSON file."""
MAX_MARKUP_LENGTH = 2**24
"""Characters in a file of Markdown or subtitles, whose parsers need many bytes for each."""
MAX_NESTING = 100
HEADER_SEARCH_ROWS = 50


class Reading(TypedDict, total=False):
    """The keyword arguments of every function that reads files.

    Attributes:
        lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".
        encoding: The encoding of the files. The default is UTF-8.
        input_format: The format, such as "text" or "csv", if the extensions do not say it.
        text_column: The column of a table that has the text, or a path such as "post.body".
        sheet: The sheet of a workbook.
    """

    lines: str | None
    encoding: str | None
    input_format: str | None
    text_column: str | None
    sheet: str | None


@dataclass(frozen=True)
class ReadOptions:
    input_format: str | None = None
    encoding: str = "utf-8"
    lines: str = "auto"
    text_column: str | None = None
    sheet: str | None = None
    is_verbatim: bool = False
    """Whether spaces around cells, and rows of empty cells, are kept to be written out again."""
    wants_text: bool = True
    """If not, the rows of JSON and Parquet need no column of text, and have only `original`."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        """From a caller's keyword arguments, where None asks for the default."""
        for name in keywords.keys() - Reading.__annotations__:
            raise TypeError(f"There is no keyword argument {name!r}.")
        return cls(**{name: value for name, value in keywords.items() if value is not None})


class Passages(NamedTuple):
    """A run of lines or paragraphs of a text file, or of rows of a table."""

    texts: list[str | None]
    row_numbers: list[int] | None = None
    metadata: list[dict[str, Any]] | None = None
    original: Any = None
    """The whole rows of a table: an Arrow table where it has types, else a list of dicts."""
    starts_file: bool = False
    sheet: str | None = None
    weights: list[int] | None = None
    """How many times each row counts, if not once."""

    @property
    def counted_texts(self) -> list[str | None]:
        """A row of weight 0 has no text here, so that it counts nowhere."""
        if self.weights is None:
            return self.texts
        return [
            text if weight else None for text, weight in zip(self.texts, self.weights, strict=True)
        ]


def in_runs(texts: Iterable[str]) -> Iterator[Passages]:
    """The passages of one document, about a megabyte at a time."""
    runs = in_batches(texts, lambda text: len(text) + 1, 2**20)
    return (Passages([*run]) for run in runs if run)


class Row(NamedTuple):
    number: int
    cells: dict[str, Any]
    as_written: dict[str, Any] | None = None
    """The cells with the spaces that reading takes off."""


def too_long(what: str) -> InputError:
    return InputError(f"{what} is longer than {MAX_LINE_LENGTH:,} characters. Split it up.")
