"""Finds the sections of an ARPA file. The n-gram lines pass through in bulk."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.options import MAX_ORDER

_HEADING = re.compile(r"[ \t]*\\(data\\|end\\|([0-9]{1,9})-grams:)[ \t]*(\n|\Z)", re.IGNORECASE)
_IRSTLM = re.compile(r"\s*([iq]{1,2}ARPA)\b")
_COUNT = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})", re.IGNORECASE)


class SectionLines(NamedTuple):
    n: int
    first_number: int
    text: str


def _pieces(chunks: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """Yields runs of lines and single headings, each with the number of its first line."""
    for number, chunk in chunks:
        start = position = 0
        while (slash := chunk.find("\\", position)) >= 0:
            line_start = chunk.rfind("\n", 0, slash) + 1
            position = chunk.find("\n", slash) + 1 or len(chunk)
            if heading := _HEADING.match(chunk, line_start):
                yield number, chunk[start:line_start], None
                number += chunk.count("\n", start, line_start)
                yield number, "", heading
                number, start = number + 1, position
        yield number, chunk[start:], None


class Sections:
    """Iterating yields the n-gram lines. `declared` is then the header's count for each order."""

    def __init__(self, chunks: Iterable[tuple[int, str]], name: str) -> None:
        self._chunks = chunks
        self._name = name
        self.declared: list[int] = []
        self._last_piece = (1, "")

    @property
    def last_number(self) -> int:
        """The number of the last line that has been read."""
        number, text = self._last_piece
        return number + text.count("\n", 0, -1)

    def fault(self, number: int, what: str) -> InputError:
        return InputError(f"Line {number:,} of {self._name} {what}. Nothing was stored.")

    def __iter__(self) -> Iterator[SectionLines]:
        n = 0
        # The last \data\ so far, with its lines. A preamble may quote one, with no real counts.
        header: list[tuple[int, str]] | None = None
        complaint = None
        pieces = _pieces(self._chunks)
        for number, text, heading in pieces:
            if text or heading:
                self._last_piece = number, text
            if not heading:
                if number == 1 and (dialect := _IRSTLM.match(text)):
                    raise InputError(
                        f"{self._name} is in IRSTLM's own format {dialect[1]}, whose numbers mean "
                        "something else. Convert it with `compile-lm --text=yes IN OUT`."
                    )
                if n and text and not text.isspace():
                    yield SectionLines(n, number, text)
                elif not n and header is not None and len(header) < 1000:
                    lines = enumerate(map(str.strip, text.split("\n")), number)
                    header += [(at, line) for at, line in lines if line]
            elif not n:
                if header is not None and heading[2] == "1":
                    complaint = self._read_counts(header, number)
                    n = int(complaint is None)
                header = [] if heading[1].lower() == "data\\" else None
            elif heading[1].lower() == "end\\":
                for later, _, another in pieces:
                    if another and another[2]:
                        raise self.fault(later, "belongs to a second model, after \\end\\")
                return
            elif heading[2] and n < int(heading[2]) <= len(self.declared):
                n = int(heading[2])
            else:
                raise self.fault(number, "has a heading that is out of order or not in the header")
        if n:
            raise self.fault(
                self.last_number, "is its last, but not \\end\\: the file is truncated"
            )
        if header:
            raise self.fault(self.last_number, "is its last, but no \\1-grams: came before it")
        raise complaint or InputError(
            f"{self._name} is not an ARPA file: it has no line \\data\\ with counts and 1-grams."
        )

    def _read_counts(self, header: list[tuple[int, str]], heading: int) -> InputError | None:
        self.declared = []
        for number, line in header or [(heading, "")]:
            count = _COUNT.fullmatch(line)
            if not count or int(count[1]) != len(self.declared) + 1:
                return self.fault(number, f"should read `ngram {len(self.declared) + 1}=COUNT`")
            if int(count[1]) > MAX_ORDER:
                return self.fault(number, f"has an order above the highest, {MAX_ORDER}")
            self.declared.append(int(count[2]))
        return None
