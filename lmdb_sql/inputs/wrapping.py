"""Recognises hard-wrapped prose, and joins its lines into paragraphs."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lmdb_sql.inputs.passage import MAX_LINE_LENGTH
from lmdb_sql.inputs.streams import too_long

SAMPLE_LINES = 3000
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？؟۔।:]["'’”»)\]_*」]*$""")


def looks_wrapped(lines: list[str]) -> bool:
    """True only if most lines run to one margin and break in mid-sentence, and short ones do not.

    Transcripts, lists and text with a sentence a line each fail one of these.
    """
    sample = [line.rstrip() for line in lines[:SAMPLE_LINES]] + [""]
    lengths = sorted(len(line) for line in sample if line)
    continued = [(line, after.lstrip()) for line, after in pairwise(sample) if line and after]
    if len(continued) < 2:
        return False
    margin = lengths[int(len(lengths) * 0.95)]
    if not 25 <= margin <= 200:
        return False

    def is_full(line: str, after: str) -> bool:
        next_word = after.partition(" ")[0][:15]
        return len(line) + 1 + len(next_word) >= 0.8 * margin

    full = [(line, after) for line, after in continued if is_full(line, after)]
    short = [
        line for line, after in pairwise(sample) if line and not (after and is_full(line, after))
    ]
    broken = [after for line, after in full if not _ENDS_SENTENCE.search(line)]
    return (
        len(broken) >= 0.55 * len(continued)
        and sum(not after[0].isupper() for after in broken) >= 0.5 * len(broken)
        and sum(bool(_ENDS_SENTENCE.search(line)) for line in short) >= 0.4 * len(short)
    )


def paragraphs(line_runs: Iterable[list[str]], name: str) -> Iterator[list[str]]:
    """A paragraph ends at a blank line and at the end of the file."""
    pending: list[str] = []
    length = 0
    for lines in line_runs:
        finished = []
        for line in map(str.strip, lines):
            if line:
                pending.append(line)
                length += len(line) + 1
            elif pending:
                finished.append(" ".join(pending))
                pending, length = [], 0
        if length > MAX_LINE_LENGTH:
            raise too_long(f"A paragraph of {name} (--lines unwrapped keeps its lines apart)")
        yield finished
    if pending:
        yield [" ".join(pending)]
