"""The units of a recogniser's errors: words, or characters in scripts that have no spaces."""

import unicodedata
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.core.scripts import UNSPACED
from lmdb_sql.text.arrow import strings

_UNSPACED = f"[{UNSPACED}]"
# Apostrophes, quotes and hyphens as a keyboard has them. A hint where to break a line is nothing.
_AS_TYPED = str.maketrans("‘’‚‛ʼ“”„‟\u2010\u2011", "'" * 5 + '"' * 4 + "--", "\xad\u200b")


def words_of(texts: Sequence[str]) -> list[list[str]]:
    """Splits texts into those units. Case, typography and an accent's encoding are no errors."""
    typed = (text.casefold().translate(_AS_TYPED) for text in texts)
    folded = strings([unicodedata.normalize("NFC", text) for text in typed])
    spaced = pc.replace_substring_regex(folded, _UNSPACED, r" \0 ")
    return [text.split() for text in spaced.to_pylist()]


def name_of_rate(references: pa.ChunkedArray) -> str:
    if pc.any(pc.match_substring_regex(references, _UNSPACED)).as_py():
        return "Error rate, by character in scripts without spaces"
    return "Word error rate"
