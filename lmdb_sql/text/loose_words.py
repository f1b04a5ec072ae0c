"""The words of a text without case, punctuation or markup, as `jobs/overlap/words.sql` has them."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from lmdb_sql.core.entities import unescaped
from lmdb_sql.core.templates import definitions_in
from lmdb_sql.text.patterns import compiled, lower

# An item that is shorter may well stand in a text by chance.
FEWEST_TO_LEAK = 8
# The runs of an item take memory in proportion.
MOST_TO_LEAK = 100
_REPEATED_LENGTH = 5
_SPACED = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))


@cache
def _patterns() -> dict[str, str]:
    return definitions_in("jobs/overlap/words.sql")


def loose_words(text: str) -> list[str]:
    patterns = _patterns()
    text = (
        lower(unicodedata.normalize("NFC", unescaped(text).replace("\0", " ")))
        .replace("ς", "σ")
        .replace("ß", "ss")
    )
    if "<" in text or "]" in text or "&" in text:
        text = compiled(patterns["markup"], text).sub(" ", text)
    text = compiled(patterns["inner"], text).sub(r"\1", text)
    if text.isascii():  # This is several times as fast as the pattern.
        return text.encode().translate(_SPACED).decode().split()
    return compiled(patterns["word"], text).findall(text)


def halves(words: Sequence[str]) -> list[int]:
    """Gives each word's size in halves of a word, as `_lmdb.halves` does."""
    text = "".join(words)
    if text.isascii():
        return [2] * len(words)
    is_cluster = compiled(_patterns()["cluster_start"], text).match
    return [1 if is_cluster(word) else 2 for word in words]


def ngrams(words: Sequence[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(n)), strict=False)


def repeated(words: Sequence[str]) -> float:
    """The share of a text's 5-grams that it has used before."""
    total = len(words) - _REPEATED_LENGTH + 1
    return 1 - len(set(ngrams(words, _REPEATED_LENGTH))) / total if total > 0 else 0.0
