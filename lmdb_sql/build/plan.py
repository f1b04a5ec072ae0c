"""The stages of estimation, top to bottom, as named selects that any SQL engine could run.

The plan reads `selected_tokens`, `selected_words` and the tables of its settings; for a group,
also `model_members`; and for weighted text, `weighted_tokens`. Its results are `model_words`,
`model_discounts`, `model_summary` and one `backoff_form_<n>` for each order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from lmdb_sql.build.settings import Training
from lmdb_sql.build.text_size import counting
from lmdb_sql.core.smoothers import Family
from lmdb_sql.core.templates import (
    Columns,
    chained,
    context_key,
    first_word,
    keys,
    ngram_key,
    render,
)


@dataclass(frozen=True)
class Step:
    name: str
    select: str
    doing: str | None = None
    """What to tell the user. A step without it is cheap or read once, and is only a view."""
    is_sliceable: bool = False
    """Whether the step can run for each range of `prev_1` by itself."""
    reads_last: str | None = None
    """A table that no later step needs."""
    clustered_by: str | None = None
    """The column by which later steps slice this one's rows. Scattered, they are read slowly."""
    numbered_by: str | None = None
    """An order by which the runner numbers the rows from 1, in a new column `place`."""


def integer_type(largest: int) -> str:
    """Counts and ids are much of a model's memory, so they are no wider than they need to be."""
    return "integer" if largest < 2**31 else "bigint"


def plan(training: Training, tokens: int, is_weighted: bool = False) -> Iterator[Step]:
    order, orders = training.order, range(1, training.order + 1)
    sql = partial(
        _sql, training, order=order, count_type=integer_type(tokens), **counting(is_weighted)
    )

    ranking = "marker_id nulls last, is_eligible desc, frequency desc, word"
    yield Step("word_frequencies", sql("word_frequencies"), "Ranking words", numbered_by=ranking)
    yield Step("word_map", sql("word_map"))
    yield Step("model_words", sql("vocabulary"), "Ranking words")
    nearest = "prev_1" if order > 1 else None
    yield Step("histories", sql("histories"), "Reading the text", clustered_by=nearest)

    yield _step("counts", order, sql("top_counts"), "Counting", reads_last="histories")
    for n in reversed(orders[:-1]):
        yield _step("counts", n, sql("lower_counts", n=n), "Counting")
    for n in orders:
        weight = "adjusted_count" if training.smoother.adjusts_counts and n < order else "raw_count"
        ngrams = sql("ngrams" if n > 1 else "unigrams", n=n, weight=weight)
        if n == 1 and training.is_group:
            ngrams = render("build/groups/unigrams.sql", weight=weight)
        yield Step(f"ngrams_{n}", ngrams)

    discounts = {"counts_of_counts": sql("counts_of_counts"), "discounts": training.formulas[0]}
    yield Step("model_discounts", chained(discounts, sql("discounts")), "Estimating discounts")
    summary = sql("summary", pruned_orders=orders if training.is_pruned else [])
    yield Step("model_summary", summary, "Estimating discounts")
    for n in orders:
        yield _step("contexts", n, sql("contexts", n=n), "Summing the contexts of")

    yield Step("probabilities_0", sql("uniform"))
    for n in orders:
        yield from _probabilities(training, n)
    for n in orders:
        yield Step(f"backoff_form_{n}", _backoff_form(training, n))


def _probabilities(training: Training, n: int) -> Iterator[Step]:
    interpolates = training.smoother.family is Family.INTERPOLATING
    sql, key = partial(_sql, training, n=n), context_key(n, training.is_group)
    discounted, source = _discounted(training, n, f"ngrams_{n}", key), f"counts_{n}"
    if _sums_interpolation_weights(training):
        kept = chained(discounted, sql("kept", only_others=not interpolates))
        yield _step("kept", n, kept, "Estimating", reads_last=source)
        interpolation_weights = sql("interpolation_weights" if interpolates else "backoff_weights")
        yield _step("interpolation_weights", n, interpolation_weights, "Estimating")
        source = f"kept_{n}"
        discounted = {"discounted": sql("with_interpolation_weight", rows=source, key=key)}
        if interpolates or n == 1:
            stage = "interpolated" if interpolates else "backed_off_unigrams"
            select = chained(discounted, sql(stage))
        else:
            select = sql("uninterpolated", rows=source)
    elif interpolates:
        select = chained(discounted, sql("interpolated"))
    else:
        discounted["kept"] = sql("kept", only_others=False)
        select = chained(discounted, sql("uninterpolated", rows="kept"))
    step = _step("probabilities", n, select, "Estimating", reads_last=source)
    # The trie of a single model is made in slices of the first word.
    yield replace(step, clustered_by=first_word(n) if n > 2 and not training.is_group else None)


def _backoff_form(training: Training, n: int) -> str:
    """Each n-gram is looked up once more, as a context of the order above."""
    smoother, rows = training.smoother, f"probabilities_{n}"
    sql, key = partial(_sql, training), ngram_key(n, is_group=training.is_group)
    backs_off = smoother.family is not Family.NEITHER
    if n == training.order or not backs_off:
        discounted = {"as_context": f"select *, 1e0 as interpolation_weight from {rows}"}
    elif _sums_interpolation_weights(training):
        discounted = {"as_context": sql("with_interpolation_weight", n=n + 1, rows=rows, key=key)}
    else:
        discounted = _discounted(
            training, n + 1, f"(select *, 0 as weight from {rows})", key, "as_context"
        )
    form = sql("backoff_form", n=n, backs_off=backs_off, has_fixed_weight=smoother.has_fixed_weight)
    return chained(discounted, form)


def _discounted(
    training: Training, n: int, rows: str, key: Columns, name: str = "discounted"
) -> dict[str, str]:
    in_context = _sql(training, "with_context", n=n, rows=rows, key=key)
    return {"in_context": in_context, name: training.formulas[1]}


def _sums_interpolation_weights(training: Training) -> bool:
    """Whether the smoother's formula cannot tell what a context leaves, so a sum must."""
    if training.smoother.family is Family.INTERPOLATING:
        return training.is_pruned
    return training.smoother.family is Family.BACKING_OFF and not training.smoother.has_fixed_weight


def _step(name: str, n: int, select: str, doing: str, reads_last: str | None = None) -> Step:
    # Above order 1, a step can be sliced: an n-gram shares `prev_1` with all that it is made from.
    return Step(f"{name}_{n}", select, f"{doing} {n}-grams", n > 1, reads_last)


def _sql(training: Training, stage: str, /, **names: object) -> str:
    return render(f"build/estimation/{stage}.sql", **keys(training.is_group), **names)
