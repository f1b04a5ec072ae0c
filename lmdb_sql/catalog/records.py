"""Finds the corpora and models of a store by name."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from os.path import dirname
from typing import Any, TypeVar

from lmdb_sql.catalog.smoothers import KINDS, SMOOTHERS, Family
from lmdb_sql.catalog.tokenizers import Tokenizer, tokenizer_named
from lmdb_sql.database.session import Session
from lmdb_sql.errors import NotFoundError, StoreError, UsageError
from lmdb_sql.options import check_name
from lmdb_sql.templates import quote


@dataclass(frozen=True)
class CorpusRecord:
    name: str
    corpus_id: int
    tokenizer: Tokenizer
    revision: str


@dataclass(frozen=True)
class ModelRecord:
    name: str
    storage: str
    corpus: str | None
    tokenizer: Tokenizer
    order: int
    smoothing: str
    options: dict[str, Any]
    ngrams: list[int] = field(default_factory=list)
    corpus_revisions: tuple[str, ...] = ()
    is_stale: bool = False
    is_trie: bool = True
    """Only an external model of format 0001 is not, until its files are written anew."""

    @property
    def schema(self) -> str:
        """`storage`, as it is written in SQL. It is in another database while it has a dot."""
        return ".".join(map(quote, self.storage.split(".")))

    @property
    def family(self) -> Family:
        return KINDS[self.smoothing].family

    @property
    def backs_off(self) -> bool:
        return self.family is not Family.NEITHER

    @property
    def sums_to_one(self) -> bool:
        return not KINDS[self.smoothing].has_fixed_weight

    @property
    def is_trained(self) -> bool:
        return self.smoothing in SMOOTHERS

    @property
    def external(self) -> str | None:
        """The folder of the model's Parquet files, if they are not in the store."""
        return self.options.get("external")

    @property
    def log_type(self) -> str:
        """Other models may hold the stored logarithm of 0, which needs more digits."""
        return "decimal(9, 7)" if self.is_trained else "decimal(12, 7)"

    @property
    def has_fragments(self) -> bool:
        """Whether a short fragment needs raw counts to get the answer of the shorter model."""
        return KINDS[self.smoothing].adjusts_counts and "prune" not in self.options


Record = TypeVar("Record", CorpusRecord, ModelRecord)


def all_corpora(session: Session) -> list[CorpusRecord]:
    return [
        CorpusRecord(row.name, row.corpus_id, _tokenizer(row), str(row.revision))
        for row in session.rows("from _lmdb.corpora order by name")
    ]


def _tokenizer(row: Any) -> Tokenizer:
    return tokenizer_named(row.tokenizer, row.keep_case, row.tokenizer_digest)


def all_models(session: Session) -> list[ModelRecord]:
    rows = session.rows("from _lmdb.judged_models order by name")
    return [
        ModelRecord(
            row.name,
            row.storage,
            row.corpus,
            _tokenizer(row),
            row.max_order,
            row.smoothing,
            json.loads(row.options),
            row.ngrams,
            tuple(map(str, row.corpus_revisions)),
            row.is_stale,
            row.is_trie,
        )
        for row in rows
    ]


def named(records: Sequence[Record], name: str) -> Record | None:
    return next((record for record in records if record.name.lower() == name.lower()), None)


def find_corpus(session: Session, name: str | None) -> CorpusRecord:
    return _choose(all_corpora(session), name, "corpus", "Add text with `store.import_files()`.")


def find_model(session: Session, name: str | None) -> ModelRecord:
    """One that can answer."""
    model = find_any_model(session, name)
    if not model.is_trie:
        raise StoreError(how_to_upgrade(model))
    return model


def find_any_model(session: Session, name: str | None) -> ModelRecord:
    return _choose(all_models(session), name, "model", "Make one with `store.train()`.")


def how_to_upgrade(model: ModelRecord) -> str:
    return (
        f"The files of the external model {model.name} have an older format. Run "
        f"`store.upgrade({model.name!r})` with `allow_path={dirname(model.external or '')!r}`."
    )


def _choose(records: Sequence[Record], name: str | None, kind: str, how_to_make: str) -> Record:
    if not records:
        raise NotFoundError(f"The store has no {kind}. {how_to_make}")
    names = ", ".join(record.name for record in records)
    if name is None:
        if len(records) > 1:
            raise UsageError(f"Say which {kind}. The store has: {names}.")
        return records[0]
    check_name(kind, name)
    record = named(records, name)
    if record is None:
        raise NotFoundError(f"There is no {kind} {name}. The store has: {names}.")
    return record
