"""Sub-word tokens packed for `text/pieces.sql`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any

from lmdb_sql.core.constants import LITERAL_STAR, MARKERS
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.piece_libraries import library_for

_BETWEEN_SENTENCES, _BETWEEN_PIECES = "\x1e", "\x1f"
_LINE_BREAK = re.compile(r"[\n\r\x1e]")
_MARKER = re.compile(r"(</?s>|<unk>)")


class PieceCodec(Codec):
    joins_without_spaces = True

    def __init__(self, definition: str) -> None:
        self._definition = definition
        self._library = library_for(definition)
        self._unknown = {*MARKERS, self._library.unknown}

    def __reduce__(self) -> tuple[Any, ...]:
        return PieceCodec, (self._definition,)

    def _lines(self, text: str) -> list[str]:
        normalize = self._library.normalize
        lines = [normalize(text)] if normalize else _LINE_BREAK.split(text)
        return [line for line in lines if line.strip()]

    def _pieces(self, lines: list[str]) -> list[list[str]]:
        encoded = self._library.encode([line.replace(_BETWEEN_PIECES, " ") for line in lines])
        return [["<unk>" if piece in self._unknown else piece for piece in row] for row in encoded]

    def texts(self, texts: list[str | None]) -> list[str | None]:
        split = [self._lines(text or "") for text in texts]
        packed = map(
            _BETWEEN_PIECES.join, self._pieces([line for lines in split for line in lines])
        )
        return [
            None if text is None else _BETWEEN_SENTENCES.join(next(packed) for _ in lines)
            for text, lines in zip(texts, split, strict=True)
        ]

    def contexts(self, contexts: list[str]) -> list[str]:
        return [_BETWEEN_SENTENCES.join(map(self._marked, self._lines(text))) for text in contexts]

    def patterns(self, phrases: list[str]) -> list[str]:
        return [_BETWEEN_SENTENCES.join(map(self._starred, self._lines(text))) for text in phrases]

    def _starred(self, line: str) -> str:
        packed = (
            part
            if part == "*"
            else self._marked(part.replace("\\*", "*")).replace("*", LITERAL_STAR)
            for part in re.split(r" ?(?<!\\)(\*)", line)
        )
        return _BETWEEN_PIECES.join(filter(None, packed))

    def _marked(self, line: str) -> str:
        parts = _MARKER.split(re.sub(" *(</?s>) *", r"\1", line))
        split = [[part] if part in MARKERS else self._pieces([part])[0] for part in parts if part]
        return _BETWEEN_PIECES.join(piece for pieces in split for piece in pieces)

    def words(self, words: list[str]) -> list[str]:
        return list(map(self._piece_named, words))

    def _piece_named(self, word: str) -> str:
        """Finds the piece that a word means, whether it is spelled as a piece or as plain text."""
        if word in MARKERS:
            return word
        # SentencePiece marks the start of a word, which is what people mean by one.
        if self._library.marks_starts and word[:1].isalnum() and self._known_piece(f"▁{word}"):
            return f"▁{word}"
        bare = word.removeprefix("##") if self._library.marks_starts else word
        if known := self._known_piece(word) or self._known_piece(bare):
            return known
        if self._library.spells_unknown and self._pieces([bare])[0][-1:] == [bare]:
            return bare
        return self._marked(word)

    def _known_piece(self, piece: str) -> str | None:
        if piece not in self._library.ids:
            return None
        return "<unk>" if piece in self._unknown else piece

    def unknown_characters(self, text: str, is_known: Callable[[str], bool]) -> int:
        if not self._library.marks_starts:
            return 0
        known = self._library.ids
        if self._library.spells_unknown:
            pieces = (piece for line in self._pieces(self._lines(text)) for piece in line)
            return sum(len(piece) for piece in pieces if piece not in known and not is_known(piece))
        letters = Counter(unicodedata.normalize("NFKC", "".join(text.split())))
        return sum(
            times
            for letter, times in letters.items()
            if letter not in known and letter.lower() not in known
        )

    def join(self, words: list[str]) -> str:
        return self._library.decode(words)
