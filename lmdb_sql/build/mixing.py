"""Makes one back-off model from the weighted sum of several."""

from collections.abc import Callable, Iterable, Sequence

from lmdb_sql.build import drafts
from lmdb_sql.build.fitting import fitted
from lmdb_sql.build.storing import claim_name, new_storage
from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.records import ModelRecord, require_alike
from lmdb_sql.core.reporting import log
from lmdb_sql.core.smoothers import MIXED
from lmdb_sql.core.templates import chained, render
from lmdb_sql.core.weights import checked
from lmdb_sql.corpus.definitions import codec_of
from lmdb_sql.db.catalog import find_model
from lmdb_sql.db.derived import template_names
from lmdb_sql.db.session import Session
from lmdb_sql.text.batches import batches, numbered
from lmdb_sql.text.passages import Passages


def mix(
    session: Session,
    names: Sequence[str],
    into: str,
    weights: Sequence[float] | str | None,
    held_out: Callable[[bool], Iterable[Passages]] | None,
    may_replace: bool,
) -> None:
    if isinstance(names, str) or len(names) < 2:
        raise UsageError("Name at least two models to mix.")
    if (weights is None) == (held_out is None):
        raise UsageError("Give either `weights=`, such as 0.7,0.3, or `tune=` with held-out text.")
    parts = [find_model(session, name) for name in names]
    claim_name(session, into, may_replace)
    require_mixable(session, parts)
    if held_out:
        shares = _tune(session, parts, held_out(parts[0].tokenizer.is_prose))
    else:
        shares = checked("weights", weights or [], len(parts), "one for each model")
    store_mix(session, parts, shares, into, new_storage())


def require_mixable(session: Session, parts: list[ModelRecord]) -> None:
    for part in parts:
        drafts.require_distribution(session, part, "mixed")
    require_alike(parts)


def store_mix(
    session: Session,
    parts: list[ModelRecord],
    shares: list[float],
    into: str,
    storage: str,
) -> ModelRecord:
    longest = max(parts, key=lambda part: part.order)
    session.run(drafts.draft_sql("union", longest.order, parts=parts))
    drafts.add_prefixes(session, longest.order)
    for place, (part, share) in enumerate(zip(parts, shares, strict=True), 1):
        translated = drafts.draft_sql("translated", part.order, ids=f"ids_{place}")
        probs = chained({"translated": translated}, drafts.lookup_sql(part, "translated"))
        session.add_to("weighted", f"select id, $share * prob as prob from ({probs})", share=share)
    session.run("create temp table probs as select id, sum(prob) as prob from weighted group by id")
    drafts.make_draft(session, longest)
    mixed = ModelRecord(
        name=into,
        storage=storage,
        corpus=None,
        tokenizer=parts[0].tokenizer,
        order=longest.order,
        smoothing=MIXED,
        options={"models": [part.name for part in parts], "weights": shares},
        corpus_revisions=tuple(revision for part in parts for revision in part.corpus_revisions),
    )
    drafts.store_draft(session, mixed, parts)
    return mixed


def _tune(session: Session, parts: list[ModelRecord], runs: Iterable[Passages]) -> list[float]:
    codec = codec_of(session, parts[0].tokenizer)
    order = max(part.order for part in parts)
    for batch, texts in enumerate(batches(runs, parts[0].tokenizer, order)):
        with session.holding("_lm_batch", numbered(codec, texts)):
            for place, part in enumerate(parts):
                statement = render("build/derivation/held_out_probs.sql", **template_names(part))
                session.add_to("held_out", statement, part=place, batch=batch)
    if not session.rows("from held_out limit 1"):
        raise InputError("There is no text to tune on: every line is blank.")
    session.run(render("build/derivation/held_out_tokens.sql", parts=parts))
    weights = fitted(session, len(parts))
    shown = (f"{part.name} {weight:.4f}" for part, weight in zip(parts, weights, strict=True))
    log.info("The tuned weights are: %s.", ", ".join(shown))
    return weights
