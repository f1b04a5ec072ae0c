"""A model as one question sees it."""

from dataclasses import dataclass

from lmdb_sql.answers.word_ids import WordIds
from lmdb_sql.catalog import ModelRecord
from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.database.session import Session
from lmdb_sql.templates import quote


@dataclass(frozen=True)
class Asking:
    session: Session
    model: ModelRecord
    codec: Codec
    word_ids: WordIds

    @property
    def storage(self) -> str:
        return quote(self.model.storage)

    @property
    def tokenizer(self) -> str:
        return self.model.tokenizer.schema
