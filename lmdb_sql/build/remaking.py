"""Makes models again without text that is about to go, as drafts that replace them all at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from lmdb_sql.build.mixing import require_mixable, store_mix
from lmdb_sql.build.pruning import store_pruned
from lmdb_sql.build.runner import running
from lmdb_sql.build.settings import Training
from lmdb_sql.build.storing import publish
from lmdb_sql.build.training import estimate
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import CorpusRecord, ModelRecord
from lmdb_sql.core.reporting import Progress, part_of
from lmdb_sql.core.smoothers import MIXED
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.db.catalog import all_models, find_corpus, named
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session


class Fates(NamedTuple):
    remade: list[ModelRecord]
    """Each comes after its parts."""
    emptied: list[ModelRecord]
    """These have no text left, or were made from one that has none."""


def models_of(session: Session, corpus: CorpusRecord) -> list[ModelRecord]:
    """Returns the models that hold n-grams of the corpus, or are made from one that does."""
    models = all_models(session)
    found = [model for model in models if model.is_made_from(corpus)]
    while more := [
        model
        for model in models
        if model not in found and any(named(found, part) for part in model.parts)
    ]:
        found += more
    return found


def fates_of(session: Session, corpus: CorpusRecord) -> Fates:
    """Decides which models are made again. `session` already sees the corpus without the text."""
    models, waiting, fates = all_models(session), models_of(session, corpus), Fates([], [])
    while waiting:
        ready = [one for one in waiting if not any(named(waiting, part) for part in one.parts)]
        for model in ready or waiting:
            if not ready or not all(named(models, part) for part in model.parts):
                raise UsageError(
                    f"The model {model.name} holds that text, and cannot be made again: a model "
                    "that it was made from is gone or replaced. Remove it first, or give "
                    "`keep_models=True`. Nothing was removed."
                )
            has_text = not model.is_trained or _has_text(session, corpus, model)
            has_parts = not any(named(fates.emptied, part) for part in model.parts)
            (fates.remade if has_text and has_parts else fates.emptied).append(model)
            waiting.remove(model)
    return fates


def _has_text(session: Session, corpus: CorpusRecord, model: ModelRecord) -> bool:
    select_text(session, corpus, model.options.get("where"), is_recorded=True)
    return bool(session.value(render("corpus/has_text.sql"), by=model.options.get("by", "source")))


@contextmanager
def drafts_of(
    database: Database,
    corpus: CorpusRecord,
    models: list[ModelRecord],
    kept: pa.Table,
    progress: Progress,
) -> Iterator[list[ModelRecord]]:
    """`kept` has the `document_id`, `source` and `source_row` of each document that stays."""
    drafts: list[ModelRecord] = []
    with database.working() as holder, running(database, holder) as runner:
        for done, model in enumerate(models):
            stage = part_of(progress, done / len(models), 1 / len(models))
            stage(f"Making {model.name} again", 0)
            name, storage, options = model.name, f"{runner.work}.model_{done}", model.options
            with database.writing() as session:
                stored = drafts + all_models(session)
                parts = [part for one in model.parts if (part := named(stored, one))]
                if model.is_trained:
                    draft = _trained(database, session, corpus, model, storage, kept, stage)
                elif model.smoothing == MIXED:
                    require_mixable(session, parts)
                    draft = store_mix(session, parts, options["weights"], name, storage)
                else:
                    draft = store_pruned(session, parts[0], options, name, storage)
            drafts.append(draft)
        yield drafts


def _trained(
    database: Database,
    session: Session,
    corpus: CorpusRecord,
    model: ModelRecord,
    storage: str,
    kept: pa.Table,
    progress: Progress,
) -> ModelRecord:
    training = Training.of(session, model)
    with session.holding("_lm_kept", kept):
        session.run(render("corpus/remaining.sql"))
    select_text(session, corpus, training.where, "_lm_remaining", is_recorded=True)
    tables = training.tables(session, corpus.tokenizer, database.path)
    draft = replace(model, storage=storage, tokenizer=corpus.tokenizer)
    draft = replace(draft, corpus_revisions=training.revisions_of(corpus))
    return estimate(database, session, training, tables, draft, progress)


def publish_all(session: Session, before: CorpusRecord, drafts: list[ModelRecord]) -> None:
    """Stores the drafts. It runs after the text is removed, which gave the corpus new revisions."""
    after = find_corpus(session, before.name)
    new = {before.revision: after.revision, before.names_revision: after.names_revision}
    for draft in drafts:
        revisions = tuple(
            one._replace(revision=new.get(one.revision, one.revision))
            for one in draft.corpus_revisions
        )
        publish(session, replace(draft, corpus_revisions=revisions))
