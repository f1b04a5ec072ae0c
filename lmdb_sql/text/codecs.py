"""Prepares text for a tokenizer's macros, and joins tokens again. Only sub-words need preparing."""

from collections.abc import Callable

from lmdb_sql.core.errors import StoreError
from lmdb_sql.core.tokenizers import Tokenizer


class Codec:
    """Hands text to the tokenizer's macros as it is."""

    joins_without_spaces = False

    def texts(self, texts: list[str | None]) -> list[str | None]:
        return texts

    def contexts(self, contexts: list[str]) -> list[str]:
        return contexts

    def patterns(self, phrases: list[str]) -> list[str]:
        """Does what `contexts` does, but keeps * as a word of its own."""
        return phrases

    def words(self, words: list[str]) -> list[str]:
        return words

    def join(self, words: list[str]) -> str:
        return " ".join(words)

    def unknown_characters(self, text: str, is_known: Callable[[str], bool]) -> int:
        """Counts the characters that the tokenizer lacks, of which a whole run is one token.

        A run is left out if `is_known` says that the model has it as a word.
        """
        return 0


class CharacterCodec(Codec):
    joins_without_spaces = True

    def join(self, words: list[str]) -> str:
        return "".join(words).replace("▁", " ")


def codec_for(tokenizer: Tokenizer, definition: str | None = None) -> Codec:
    if tokenizer.digest is None:
        return CharacterCodec() if tokenizer.has_characters else Codec()
    if definition is None:
        raise StoreError("The store has lost its tokenizer. Restore it from a copy.")
    from lmdb_sql.text.pieces import PieceCodec

    return PieceCodec(definition)
