"""The backend of a model that stays in its KenLM binary file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.records import Label
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.query.kenlm_file import KenlmFile
from lmdb_sql.query.kenlm_model import predictor_of
from lmdb_sql.store.backend import Backend


class KenlmBackend(Backend):
    def __init__(
        self,
        path: Path,
        tokenizer: Tokenizer,
        threads: int | None,
        definition: str | None = None,
        identity: str | None = None,
    ) -> None:
        """A pickle brings the tokenizer's definition, and the identity that it expects here."""
        file = KenlmFile(path)
        if tokenizer.has_pieces and definition is None:
            from lmdb_sql.corpus.definitions import digest_of
            from lmdb_sql.text.piece_libraries import download

            definition = download(tokenizer)
            tokenizer = replace(tokenizer, digest=digest_of(definition))
        super().__init__(predictor_of(file, tokenizer, definition, threads), file)
        if identity not in (None, self.record.storage):
            raise InputError(f"{path} has been replaced by another model. Load it again.")
        self._arguments = path, tokenizer, threads, definition, self.record.storage

    def __reduce__(self) -> Any:
        return KenlmBackend, self._arguments

    def member(self, label: Label | None) -> Backend:
        self.record.labelled(label)  # It is no group, so this refuses any label.
        return self
