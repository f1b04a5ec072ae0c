"""The stages of estimation, top to bottom, as named selects that any SQL engine could run.

The plan reads `selected_tokens` and `selected_words`. Its results are `model_words`,
`model_discounts` and one `backoff_form_<n>` for each order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lmdb_sql.estimation.smoothers import Smoother
from lmdb_sql.templates import render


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
    """The column by which later steps slice this one's rows, if it does not yield them so."""


def count_type(tokens: int) -> str:
    """Counts are a third of the working memory, so they are no wider than the text needs."""
    return "integer" if tokens < 2**31 else "bigint"


def plan(order: int, smoother: Smoother, tokens: int) -> Iterator[Step]:
    names = {"order": order, "smoother": smoother, "count_type": count_type(tokens)}

    def step(
        stage: str, n: int, doing: str | None = None, name: str = "", reads_last: str | None = None
    ) -> Step:
        weight = "adjusted_count" if smoother.adjusts_counts and n < order else "raw_count"
        select = render(f"estimation/{stage}.sql", n=n, weight=weight, **names)
        # An n-gram shares the nearest word of its context with all that it is computed from.
        return Step(name or f"{stage}_{n}", select, doing and doing.format(n=n), n > 1, reads_last)

    orders = range(1, order + 1)
    yield step("vocabulary", 0, "Ranking words", "model_words")
    histories = step("histories", 0, "Reading the text", "histories")
    yield replace(histories, clustered_by="prev_1" if order > 1 else None)
    counting = "Counting {n}-grams"
    yield step("top_counts", order, counting, f"counts_{order}", reads_last="histories")
    for n in reversed(orders[:-1]):
        yield step("lower_counts", n, counting, f"counts_{n}")
    for n in orders:
        yield step("ngrams", n)
    if smoother.has_discounts:
        yield step("discounts", 0, "Estimating discounts", "model_discounts")
    for n in orders:
        yield step("contexts", n, "Summing the contexts of {n}-grams")
    for n in orders[:-1]:
        yield step("probabilities", n, "Estimating {n}-grams", reads_last=f"counts_{n}")
    yield step("probabilities", order)
    for n in orders:
        yield step("backoff_form", n)
