"""Drops the n-grams whose loss changes the model least."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from lmdb_sql.build import drafts
from lmdb_sql.build.file_size import file_sizer
from lmdb_sql.build.storing import claim_name, new_storage, ngram_counts
from lmdb_sql.build.training import report_kept
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import log
from lmdb_sql.core.smoothers import PRUNED
from lmdb_sql.db.catalog import find_model
from lmdb_sql.db.session import Session

Limit = Mapping[str, Any]
"""Has `max_size` in bytes, or else `entropy`, as the options of a pruned model do."""

_CLOSE_ENOUGH = 0.998


def limit_of(entropy: float | None, max_size: int | str | None) -> Limit:
    if entropy is None and max_size is not None:
        return {"max_size": _bytes_of(max_size)}
    if entropy is None or max_size is not None:
        raise UsageError("Give either `entropy=`, such as 1e-7, or `max_size=`, such as 50MB.")
    if not 0 <= entropy < math.inf:
        raise UsageError(f"`entropy=` must be 0 or more, such as 1e-7, not {entropy}.")
    return {"entropy": float(entropy)}


def _bytes_of(size: int | str) -> int:
    pattern = r"(\d{1,18}(?:\.\d+)?) *(?:([kmgt])(i?))?b?"
    if not (match := re.fullmatch(pattern, str(size).strip().lower())):
        raise UsageError(f"`max_size=` is a size such as 50MB, 1.5GiB or 80000, not {size!r}.")
    amount, prefix, is_binary = match.groups()
    return int(Decimal(amount) * (1024 if is_binary else 1000) ** " kmgt".index(prefix or " "))


def prune(session: Session, name: str | None, into: str, limit: Limit, may_replace: bool) -> None:
    source = find_model(session, name)
    claim_name(session, into, may_replace)
    pruned = store_pruned(session, source, limit, into, new_storage())
    report_kept(ngram_counts(session, pruned), source.ngrams)
    if "max_size" in limit:
        log.info("The entropy threshold that fits is %.4g.", pruned.options["entropy"])


def store_pruned(
    session: Session, source: ModelRecord, limit: Limit, into: str, storage: str
) -> ModelRecord:
    drafts.require_distribution(session, source, "pruned")
    order, max_size = source.order, limit.get("max_size")
    entropy = limit["entropy"] if max_size is None else 0.0
    session.run(drafts.draft_sql("copy_model", order, storage=source.schema))
    _draft_chosen(session, source)

    session.run("delete from chosen_ngrams where n > 1")
    session.run(
        "create temporary table rises as select *, 0::double as rise from chosen_ngrams limit 0"
    )
    session.run("create temporary table joint_0 as select 1 as joint")
    for n in range(2, order + 1):
        drafts.define_shorter_probs(session, source, n)
        session.run(drafts.draft_sql("joint", order, n=n - 1))
        session.run(drafts.draft_sql("entropy", order, n=n), threshold=entropy)

    pruned = replace(source, name=into, smoothing=PRUNED, options={})
    options: dict[str, Any] = {"model": source.name, "entropy": entropy}
    if max_size is not None:
        options |= {"entropy": _fitting_threshold(session, pruned, max_size), "max_size": max_size}
    staying = "select * exclude (rise) from rises where rise >= $threshold"
    session.run(f"insert into chosen_ngrams {staying}", threshold=options["entropy"])
    session.run("drop table rises")
    _draft_chosen(session, source)

    pruned = replace(pruned, storage=storage, options=options)
    drafts.store_draft(session, pruned, [source])
    return pruned


def _fitting_threshold(session: Session, model: ModelRecord, max_size: int) -> float:
    """Finds by bisection the lowest threshold that fits. A step only counts n-grams.

    `model` is the pruned one, but still has the tables of its source.
    """
    session.run(drafts.draft_sql("needed", model.order))
    rows = session.value("select count(*) from needed")
    file_bytes = file_sizer(session, replace(model, ngrams=[rows] * model.order))

    def tried(place: int) -> tuple[float, int]:
        threshold = session.value("select threshold from thresholds where place = $at", at=place)
        session.run("set variable threshold = $threshold", threshold=threshold)
        return threshold, file_bytes("(from needed where rise >= getvariable('threshold'))")

    too_low, fitting = -1, session.value("select max(place) from thresholds")
    best, size = tried(fitting)
    if size > max_size:
        raise UsageError(
            f"The model {model.name} cannot fit in {max_size:,} bytes: its words and unigrams, "
            f"which pruning keeps, take {size:,}. Raise `max_size=`, or train with fewer words, "
            "by `max_vocab=` or `min_count=`."
        )
    place = 0  # The whole model may fit.
    while too_low < place < fitting:
        threshold, size = tried(place)
        if size > max_size:
            too_low = place
        else:
            best, fitting = threshold, place
            if size >= _CLOSE_ENOUGH * max_size:
                break
        place = (too_low + fitting) // 2
    session.run("drop table needed; drop table thresholds")
    return best


def _draft_chosen(session: Session, source: ModelRecord) -> None:
    drafts.add_prefixes(session, source.order)
    session.run(
        f"create or replace temporary table probs as {drafts.lookup_sql(source, 'numbered')}"
    )
    drafts.make_draft(session, source)
