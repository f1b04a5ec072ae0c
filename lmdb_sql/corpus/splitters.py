"""The macros of `schema/tokenizers/` in Python, for questions too small to be worth a statement."""

import re
import unicodedata
from functools import cache

from lmdb_sql.catalog.tokenizers import Tokenizer
from lmdb_sql.corpus.patterns import compiled, lower
from lmdb_sql.templates import definitions_in

Sentences = list[list[str]]

_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")


def _lines(text: str) -> list[str]:
    return text.replace("\r", "\n").split("\n")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\0", " "))


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return compiled(pattern, text).sub(replacement, text)


def _all_of(text: str, pattern: str) -> list[str]:
    return compiled(pattern, text).findall(text)


class Pieces:
    """Every splitter has these three methods. Sub-word tokens arrive split and packed."""

    def sentences(self, text: str) -> Sentences:
        return [sentence.split("\x1f") for sentence in text.split("\x1e") if sentence]

    def marked_sentences(self, text: str) -> Sentences:
        return self.sentences(text)

    def spelling(self, word: str) -> str:
        return word


Splitter = Pieces


class Whitespace(Splitter):
    def sentences(self, text: str) -> Sentences:
        sentences = self.marked_sentences(text)
        return list(filter(None, map(self._unmarked, sentences))) if "s>" in text else sentences

    def _unmarked(self, words: list[str]) -> list[str]:
        inner = words[words[0] == "<s>" : len(words) - (words[-1] == "</s>")]
        return ["<unk>" if word in ("<s>", "</s>") else word for word in inner]

    def marked_sentences(self, text: str) -> Sentences:
        if text.isprintable():  # One line, in which only a space is white.
            return [words] if (words := text.split()) else []
        lines = _lines(text.replace("\t", " "))
        return [words for line in lines if (words := list(filter(None, line.split(" "))))]

    def spelling(self, word: str) -> str:
        return word.strip(" \t")


class Chars(Splitter):
    def sentences(self, text: str) -> Sentences:
        return [list(line) for line in _lines(self.spelling(text)) if line not in ("", "▁")]

    def marked_sentences(self, text: str) -> Sentences:
        lines = _lines(self.spelling(re.sub("(?:(?<! ) +)?(</?s>) *", r"\1", text)))
        return [re.findall("</?s>|<unk>|.", line) for line in lines if line]

    def spelling(self, word: str) -> str:
        return _replaced(_composed(word), r"[\t\p{Zs}]+", "▁")


class Words1(Splitter):
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._keeps_case = tokenizer.keep_case
        self._defined = definitions_in(tokenizer.file, tokenizer="", keep_case=True)

    def sentences(self, text: str) -> Sentences:
        return self._split(text, "")

    def marked_sentences(self, text: str) -> Sentences:
        return self._split(text, "</?s>|<unk>|")

    def spelling(self, word: str) -> str:
        trimmed = _replaced(self._visible(word), r"^\p{Zs}+|\p{Zs}+$", "")
        return self._folded(trimmed.translate(_STRAIGHT_QUOTES))

    def _split(self, text: str, markers: str) -> Sentences:
        split = (self._words(one.translate(_STRAIGHT_QUOTES), markers) for one in self._cut(text))
        return list(filter(None, split))

    def _visible(self, text: str) -> str:
        if text.isascii():
            return text.replace("\0", " ")
        return _composed(_replaced(text, f"[{self._defined['invisible']}]", ""))

    def _cut(self, text: str) -> list[str]:
        return _all_of(self._visible(text), self._defined["sentence"])

    def _words(self, sentence: str, markers: str) -> list[str]:
        words = _all_of(sentence, f"{markers}{self._defined['word']}|{self._defined['sign']}")
        return list(map(self._folded, words))

    def _folded(self, text: str) -> str:
        return text if self._keeps_case else lower(text)


class Words(Words1):
    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        wide, narrow = self._defined["full_width"], self._defined["half_width"]
        self._as_typed: dict[int, int | str] = {
            **str.maketrans(wide + wide.upper(), narrow + narrow.upper()),
            **{ord(ligature[0]): ligature[1:] for ligature in self._defined["ligatures"].split()},
        }

    def _visible(self, text: str) -> str:
        if not text.isascii():
            text = _replaced(text, self._defined["wide_point"], r"\1.\2").translate(self._as_typed)
        return super()._visible(text)

    def _cut(self, text: str) -> list[str]:
        ended = _replaced(self._visible(text), self._defined["hidden_end"], "\\1\n\\2")
        return _all_of(ended, self._defined["sentence"])

    def _words(self, sentence: str, markers: str) -> list[str]:
        return _all_of(self._folded(sentence), markers + self._defined["word"])

    def _folded(self, text: str) -> str:
        if self._keeps_case or text.isascii():
            return super()._folded(text)
        folded = unicodedata.normalize("NFC", lower(text)).replace("ς", "σ")
        return _replaced(folded, self._defined["last_sigma"], r"\1ς\2") if "σ" in folded else folded


@cache
def splitter_of(tokenizer: Tokenizer) -> Splitter:
    if tokenizer.macros in ("words", "words_1"):
        return (Words if tokenizer.macros == "words" else Words1)(tokenizer)
    return {"whitespace": Whitespace, "chars": Chars, "pieces": Pieces}[tokenizer.macros]()
