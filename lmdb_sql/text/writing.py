"""Tokens as prose, by what `schema/build/writing/` learnt from a model's corpus."""

import re
import unicodedata
from bisect import insort
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any

from lmdb_sql.core.constants import JOINS_LEFT, JOINS_RIGHT, PAIRED
from lmdb_sql.text.patterns import is_wordlike

_JOINS_LEFT, _JOINS_RIGHT = re.compile(JOINS_LEFT), re.compile(JOINS_RIGHT)
_CURLY = {"“": "“”", "”": "“”", "‘": "‘’", "’": "‘’"}


class Writer:
    def __init__(self, spellings: list[Any], spacings: list[Any], keeps_case: bool) -> None:
        self._cases: dict[tuple[str | None, ...], str] = {row[:3]: row[3] for row in spellings}
        self._spacings: dict[tuple[str | None, ...], bool] = {row[:2]: row[2] for row in spacings}
        self._has_capitals = not (keeps_case or (None, "<s>", None) in self._cases)
        self._sequels: dict[str, list[str]] = {}
        for first, second, _ in spacings:
            if first and first.endswith(" </s>"):
                insort(self._sequels.setdefault(first, []), second)

    def sequels(self, words: Sequence[str]) -> list[str]:
        """The words that always followed this sentence's stop at once, as in "type !roll"."""
        return self._sequels.get(" ".join([*words[-2:], "</s>"]), [])

    def is_only_a_sequel(self, word: str) -> bool:
        return (f"<s> {word}", None) in self._spacings

    def truecased(self, word: str, before: str, after: str | None = None) -> str:
        """`before` is the last word as it was written, or <s> until a sentence has a word."""
        known = self._cases.get
        usual = known((word, None, None), word)
        if before == "<s>":
            return known((word, before, None), capitalised(usual) if self._has_capitals else usual)
        return known((word, before, None)) or known((word, None, after), usual)

    def is_spaced(self, first: str, second: str) -> bool:
        key = _sign(first), second if first in PAIRED else _sign(second)
        return self._spacings.get(key, not (_JOINS_RIGHT.match(first) or _JOINS_LEFT.match(second)))

    def forms(self, words: Sequence[str], typed: Mapping[int, str]) -> list[str]:
        """The tokens of one sentence as they would be written, each with any space before it.

        `typed` has the written words that are given, by their places.
        """
        forms, before, is_open = list[str](), "<s>", dict[str, bool]()
        last: str | None = None  # A token, or the bracket that a quote acts as.
        gaps = self._known_gaps(words)
        for place, (word, after) in enumerate(zip(words, [*words[1:], "</s>"], strict=False)):
            cased, role = typed.get(place) or self.truecased(word, before, after), word
            has_space, starts_speech = gaps[place], False
            if word in PAIRED:
                opens = not is_open.get(word) and self._opens(word, last, after)
                if None not in (has_space, gaps[place + 1]) and has_space != gaps[place + 1]:
                    opens = bool(has_space)
                starts_speech = opens and word not in is_open and last in (",", ":")
                cased, role, is_open[word] = self._quote(word, opens), ")("[opens], opens
                if has_space is False and gaps[place + 1] is False and is_wordlike(after):
                    is_open[word] = False  # It joins two words, as in user_one.
            if has_space is None:
                has_space = last is not None and self._has_space(last, role)
            forms.append(" " * has_space + cased)
            last = role
            has_no_word = before == "<s>" and not is_wordlike(word)
            before = "<s>" if starts_speech or has_no_word else cased
        return forms

    def _known_gaps(self, words: Sequence[str]) -> list[bool | None]:
        """Whether the corpus always had a space before each token and the end, or never."""
        pairs = (self._spacings.get((" ".join(pair), None)) for pair in pairwise(words))
        return [None, *pairs, None]

    def _has_space(self, first: str, second: str) -> bool:
        return first != "(" and second != ")" and self.is_spaced(first, second)

    def _opens(self, quote: str, last: str | None, after: str) -> bool:
        if after == "</s>" or (after != "(" and not is_wordlike(after) and after not in PAIRED):
            return last is None
        is_possessive = quote == "'" and (last or "").endswith("s")
        return last is None or not (is_possessive or self.is_spaced(quote, after))

    def _quote(self, quote: str, opens: bool) -> str:
        """As the corpus has it at the start or the end of a sentence."""
        usual = self.truecased(quote, "")
        key = (quote, "<s>", None) if opens else (quote, None, "</s>")
        return self._cases.get(key) or _CURLY.get(usual, 2 * usual)[not opens]


def _sign(word: str) -> str | None:
    """None for an ordinary word."""
    return None if is_wordlike(word) and not _JOINS_LEFT.match(word) else word


def capitalised(word: str) -> str:
    return word[0].upper() + word[1:] if len(word[0].upper()) == 1 else word


def cased_like(letters: str, word: str, keeps_case: bool = False) -> str:
    """Gives a word the capitals and the apostrophe of the letters that were typed."""
    if not keeps_case and letters == letters.upper() and letters[1:] != letters[1:].lower():
        word = word.upper()
    elif not keeps_case and letters[:1] != letters[:1].lower():
        word = capitalised(word)
    if "İ" in letters and not keeps_case:  # Its small form is i, whose capital is another letter.
        pairs = zip_longest(letters, word, fillvalue="")
        word = "".join("İ" if (typed, own) == ("İ", "I") else own for typed, own in pairs)
    return word.replace("'", "’") if "’" in letters else word


def written_before(history: list[str], text: str) -> str:
    """Returns the `before` of `truecased`, from a sentence's tokens and the text so far."""
    if not any(map(is_wordlike, history[1:])):
        return "<s>"
    return text.rstrip()[-len(history[-1]) :] or history[-1]


def direction_of(text: str) -> str:
    """Returns "ltr" or "rtl", by the first letter, as Unicode's bidirectional algorithm does."""
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return "ltr" if next(kinds, "L") == "L" else "rtl"
