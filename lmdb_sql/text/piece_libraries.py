"""The two libraries that split text into sub-words, and the definitions that a store keeps."""

import base64
import json
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from lmdb_sql.core.constants import MARKERS
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.tokenizers import HF_PREFIX, SENTENCEPIECE_PREFIXES, Tokenizer
from lmdb_sql.text.normalizing import NORMALIZATIONS
from lmdb_sql.text.strings import whole_characters

_ENDS_ARPA_WORD = re.compile(r"[\s\x00]", re.ASCII)


class HuggingFace:
    spells_unknown = False
    normalize = None

    def __init__(self, definition: str) -> None:
        self.unknown = None
        if definition.startswith('{"unknown_piece"'):
            self.unknown, definition = json.loads(definition).values()
        library = _imported("tokenizers", "hf")
        try:
            self._tokenizer = library.Tokenizer.from_str(definition).compile()
        except ValueError as error:
            raise UsageError(
                f"The `tokenizers` library cannot run this tokenizer: {error}"
            ) from None
        self.ids: dict[str, int] = self._tokenizer.get_vocab()
        self._pieces = {piece_id: piece for piece, piece_id in self.ids.items()}
        self.marks_starts = '"▁"' in definition

    def encode(self, lines: list[str]) -> list[list[str]]:
        encodings = self._tokenizer.encode_batch(
            lines,
            add_special_tokens=False,
            # "<s>" in a text is three characters, even where the tokenizer has it as a token.
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return [[self._pieces[piece_id] for piece_id in line.ids] for line in encodings]

    def decode(self, pieces: list[str]) -> str:
        ids = [self.ids[piece] for piece in pieces if piece in self.ids]
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))


class SentencePiece:
    marks_starts = True

    def __init__(self, definition: str) -> None:
        saved = json.loads(definition)
        model = base64.b64decode(saved["sentencepiece"])
        # Earlier releases saved no such key, and their corpora have <unk> for an unknown piece.
        self.spells_unknown: bool = saved.get("spells_unknown", False)
        self.normalize = NORMALIZATIONS.get(saved.get("normalization"))
        library = _imported("sentencepiece", "sp")
        self._processor = processor = library.SentencePieceProcessor(model_proto=model)
        self.ids = {processor.id_to_piece(at): at for at in range(processor.get_piece_size())}
        self.unknown = processor.id_to_piece(processor.unk_id())

    def encode(self, lines: list[str]) -> list[list[str]]:
        encoded = self._processor.encode(list(map(whole_characters, lines)), out_type=str)
        return [[piece if self._keeps(piece) else self.unknown for piece in row] for row in encoded]

    def decode(self, pieces: list[str]) -> str:
        return str(self._processor.decode_pieces(list(filter(self._keeps, pieces))))

    def _keeps(self, piece: str) -> bool:
        if piece in self.ids:
            return True
        return self.spells_unknown and piece not in MARKERS and not _ENDS_ARPA_WORD.search(piece)


def library_for(definition: str) -> HuggingFace | SentencePiece:
    is_sentencepiece = definition.startswith('{"sentencepiece"')
    return SentencePiece(definition) if is_sentencepiece else HuggingFace(definition)


def _imported(library: str, extra: str) -> Any:
    try:
        return import_module(library)
    except ImportError:
        raise UsageError(
            f"This tokenizer needs the `{library}` library. Install lmdb-sql with the extra "
            f"`{extra}`, or run `pip install {library}`."
        ) from None


def download(tokenizer: Tokenizer) -> str:
    """Fetches a tokenizer's definition from a file or Hugging Face, the one use of the network."""
    if tokenizer.name.startswith(SENTENCEPIECE_PREFIXES):
        prefix, _, file = tokenizer.name.partition(":")
        return _sentencepiece_in(Path(file).expanduser(), prefix)
    name = tokenizer.name.removeprefix(HF_PREFIX)
    path = Path(name).expanduser()
    loader = _imported("tokenizers", "hf").Tokenizer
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
    # It is named beside the definition, because format 0001 counted this piece as an ordinary word.
    return json.dumps({"unknown_piece": unknown, "definition": definition})


def _sentencepiece_in(file: Path, prefix: str) -> str:
    normalization = {"normalization": prefix} if prefix in NORMALIZATIONS else {}
    try:
        model = base64.b64encode(file.read_bytes()).decode()
        definition = json.dumps({"sentencepiece": model, "spells_unknown": True, **normalization})
        SentencePiece(definition)
    except OSError as error:
        cause = error.strerror or "it is no such model"
    except (RuntimeError, IndexError):
        cause = "it is no such model"
    else:
        return definition
    raise UsageError(f"Cannot load {file} as a SentencePiece model: {cause}. Give its .model file.")
