"""Makes a trie of n-grams that have a column for each word, from the lowest order up.

Each order finds its contexts among the one below, is sorted by them, and takes the next ids.
"""

from contextlib import closing
from functools import partial

import pyarrow as pa

from lmdb_sql.build.runner import Bounds, Runner
from lmdb_sql.core.constants import ROOT
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, no_progress
from lmdb_sql.core.templates import context_key, keys, ngram_key, render
from lmdb_sql.db.session import Session

COLUMNS = "context_id, word_id, log10_prob, log10_backoff, raw_count"


def linked_sql(model: ModelRecord, n: int, ngrams: str, contexts: str) -> str:
    key = ngram_key(n - 1, is_group=model.is_group)
    if n == 1:
        key, contexts = context_key(1, model.is_group), _roots(model)
    names = {"n": n, "ngrams": ngrams, "contexts": contexts, "key": key}
    return render(
        "build/model/linked.sql", log_type=model.log_type, **names, **keys(model.is_group)
    )


def _roots(model: ModelRecord) -> str:
    if model.is_group:
        return "(select member_id, member_id as id from model_members)"
    return f"(select {ROOT} as id)"


def number_views(session: Session, model: ModelRecord, progress: Progress = no_progress) -> int:
    """From `backoff_form_<n>`, makes the tables `numbered_<n>`. Returns their rows in all."""
    # Few models lack a context, and looking for the gaps costs as much as numbering.
    rows = _number(session, model, "backoff_form", progress)
    if rows is None:
        session.run(render("build/model/fill_gaps.sql", order=model.order))
        rows = _number(session, model, "filled", progress)
    assert rows is not None
    return rows


def _number(session: Session, model: ModelRecord, source: str, progress: Progress) -> int | None:
    rows: int = session.value(f"select max(id) from {_roots(model)}")
    for n in range(1, model.order + 1):
        progress(f"Numbering the {n}-grams of {model.name}", (n - 1) / model.order)
        linked = linked_sql(model, n, f"{source}_{n}", f"numbered_{n - 1}")
        select = f"from ({linked} order by context_id, word_id)"
        select = f"select *, {n} as n, $before + row_number() over () as id {select}"
        rows += session.value(f"create or replace temp table numbered_{n} as {select}", before=rows)
        if session.rows(f"from numbered_{n} where context_id is null limit 1"):
            return None
    return rows


def insert_numbered(session: Session, model: ModelRecord) -> None:
    for n in range(1, model.order + 1):
        session.run(f"insert into {model.schema}.ngrams select id, n, {COLUMNS} from numbered_{n}")
        session.run(f"drop table numbered_{n}")


def insert_estimated(
    session: Session, runner: Runner, model: ModelRecord, progress: Progress
) -> None:
    """Fills the model's table `ngrams` from the results of the plan.

    An n-gram shares its first word with its context, so ranges of that word are independent.
    Workers sort them, but only this session can add to its transaction.
    """
    if model.is_group:  # Its trie is sorted by member first, so its orders are numbered whole.
        _number(session, model, "backoff_form", progress)
        members = render("build/groups/store_members.sql", storage=model.schema, order=model.order)
        session.run(members)
        insert_numbered(session, model)
        return
    rows, insert = 0, render("build/model/insert_slice.sql", storage=model.schema)
    rows_before: dict[tuple[int, int], int] = {}
    for n in range(1, model.order + 1):
        progress(f"Storing {n}-grams", (n - 1) / model.order)
        job = partial(_sorted_slice, model, n, runner.by_first_word(n))
        with closing(runner.in_slices(job)) as slices:
            for low, ngrams in slices:
                rows_before[n, low] = rows
                with session.holding("_lm_slice", ngrams):
                    earlier = rows_before.get((n - 1, low), 0)
                    rows += session.value(insert, before=rows, n=n, before_contexts=earlier)
        runner.on_worker(Session.run, f"drop table probabilities_{n}")


def _sorted_slice(
    model: ModelRecord, n: int, source: str, worker: Session, bounds: Bounds
) -> tuple[int, pa.Table]:
    """Its ids, and those of its contexts, count from the start of the slice."""
    low, key = bounds["low"], ngram_key(n)
    in_slice = f"(from {source} where {key[-1]} between $low and $high)"
    linked = linked_sql(model, n, in_slice, f"slice_{n - 1}_{low}")
    kept = ", ".join([COLUMNS, *key[1:]] if n < model.order else [COLUMNS])
    ngrams = worker.arrow(f"select {kept} from ({linked}) order by context_id, word_id", bounds)
    ngrams = ngrams.append_column("id", pa.arange(1, len(ngrams) + 1).cast(pa.uint32()))
    worker.run(f"drop table if exists slice_{n - 1}_{low}")
    if n < model.order:
        with worker.holding("_lm_slice", ngrams):
            worker.run(f"create table slice_{n}_{low} as select id, {key} from _lm_slice")
    return low, ngrams
