"""The list of tokenizers. Each is defined once, as macros, in `schema/text/`."""

from dataclasses import dataclass, replace

from lmdb_sql.core.errors import UsageError

HF_PREFIX, SP_PREFIX = "hf:", "sp:"
SENTENCEPIECE_PREFIXES = (SP_PREFIX, "ccnet:", "datatrove:")
"""The last two normalise the text first, as `text/normalizing.py` has it."""


@dataclass(frozen=True)
class Tokenizer:
    name: str
    macros: str
    keep_case: bool = True
    is_prose: bool = False
    """Whether it finds the sentences in running text, and loses how their words were written."""
    has_literal_markers: bool = False
    characters_per_token: int = 5
    rare_length: int = 8
    """So many tokens in a row seldom recur by chance."""
    digest: str | None = None
    """The key of a sub-word tokenizer's definition in the store."""

    @property
    def file(self) -> str:
        return f"text/{self.macros}.sql"

    @property
    def schema(self) -> str:
        return f"_lmdb_{self.macros}{'' if self.keep_case else '_lower'}"

    @property
    def has_words(self) -> bool:
        return self.macros not in ("chars", "pieces")

    @property
    def has_pieces(self) -> bool:
        return self.macros == "pieces"

    @property
    def has_characters(self) -> bool:
        return self.macros == "chars"

    def splits_like(self, other: "Tokenizer") -> bool:
        return (self.schema, self.digest) == (other.schema, other.digest)

    def __str__(self) -> str:
        return self.name + " with `keep_case=True`" * (self.keep_case and self.is_prose)


_PIECES = Tokenizer(f"{HF_PREFIX}NAME_OR_PATH", "pieces")
TOKENIZERS = [
    Tokenizer("words", "words", keep_case=False, is_prose=True),
    Tokenizer("words", "words", is_prose=True),
    Tokenizer("words-1", "words_1", keep_case=False, is_prose=True),
    Tokenizer("words-1", "words_1", is_prose=True),
    Tokenizer("whitespace", "whitespace", has_literal_markers=True),
    Tokenizer("chars", "chars", characters_per_token=1, rare_length=16),
    _PIECES,
]


def tokenizer_named(name: str, keep_case: bool, digest: str | None = None) -> Tokenizer:
    """Only `words` changes case, so `keep_case` means nothing to the others."""
    if name.startswith((HF_PREFIX, *SENTENCEPIECE_PREFIXES)):
        return replace(_PIECES, name=name, digest=digest)
    for tokenizer in TOKENIZERS:
        if tokenizer.name == name and (tokenizer.keep_case or not keep_case):
            return tokenizer
    names = ", ".join(dict.fromkeys(tokenizer.name for tokenizer in TOKENIZERS))
    files = ", ".join(f"{prefix}FILE" for prefix in SENTENCEPIECE_PREFIXES)
    raise UsageError(f"There is no tokenizer {name!r}. Choose from: {names}, {files}.")
