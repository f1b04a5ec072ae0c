"""Drops the n-grams whose loss changes the model least."""

import math
from dataclasses import replace

from lmdb_sql.catalog.records import ModelRecord, find_model
from lmdb_sql.catalog.smoothers import PRUNED
from lmdb_sql.database.session import Session
from lmdb_sql.derivation import drafts
from lmdb_sql.errors import UsageError
from lmdb_sql.estimation.storing import claim_name, new_storage, ngram_counts
from lmdb_sql.estimation.training import report_kept


def prune(session: Session, name: str | None, into: str, entropy: float, may_replace: bool) -> None:
    if not 0 <= entropy < math.inf:
        raise UsageError(f"`entropy=` must be 0 or more, such as 1e-7, not {entropy}.")
    source = find_model(session, name)
    claim_name(session, into, may_replace)
    pruned = store_pruned(session, source, entropy, into, new_storage())
    report_kept(ngram_counts(session, pruned), source.ngrams)


def store_pruned(
    session: Session, source: ModelRecord, entropy: float, into: str, storage: str
) -> ModelRecord:
    drafts.require_distribution(session, source, "pruned")
    order = source.order
    session.run(drafts.draft_sql("copy_model", order, storage=source.schema))
    _draft_wanted(session, source)

    session.run("delete from wanted where n > 1")
    session.run("create temporary table joint_0 as select 1 as joint")
    for n in range(2, order + 1):
        drafts.define_shorter_probs(session, source, n)
        session.run(drafts.draft_sql("joint", order, n=n - 1))
        session.run(drafts.draft_sql("entropy", order, n=n), threshold=float(entropy))
    _draft_wanted(session, source)

    options = {"model": source.name, "entropy": float(entropy)}
    pruned = replace(source, name=into, storage=storage, smoothing=PRUNED, options=options)
    drafts.store_draft(session, pruned, [source])
    return pruned


def _draft_wanted(session: Session, source: ModelRecord) -> None:
    drafts.add_prefixes(session, source.order)
    session.run(
        f"create or replace temporary table probs as {drafts.lookup_sql(source, 'numbered')}"
    )
    drafts.make_draft(session, source)
