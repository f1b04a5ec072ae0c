"""Runs the plan in DuckDB, and swaps the finished model into the store."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from lmdb_sql.build import groups
from lmdb_sql.build.numbering import insert_estimated
from lmdb_sql.build.plan import integer_type, plan
from lmdb_sql.build.runner import running
from lmdb_sql.build.settings import Training
from lmdb_sql.build.storing import begin_model, changing, finish_model, new_storage, register_model
from lmdb_sql.build.text_size import counting, measure
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import check_name
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, log, part_of
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.db.catalog import all_models, find_corpus, named
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session

# Only the progress bar depends on these.
_ESTIMATION_SHARE, _TRIALS_SHARE = 0.6, 0.6


def train(
    database: Database,
    session: Session,
    training: Training,
    corpus_name: str | None,
    model_name: str | None,
    may_replace: bool,
    progress: Progress,
) -> str:
    """Returns the name of the model."""
    corpus = find_corpus(session, corpus_name)
    tables = training.tables(session, corpus.tokenizer, database.path)
    model = ModelRecord(
        name=corpus.name if model_name is None else model_name,
        storage=new_storage(),
        corpus=corpus.name,
        tokenizer=corpus.tokenizer,
        order=int(training.order),
        smoothing=training.smoothing,
        options=training.recorded(tables),
        corpus_revisions=training.revisions_of(corpus),
    )
    model = with_free_name(session, model, may_replace)
    select_text(session, corpus, training.where, is_recorded=training.is_recorded)
    if not session.rows("from selected_tokens limit 1"):
        which = " in the documents that `where=` selects" if training.where else ""
        raise UsageError(f"The corpus {corpus.name} has no text{which}, so there is no model.")
    estimate(database, session, training, tables, model, progress)
    return model.name


def estimate(
    database: Database,
    session: Session,
    training: Training,
    tables: dict[str, pa.Table],
    model: ModelRecord,
    progress: Progress,
) -> ModelRecord:
    """Stores a model of the selected text. Gives it with its order, if that was to be chosen."""
    calibration = None
    if model.is_group:
        trying = part_of(progress, 0, _TRIALS_SHARE)
        order, calibration = groups.prepare(database, session, training, tables, model, trying)
        training, model = replace(training, order=order), replace(model, order=order)
        progress = part_of(progress, _TRIALS_SHARE, 1 - _TRIALS_SHARE)
    size = measure(session)
    with running(database, session) as runner:
        runner.run_all(
            tables,
            list(plan(training, size.tokens, size.is_weighted)),
            part_of(progress, 0, _ESTIMATION_SHARE),
        )
        with changing(session, model):
            most_rows = 2 * size.stored_tokens * model.order + 5 * groups.MOST_LABELS
            begin_model(session, model, integer_type(size.tokens), integer_type(most_rows))
            storing = part_of(progress, _ESTIMATION_SHARE, 1 - _ESTIMATION_SHARE)
            insert_estimated(session, runner, model, storing)
            finish_model(session, model)
            if calibration:
                groups.store_calibration(session, model, calibration)
            names = counting(size.is_weighted) | {"storage": model.schema}
            steps = ["neighbours", "truecasing", "spacings", "prefixes"]
            for step in steps if model.tokenizer.is_prose else []:
                session.run(render(f"build/writing/{step}.sql", **names))
            register_model(session, model)
        if not model.is_draft:
            report(session, model, session.arrow("from model_summary").to_pylist()[0])
    return model


def with_free_name(session: Session, model: ModelRecord, may_replace: bool) -> ModelRecord:
    """A name is free if it is new, or if the model only refreshes the one that has it."""
    check_name("model", model.name)
    previous = named(all_models(session), model.name)
    if previous is None:
        return model
    if not may_replace and _settings(previous) != _settings(model):
        stale = "It is stale, and `store.refresh()` trains it again with those settings. "
        raise UsageError(
            f"There is already a model {previous.name}, with other settings ({_settings(previous)})"
            f". {stale if previous.needs_refresh else ''}To change the settings, give "
            "`replace=True`. To keep both, name a new model with `model=`."
        )
    return replace(model, name=previous.name)


def _settings(model: ModelRecord) -> str:
    # An external model's folder is new whenever its input has changed.
    named_ones = model.options | {"corpus": model.corpus, "external": bool(model.external)}
    options = "".join(f", {name} {value}" for name, value in sorted(named_ones.items()) if value)
    order = "" if "order" in model.options else f"order {model.order}, "
    return f"{order}{model.smoothing}, tokenizer {model.tokenizer}{options}"


def report(session: Session, model: ModelRecord, summary: dict[str, Any]) -> None:
    [(orders, discounts, sizes)] = session.rows(
        "select fallback_orders, discounts, ngrams from _lmdb.models where name = ?", model.name
    )
    if orders:
        log.warning(
            "The counts give no valid %s discounts at %s %s, as is usual with little text or few "
            "different words. The fallback (%s) is used there.",
            model.smoothing,
            "order" if len(orders) == 1 else "orders",
            ", ".join(map(str, orders)),
            ", ".join(f"{discount:g}" for discount in discounts[orders[0] - 1]),
        )
    if model.options.keys() & {"min_count", "max_vocab", "vocab_file"}:
        unknown = summary["unknown_share"] or 0
        log.info("With this vocabulary, %.1f%% of the words of the text are <unk>.", 100 * unknown)
    if "prune" in model.options:
        report_kept(sizes, [summary[f"unpruned_{n}"] for n in range(1, model.order + 1)])


def report_kept(after: list[int], before: list[int]) -> None:
    orders = (f"{kept:,} of {had:,}" for kept, had in zip(after, before, strict=True))
    log.info(
        "Pruning kept %.1f%% of the n-grams: %s.", 100 * sum(after) / sum(before), "; ".join(orders)
    )
