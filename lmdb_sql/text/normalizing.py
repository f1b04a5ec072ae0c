"""What CCNet and datatrove do to a document before SentencePiece splits it.

Both remove line breaks with the other control characters, so a document is one sentence.
"""

import re
import unicodedata
from collections.abc import Callable

# Each ASCII spelling, with the marks that it replaces.
_PUNCTUATION = {
    '"': "«»“”„《》「」",
    "'": "´’",
    ",": "、，",
    ".": "。",
    ". ": "．",
    "...": "…",
    ":": "∶：",
    "-": "–━►",
    " - ": "—",
    **dict(zip("!%();?~<>[]", "！％（）；？～〈〉【】", strict=True)),
}
_REPLACED: dict[int, str | None] = {
    **{ord(mark): plain for plain, marks in _PUNCTUATION.items() for mark in marks},
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)]),
}
_DIGIT = re.compile(r"\d")
# The marks are those that may stand before a fraction.
_NUMBER = re.compile(r"\d+(?:[.,\u060c\u066b\u2396-\u2398]\d+)?")


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFD", text)
    accents = (ord(one) for one in set(decomposed) if unicodedata.category(one) == "Mn")
    return decomposed.translate(dict.fromkeys(accents))


def ccnet(text: str) -> str:
    """Each digit becomes 0."""
    return _DIGIT.sub("0", _without_accents(text.strip().lower())).translate(_REPLACED)


def datatrove(text: str) -> str:
    """Each number becomes a single 0."""
    return _without_accents(_NUMBER.sub("0", text.lower())).strip().translate(_REPLACED)


NORMALIZATIONS: dict[str, Callable[[str], str]] = {"ccnet": ccnet, "datatrove": datatrove}
