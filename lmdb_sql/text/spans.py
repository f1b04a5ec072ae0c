"""Finds where each token stands in the text that it was split from."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.patterns import compiled, table
from lmdb_sql.text.splitters import Sentences, splitter_of

# A character, with the marks, Korean vowels and finals, and formatting that may combine with it.
_CLUSTER = r"(?:\n|.)[\p{M}\x{1160}-\x{11FF}%s]*"
_SPACE = r"[\p{Z}\p{Cc}\x{200B}]"
_CHARACTER_SPACE = r"[\t\p{Zs}\x{0}▁]"
_WORD = re.compile(r"[^ \t]+")
# A sub-word is looked for within this many characters of the one before it.
_NEAR = 40


class Token(NamedTuple):
    """`text[start:end]` is the token as it was written. It is empty if that cannot be told."""

    word: str
    start: int
    end: int


def tokens_in(tokenizer: Tokenizer, codec: Codec, text: str) -> list[list[Token]]:
    """Returns the sentences of a text, as the tokenizer splits them."""
    sentences = splitter_of(tokenizer).sentences(codec.texts([text])[0] or "")
    if tokenizer.has_pieces:
        return _found(sentences, text, lambda piece: codec.join([piece]).strip().lstrip("#"))
    if tokenizer.has_literal_markers:
        return _between_spaces(sentences, text)
    return _counted(tokenizer, sentences, text)


def _between_spaces(sentences: Sentences, text: str) -> list[list[Token]]:
    """A line may have markers at its ends that are not among its tokens."""
    placed, remaining = [], iter(sentences)
    for line in re.finditer(r"[^\n\r]+", text):
        spans = [word.span() for word in _WORD.finditer(text, *line.span())]
        if "s>" in line[0]:
            first, last = (text[slice(*spans[at])] for at in (0, -1))
            spans = spans[first == "<s>" : len(spans) - (last == "</s>")]
        if spans:
            words = zip(next(remaining), spans, strict=True)
            placed.append([Token(word, *span) for word, span in words])
    return placed


def _counted(tokenizer: Tokenizer, sentences: Sentences, text: str) -> list[list[Token]]:
    """Each character of the normalised text is white space or in one token, so lengths suffice."""
    starts, ends = _characters(tokenizer, text)
    placed, done, end = [], 0, 0
    for words in sentences:
        tokens = []
        for word in words:
            if word == "▁" and tokenizer.has_characters:
                space = compiled(f"{_CHARACTER_SPACE}+", text).search(text, end)
                limit = max(end, starts[done]) if done < len(starts) else len(text)
                start, end = (min(place, limit) for place in space.span()) if space else (end, end)
            else:
                start = max(starts[done], end)
                done += len(word)
                end = ends[done - 1]
            tokens.append(Token(word, start, end))
        placed.append(tokens)
    return placed


def _characters(tokenizer: Tokenizer, text: str) -> tuple[list[int], list[int]]:
    """Returns where in the text each character of its tokens begins and ends."""
    if text.isascii() and tokenizer.is_prose:
        starts = [place for place, character in enumerate(text) if " " < character < "\x7f"]
        return starts, [place + 1 for place in starts]
    invisible = table(tokenizer.macros)["definitions"]["invisible"] if tokenizer.is_prose else ""
    starts, ends = [], []
    for cluster in compiled(_CLUSTER % invisible, text).finditer(text):
        size = _normalised_length(tokenizer, cluster[0])
        starts += [cluster.start()] * size
        ends += [cluster.end()] * size
    return starts, ends


@lru_cache(2**14)
def _normalised_length(tokenizer: Tokenizer, cluster: str) -> int:
    normalised = splitter_of(tokenizer).normalised(cluster)
    space = _SPACE if tokenizer.is_prose else "[▁\n\r]"
    return len(compiled(space, normalised).sub("", normalised))


def _found(sentences: Sentences, text: str, decoded: Callable[[str], str]) -> list[list[Token]]:
    """A sub-word may be part of a character, or be normalised in any way, so it may be missed."""
    placed, end = [], 0
    for pieces in sentences:
        tokens = []
        for piece in pieces:
            pattern = re.compile(re.escape(decoded(piece)), re.IGNORECASE)
            match = pattern.search(text, end, end + len(piece) + _NEAR)
            start, end = match.span() if match else (end, end)
            tokens.append(Token(piece, start, end))
        placed.append(tokens)
    return placed
