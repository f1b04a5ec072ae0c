"""The macros of `schema/text/` in Python, which needs no database and is faster."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.text.dfa_runner import STRAIGHT_QUOTES, runner_for
from lmdb_sql.text.patterns import compiled, lower, table
from lmdb_sql.text.strings import whole_characters

if TYPE_CHECKING:
    import pyarrow as pa

Sentences = list[list[str]]


def _lines(text: str) -> list[str]:
    return text.replace("\r", "\n").split("\n")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\0", " "))


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return compiled(pattern, text).sub(replacement, text)


def _ended(texts: Iterable[str | None]) -> str:
    """Joins the texts into one string, with a NUL after each."""
    return "\0".join([*(text or "" for text in texts), ""])


def _cut_at_nuls(ended: str, texts: Sequence[str | None]) -> "pa.LargeStringArray":
    """Takes apart the results for these texts. `pa.array` would take time to import pandas."""
    import numpy as np
    import pyarrow as pa

    from lmdb_sql.text.arrow import strings

    try:
        data = ended.encode()
    except UnicodeEncodeError:
        data = whole_characters(ended).encode()
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
    if len(ends) > len(texts):  # Only texts that stay as they are can have NULs of their own.
        return strings(texts)
    offsets = np.append(0, ends - np.arange(len(texts)))
    is_valid = np.packbits(np.array([text is not None for text in texts], bool), bitorder="little")
    buffers = map(pa.py_buffer, (offsets, data.replace(b"\0", b""), is_valid))
    return pa.LargeStringArray.from_buffers(len(texts), *buffers)


class Splitter:
    """Splits sub-word tokens, which arrive packed. Every other tokenizer has a subclass."""

    def sentences(self, text: str) -> Sentences:
        return [sentence.split("\x1f") for sentence in text.split("\x1e") if sentence]

    def marked_sentences(self, text: str) -> Sentences:
        return self.sentences(text)

    def normalised(self, word: str) -> str:
        return word

    def packed(self, texts: Sequence[str | None]) -> "pa.LargeStringArray":
        """A string for each text, with spaces between its tokens and \\n between its sentences.

        Text under `whitespace` and sub-word tokens are packed already, and stay as they are.
        """
        return _cut_at_nuls(_ended(texts), texts)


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

    def normalised(self, word: str) -> str:
        return word.strip(" \t")


class Chars(Splitter):
    def sentences(self, text: str) -> Sentences:
        return [list(line) for line in _lines(self.normalised(text)) if line not in ("", "▁")]

    def marked_sentences(self, text: str) -> Sentences:
        lines = _lines(self.normalised(re.sub("(?:(?<! ) +)?(</?s>) *", r"\1", text)))
        return [re.findall("</?s>|<unk>|.", line) for line in lines if line]

    def normalised(self, word: str) -> str:
        return _replaced(_composed(word), r"[\t\p{Zs}]+", "▁")

    def packed(self, texts: Sequence[str | None]) -> "pa.LargeStringArray":
        return _cut_at_nuls(_ended(text and self._packed(text) for text in texts), texts)

    def _packed(self, text: str) -> str:
        if text.isprintable() and "  " not in text:  # One line, in which only a space is white.
            line = _composed(text).replace(" ", "▁")
            return "" if line == "▁" else line.replace("", " ")[1:-1]
        return "\n".join(map(" ".join, self.sentences(text)))


class Words1(Splitter):
    """Runs the automata that `write_tables.py` made of the tokenizer's patterns."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._macros, self._lowers = tokenizer.macros, not tokenizer.keep_case
        self._defined: dict[str, str] = table(tokenizer.macros)["definitions"]
        self._invisible = compiled(f"[{self._defined['invisible']}]", "")

    def sentences(self, text: str) -> Sentences:
        return self._unpacked(text, "word")

    def marked_sentences(self, text: str) -> Sentences:
        return self._unpacked(text, "marked")

    def normalised(self, word: str) -> str:
        trimmed = _replaced(self.visible(word), r"^\p{Zs}+|\p{Zs}+$", "").translate(STRAIGHT_QUOTES)
        return self._after_lowering(lower(trimmed)) if self._lowers else trimmed

    def packed(self, texts: Sequence[str | None]) -> "pa.LargeStringArray":
        return self.packed_visible([text and self.visible(text) for text in texts])

    def packed_visible(self, texts: Sequence[str | None]) -> "pa.LargeStringArray":
        """Does what `packed` does, for texts that have been through `visible`."""
        return _cut_at_nuls(self._split(_ended(texts), "word"), texts)

    def visible(self, text: str) -> str:
        if text.isascii():
            return text.replace("\0", " ")
        return _composed(self._invisible.sub("", text))

    def _unpacked(self, text: str, pattern: str) -> Sentences:
        packed = self._split(self.visible(text) + "\0", pattern)[:-1]
        return [sentence.split(" ") for sentence in packed.split("\n")] if packed else []

    def _split(self, texts: str, pattern: str) -> str:
        """Packs texts that each end in a NUL, which `visible` leaves nowhere else."""
        run, macros = runner_for(len(texts)), self._macros
        sentence, word = run.automaton(macros, "sentence"), run.automaton(macros, pattern)
        codes = run.joined(run.codes(texts), sentence, run.shifts(True, False), "\n")
        return run.text(run.joined(codes, word, run.shifts(False, self._lowers), " "))

    def _after_lowering(self, text: str) -> str:
        return text


class Words(Words1):
    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        wide, narrow = self._defined["full_width"], self._defined["half_width"]
        self._as_typed: dict[int, int | str] = {
            **str.maketrans(wide + wide.upper(), narrow + narrow.upper()),
            **{ord(ligature[0]): ligature[1:] for ligature in self._defined["ligatures"].split()},
        }
        self._untyped = re.compile(f"[{''.join(map(chr, self._as_typed))}]")

    def visible(self, text: str) -> str:
        if not text.isascii() and self._untyped.search(text):
            text = _replaced(text, self._defined["wide_point"], r"\1.\2").translate(self._as_typed)
        return Words1.visible(self, text)

    def _split(self, texts: str, pattern: str) -> str:
        run, macros = runner_for(len(texts)), self._macros
        ends = run.automaton(macros, "hidden_end"), run.automaton(macros, "after_hidden_end")
        sentence, word = run.automaton(macros, "sentence"), run.automaton(macros, pattern)
        codes = run.broken(run.codes(texts), *ends)
        codes = run.joined(codes, sentence, run.shifts(True, self._lowers), "\n")
        if self._lowers and not texts.isascii():
            lowered = run.text(codes)
            if (folded := self._after_lowering(lowered)) is not lowered:
                codes = run.codes(folded)
        return run.text(run.joined(codes, word, run.shifts(False, False), " "))

    def _after_lowering(self, text: str) -> str:
        folded = unicodedata.normalize("NFC", text).replace("ς", "σ")
        return _replaced(folded, self._defined["last_sigma"], r"\1ς\2") if "σ" in folded else folded


@cache
def splitter_of(tokenizer: Tokenizer) -> Splitter:
    if tokenizer.macros in ("words", "words_1"):
        return (Words if tokenizer.macros == "words" else Words1)(tokenizer)
    return {"whitespace": Whitespace, "chars": Chars, "pieces": Splitter}[tokenizer.macros]()
