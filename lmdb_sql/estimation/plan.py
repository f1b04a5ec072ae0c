"""The stages of estimation, top to bottom, as named selects that any SQL engine could run.

The plan reads `selected_tokens` and `selected_words`. Its results are `model_words`,
`model_discounts` and one `backoff_form_<n>` for each order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lmdb_sql.estimation.smoothers import Smoother
from lmdb_sql.templates import render


@dataclass(frozen=True)
class Step:
    name: str
    select: str
    doing: str | None = None
    """What to tell the user. A step without it is cheap or read once, and is only a view."""
    last_reader_of: tuple[str, ...] = ()


def plan(order: int, smoother: Smoother) -> Iterator[Step]:
    def sql(stage: str, **names: Any) -> str:
        return render(f"estimation/{stage}.sql", order=order, smoother=smoother, **names)

    orders = range(1, order + 1)
    yield Step("model_words", sql("vocabulary"), "Ranking words")
    yield Step(f"counts_{order}", sql("top_counts"), f"Counting {order}-grams")
    for n in reversed(orders[:-1]):
        yield Step(f"counts_{n}", sql("lower_counts", n=n), f"Counting {n}-grams")
    for n in orders:
        weight = "adjusted_count" if smoother.adjusts_counts and n < order else "raw_count"
        yield Step(f"ngrams_{n}", sql("ngrams", n=n, weight=weight))
    if smoother.has_discounts:
        yield Step("model_discounts", sql("discounts"), "Estimating discounts")
    for n in orders:
        yield Step(f"contexts_{n}", sql("contexts", n=n), f"Summing contexts of {n}-grams")
    for n in orders[:-1]:
        select = sql("probabilities", n=n)
        yield Step(f"probabilities_{n}", select, f"Estimating {n}-grams", (f"counts_{n}",))
    yield Step(f"probabilities_{order}", sql("probabilities", n=order))
    for n in orders:
        yield Step(f"backoff_form_{n}", sql("backoff_form", n=n))
