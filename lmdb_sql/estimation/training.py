"""Runs the plan in DuckDB, and swaps the finished model into the store in one transaction."""

import json
import uuid
from contextlib import closing
from dataclasses import replace
from typing import Any

from lmdb_sql.catalog import CorpusRecord, ModelRecord, all_models, find_corpus, named
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.database.derived import install_model, uninstall_model
from lmdb_sql.database.instance import Database
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.estimation.plan import count_type, plan
from lmdb_sql.estimation.runner import Runner, running
from lmdb_sql.estimation.smoothers import SMOOTHERS
from lmdb_sql.options import MAX_ORDER, check_choice, check_integer, check_name
from lmdb_sql.reporting import Progress, log
from lmdb_sql.templates import quote, render

# Measured on a 5-gram model; only the progress bar depends on it.
_ESTIMATION_SHARE = 0.6


def train(
    database: Database,
    session: Session,
    *,
    corpus_name: str | None,
    model_name: str | None,
    order: int,
    smoothing: str,
    options: dict[str, Any],
    may_replace: bool,
    progress: Progress,
) -> str:
    """Returns the name of the model."""
    order = check_integer("The order", order, 1, MAX_ORDER)
    check_choice("The smoothing", smoothing, SMOOTHERS)
    corpus = find_corpus(session, corpus_name)
    name = corpus.name if model_name is None else model_name
    check_name("model", name)
    storage = f"_lmdb_model_{uuid.uuid4().hex}"
    model = ModelRecord(name, storage, corpus.name, corpus.tokenizer, order, smoothing, options, [])
    previous = named(all_models(session), name)
    if previous:
        model = replace(model, name=previous.name)
        if not may_replace:
            _check_is_refresh(previous, model)

    select_text(session, corpus, options.get("where"))
    tokens = session.value("select count(*) from selected_tokens")
    if not tokens:
        which = " in the documents that --where selects" if "where" in options else ""
        raise UsageError(f"The corpus {corpus.name} has no text{which}, so there is no model.")
    with running(database, session) as runner:
        steps = list(plan(order, SMOOTHERS[smoothing], tokens))
        for number, step in enumerate(steps):
            if step.doing:
                progress(step.doing, _ESTIMATION_SHARE * number / len(steps))
            runner.run(step)
        with session.transaction():
            if previous:
                drop_model(session, previous)
            names = {"storage": quote(storage), "order": order, "count_type": count_type(tokens)}
            session.run(render("model/tables.sql", **names))
            _store(session, runner, model, corpus, progress)
            install_model(session, model)
    _report_fallbacks(session, model)
    return model.name


def drop_model(session: Session, model: ModelRecord) -> None:
    uninstall_model(session, model)
    session.run("delete from _lmdb.models where name = $name", name=model.name)


def _settings(model: ModelRecord) -> str:
    options = "".join(f", {name} {value}" for name, value in sorted(model.options.items()))
    return f"order {model.order}, {model.smoothing}, corpus {model.corpus}{options}"


def _check_is_refresh(previous: ModelRecord, model: ModelRecord) -> None:
    if _settings(previous) != _settings(model) or previous.tokenizer != model.tokenizer:
        raise UsageError(
            f"There is already a model {previous.name}, with other settings ({_settings(previous)})"
            ". Overwrite it with --replace, or name a new one with --model."
        )


def _store(
    session: Session, runner: Runner, model: ModelRecord, corpus: CorpusRecord, progress: Progress
) -> None:
    storage = quote(model.storage)
    sizes = []
    for n in range(1, model.order + 1):
        done = _ESTIMATION_SHARE + (1 - _ESTIMATION_SHARE) * (n - 1) / model.order
        progress(f"Storing {n}-grams", done)
        sizes.append(_store_order(session, runner, model, n))
    session.run(render("model/store_vocabulary.sql", storage=storage))
    if SMOOTHERS[model.smoothing].has_discounts:
        session.run(f"insert into {storage}.discounts by name select * from model_discounts")
    session.run(
        render("model/register.sql", storage=storage),
        name=model.name,
        storage=model.storage,
        corpus=corpus.name,
        corpus_revision=corpus.revision,
        tokenizer=model.tokenizer.name,
        keep_case=model.tokenizer.keep_case,
        tokenizer_digest=model.tokenizer.digest,
        max_order=model.order,
        smoothing=model.smoothing,
        options=json.dumps(model.options),
        ngrams=sizes,
    )


def _store_order(session: Session, runner: Runner, model: ModelRecord, n: int) -> int:
    """Workers sort the slices; only this session can add them to its transaction."""
    # Raw counts answer fragments, which are shorter than the top order, and all of mle.
    keeps_counts = n < model.order or not SMOOTHERS[model.smoothing].backs_off
    select = render("model/sorted_ngrams.sql", n=n, keeps_counts=keeps_counts)
    insert = f"insert into {quote(model.storage)}.ngrams by name select $n as n, * from "
    if n == 1:
        return int(session.value(f"{insert} ({select})", n=n))
    size = 0
    with closing(runner.in_slices(lambda worker, bounds: worker.arrow(select, bounds))) as slices:
        for rows in slices:
            with session.holding("_lm_slice", rows):
                size += session.value(f"{insert} _lm_slice", n=n)
    return size


def _report_fallbacks(session: Session, model: ModelRecord) -> None:
    orders = session.value(
        "select fallback_orders from _lmdb.models where name = $name", name=model.name
    )
    if orders:
        log.warning(
            "The counts give no valid Kneser-Ney discounts at %s %s, as is usual with little text "
            "or few different words. The fallback discounts 0.5, 1 and 1.5 are used there.",
            "order" if len(orders) == 1 else "orders",
            ", ".join(map(str, orders)),
        )
