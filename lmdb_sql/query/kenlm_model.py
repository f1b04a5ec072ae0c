"""A KenLM binary file as a model that scores text where the file lies."""

import hashlib
import json
from functools import cached_property
from typing import Any

import numpy as np

from lmdb_sql.core.constants import BOS, EOS, SMALL_TABLES, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.smoothers import IMPORTED
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.query.kenlm_file import KenlmFile
from lmdb_sql.query.kenlm_trie import NEEDS_IMPORT
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.vocabulary import PackedVocabulary, byte_kinds_of

_MARKERS = {BOS: "<s>", EOS: "</s>"}


class KenlmVocabulary(PackedVocabulary):
    """Finds a word by its hash, and reads the spellings only if they are asked for."""

    def __init__(self, file: KenlmFile, has_pieces: bool) -> None:
        self._file, self.word = file, self._spelling
        self._table: Any = file.words(byte_kinds_of(has_pieces))

    def __len__(self) -> int:
        return self._file.word_count + UNK - 1

    def _spelling(self, word_id: int) -> str:
        if word_id in _MARKERS:
            return _MARKERS[word_id]
        return self._file.spellings[word_id - UNK].decode(errors="replace")

    @cached_property
    def ids_by_alphabet(self) -> Any:
        ids = {self.word(word_id): word_id for word_id in range(len(self), 0, -1)}
        return np.array([ids[word] for word in sorted(ids)], np.int32)

    def __getattr__(self, name: str) -> Any:
        """Only predicting words and writing a model file need these."""
        if name in ("orders", "ids_by_prob", "places"):
            raise UsageError(NEEDS_IMPORT)
        raise AttributeError(name)


def predictor_of(
    file: KenlmFile, tokenizer: Tokenizer, definition: str | None, threads: int | None
) -> Predictor:
    """`definition` is that of a sub-word tokenizer."""
    described = [file.fingerprint, tokenizer.schema, tokenizer.digest]
    identity = f"kenlm_{hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]}"
    counts = [file.word_count, *file.counts[1:]]
    record = ModelRecord("main", identity, None, tokenizer, len(counts), IMPORTED, {}, counts)
    data = ModelData(file.trie(), KenlmVocabulary(file, tokenizer.has_pieces), [])
    tables = dict.fromkeys(SMALL_TABLES, b"[]") | {"tokenizer": json.dumps([[definition]]).encode()}
    return Predictor(record, data, tables, threads)
