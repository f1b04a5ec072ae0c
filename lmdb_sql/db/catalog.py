"""Finds the corpora and models of a store by name."""

import json
from collections.abc import Sequence
from dataclasses import replace
from os.path import dirname
from typing import Any, TypeVar

from lmdb_sql.core.errors import NotFoundError, StoreError, UsageError
from lmdb_sql.core.options import check_name
from lmdb_sql.core.records import CorpusRecord, Label, Member, ModelRecord, Revision
from lmdb_sql.core.tokenizers import Tokenizer, tokenizer_named
from lmdb_sql.db.session import Session

Record = TypeVar("Record", CorpusRecord, ModelRecord)


def all_corpora(session: Session) -> list[CorpusRecord]:
    return [
        CorpusRecord(
            row.name, row.corpus_id, _tokenizer(row), str(row.revision), str(row.names_revision)
        )
        for row in session.rows("from _lmdb.corpora order by name")
    ]


def _tokenizer(row: Any) -> Tokenizer:
    return tokenizer_named(row.tokenizer, row.keep_case, row.tokenizer_digest)


def all_models(session: Session) -> list[ModelRecord]:
    rows = session.rows("from _lmdb.model_states order by name")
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
            tuple(Revision(one["corpus"], str(one["revision"])) for one in row.corpus_revisions),
            row.is_stale,
            row.needs_refresh,
            row.is_trie,
        )
        for row in rows
    ]


def named(records: Sequence[Record], name: str) -> Record | None:
    return next((record for record in records if record.name.lower() == name.lower()), None)


def find_corpus(session: Session, name: str | None) -> CorpusRecord:
    return _choose(all_corpora(session), name, "corpus", "Add text with `store.import_files()`.")


def find_model(session: Session, name: str | None, label: Label | None = None) -> ModelRecord:
    """Finds a model that can answer questions, which one of an older format cannot."""
    model = find_any_model(session, name)
    if not model.is_trie:
        raise StoreError(how_to_upgrade(model))
    if model.is_group:
        rows = session.rows(f"from {model.schema}.members order by member_id")
        model = replace(model, members=tuple(map(Member._make, rows)))
    return model.labelled(label)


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
