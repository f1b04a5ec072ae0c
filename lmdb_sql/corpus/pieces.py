"""Sub-word tokens through the `tokenizers` library, packed for `tokenizers/pieces.sql`."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmdb_sql.catalog.tokenizers import HF_PREFIX, Tokenizer
from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.database.session import Session
from lmdb_sql.errors import StoreError, UsageError
from lmdb_sql.templates import LITERAL_STAR, MARKERS

_BETWEEN_SENTENCES, _BETWEEN_PIECES = "\x1e", "\x1f"
_LINE_BREAK = re.compile(r"[\n\r\x1e]")
_MARKER = re.compile(r"(</?s>|<unk>)")


class PieceCodec(Codec):
    joins_without_spaces = True

    def __init__(self, definition: str) -> None:
        self._definition, unknown = definition, None
        if definition.startswith('{"unknown_piece"'):
            unknown, definition = json.loads(definition).values()
        try:
            self._tokenizer = _library().Tokenizer.from_str(definition).compile()
        except ValueError as error:
            raise UsageError(
                f"The `tokenizers` library cannot run this tokenizer: {error}"
            ) from None
        self._spellings: dict[int, str] = {
            piece_id: "<unk>" if piece in MARKERS or piece == unknown else piece
            for piece, piece_id in self._tokenizer.get_vocab().items()
        }
        self._marks_starts = '"▁"' in definition

    def __reduce__(self) -> tuple[Any, ...]:
        return PieceCodec, (self._definition,)

    def _pieces(self, lines: list[str]) -> list[list[str]]:
        encodings = self._tokenizer.encode_batch(
            [line.replace(_BETWEEN_PIECES, " ") for line in lines],
            add_special_tokens=False,
            # "<s>" in a text is three characters, even where the tokenizer has it as a token.
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return [[self._spellings[piece_id] for piece_id in line.ids] for line in encodings]

    def texts(self, texts: list[str | None]) -> list[str | None]:
        split = [_lines(text or "") for text in texts]
        packed = map(
            _BETWEEN_PIECES.join, self._pieces([line for lines in split for line in lines])
        )
        return [
            None if text is None else _BETWEEN_SENTENCES.join(next(packed) for _ in lines)
            for text, lines in zip(texts, split, strict=True)
        ]

    def contexts(self, contexts: list[str]) -> list[str]:
        return [_BETWEEN_SENTENCES.join(map(self._marked, _lines(text))) for text in contexts]

    def patterns(self, phrases: list[str]) -> list[str]:
        return [_BETWEEN_SENTENCES.join(map(self._starred, _lines(text))) for text in phrases]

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
        """A piece as the tokenizer spells it, or text that becomes a single piece."""
        spelled = self._spelled
        if word in MARKERS:
            return word
        # SentencePiece marks the start of a word, which is what people mean by one.
        if self._marks_starts and word[:1].isalnum() and spelled(f"▁{word}"):
            return f"▁{word}"
        bare = word.removeprefix("##") if self._marks_starts else word
        return spelled(word) or spelled(bare) or self._marked(word)

    def _spelled(self, piece: str) -> str | None:
        return self._spellings.get(self._tokenizer.token_to_id(piece))

    def join(self, words: list[str]) -> str:
        ids = [self._tokenizer.token_to_id(word) for word in words]
        return str(
            self._tokenizer.decode([i for i in ids if i is not None], skip_special_tokens=False)
        )


def _lines(text: str) -> list[str]:
    return [line for line in _LINE_BREAK.split(text) if line.strip()]


def _library() -> Any:
    try:
        import tokenizers
    except ImportError:
        raise UsageError(
            "Sub-word tokenizers need the `tokenizers` library. Install lmdb-sql with the extra "
            "`hf`, or run `pip install tokenizers`."
        ) from None
    return tokenizers


def fetch(session: Session, tokenizer: Tokenizer) -> Tokenizer:
    """Saves the tokenizer that the user named in the store."""
    return save(session, tokenizer, download(tokenizer))


def download(tokenizer: Tokenizer) -> str:
    """The tokenizer's definition: the one use of the network."""
    name = tokenizer.name.removeprefix(HF_PREFIX)
    path = Path(name).expanduser()
    loader = _library().Tokenizer
    try:
        if path.exists() or path.suffix == ".json" or name.startswith(("/", ".", "~")):
            loaded = loader.from_file(str(path / "tokenizer.json" if path.is_dir() else path))
        else:
            loaded = loader.from_pretrained(name)
    except Exception as error:  # The library raises nothing more specific.
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(
            f"Cannot load the tokenizer {name!r}: {cause} Give a model's name on Hugging Face, "
            "or the path of a tokenizer.json."
        ) from None
    definition = str(loaded.to_str())
    model = json.loads(definition)["model"]
    unknown = model.get("unk_token")
    if model.get("unk_id") is not None:
        unknown = model["vocab"][model["unk_id"]][0]
    if unknown in (None, "<unk>"):
        return definition
    # Named beside the definition, because format 0001 counted this piece as an ordinary word.
    return json.dumps({"unknown_piece": unknown, "definition": definition})


def digest_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


def save(session: Session, tokenizer: Tokenizer, definition: str) -> Tokenizer:
    digest = digest_of(definition)
    if not session.rows("select 1 from _lmdb.tokenizers where digest = ?", digest):
        session.rows("insert into _lmdb.tokenizers values (?, ?)", digest, definition)
    return replace(tokenizer, digest=digest)


def load(session: Session, digest: str) -> PieceCodec:
    return PieceCodec(saved(session, digest))


def saved(session: Session, digest: str) -> str:
    definition = session.value(
        "select definition from _lmdb.tokenizers where digest = $digest", digest=digest
    )
    if definition is None:
        raise StoreError("The store has lost its tokenizer. Restore it from a copy.")
    return str(definition)
