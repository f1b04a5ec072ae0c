"""Leaves out what Project Gutenberg puts before and after a book, also between joined books."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import counted, log

MAX_BOILERPLATE_LINES = 1000
_START = re.compile(
    r"\s*(\*{3} ?START OF (THE|THIS) (COPYRIGHTED )?PROJECT GUTENBERG|\*END[* ]THE SMALL PRINT)",
    re.IGNORECASE,
)
_END = re.compile(
    r"\s*(\*{3} ?)?End of (the |this )?(copyrighted )?Project Gutenberg(['’]s|,? E-?(book|text))",
    re.IGNORECASE,
)


def has_header(lines: list[str]) -> bool:
    return any(map(_START.match, lines[:MAX_BOILERPLATE_LINES]))


def without_boilerplate(runs: Iterable[list[str]], name: str) -> Iterator[list[str]]:
    runs = iter(runs)
    first = next(runs, [])
    runs = chain([first], runs)
    return _books(runs, name) if has_header(first) else runs


def _books(runs: Iterable[list[str]], name: str) -> Iterator[list[str]]:
    is_in_book = is_in_marker = False
    left_out = in_a_row = 0
    for run in runs:
        kept = []
        for line in run:
            # A long title carries the marker over to a second line.
            if _START.match(line) or (is_in_marker and line.rstrip().endswith("***")):
                is_in_book, is_in_marker, in_a_row = True, not line.rstrip().endswith("*"), 0
                kept.append("")
            elif is_in_book and not _END.match(line):
                is_in_marker = False
                kept.append(line)
                continue
            else:
                is_in_book, in_a_row = False, in_a_row + 1
            left_out += 1
            if in_a_row > MAX_BOILERPLATE_LINES:
                raise InputError(
                    f"{name} has more after the end of its Project Gutenberg book than a licence. "
                    "Split the file, or give `input_format='text'` to read all of it."
                )
        yield kept
    log.info(
        "Left out Project Gutenberg's header and licence, %s of %s (`input_format='text'` keeps "
        "them).",
        counted(left_out, "line"),
        name,
    )
