"""The stages of estimation, top to bottom, as named selects that any SQL engine could run.

The plan reads `selected_tokens`, `selected_words` and the tables of its settings. Its results are
`model_words`, `model_discounts`, `model_summary` and one `backoff_form_<n>` for each order.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lmdb_sql.estimation.settings import Training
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
    """The column by which later steps slice this one's rows. Scattered, they are read slowly."""
    numbered_by: str | None = None
    """An order by which the runner numbers the rows from 1, in a new column `place`."""


def integer_type(largest: int) -> str:
    """Counts and ids are much of a model's memory, so they are no wider than they need to be."""
    return "integer" if largest < 2**31 else "bigint"


def plan(training: Training, tokens: int) -> Iterator[Step]:
    order, smoother, variant = training.order, training.smoother, training.variant
    # Where a context's leftover has no formula in its statistics, it is summed from the shares.
    has_shares = training.is_pruned or not (smoother.interpolates and variant.interpolates_unigrams)
    names = {
        "order": order,
        "smoother": smoother,
        "variant": variant,
        "count_type": integer_type(tokens),
        "discounts_table": "model_discounts",
        "has_word_list": training.vocab_file is not None,
        "has_shares": has_shares,
        "is_pruned": training.is_pruned,
    }

    def step(
        stage: str, n: int, doing: str | None = None, name: str = "", reads_last: str | None = None
    ) -> Step:
        weight = "adjusted_count" if smoother.adjusts_counts and n < order else "raw_count"
        select = render(f"estimation/{stage}.sql", n=n, weight=weight, **names)
        # An n-gram shares the nearest word of its context with all that it is computed from.
        return Step(name or f"{stage}_{n}", select, doing and doing.format(n=n), n > 1, reads_last)

    orders = range(1, order + 1)
    judged = step("judged_words", 0, "Ranking words", "judged_words")
    yield replace(judged, numbered_by="marker_id nulls last, is_wanted desc, frequency desc, word")
    yield step("word_map", 0, name="word_map")
    yield step("vocabulary", 0, "Ranking words", "model_words")
    histories = step("histories", 0, "Reading the text", "histories")
    yield replace(histories, clustered_by="prev_1" if order > 1 else None)
    counting = "Counting {n}-grams"
    yield step("top_counts", order, counting, f"counts_{order}", reads_last="histories")
    for n in reversed(orders[:-1]):
        yield step("lower_counts", n, counting, f"counts_{n}")
    for n in orders:
        yield step("ngrams", n)
    yield step("discounts", 0, "Estimating discounts", "model_discounts")
    yield step("summary", 0, "Estimating discounts", "model_summary")
    for n in orders:
        yield step("contexts", n, "Summing the contexts of {n}-grams")
    estimating = "Estimating {n}-grams"
    for n in orders:
        if has_shares:
            yield step("shares", n, estimating)
            if not smoother.has_fixed_weight:
                yield step("leftovers", n, estimating)
            last = step("completed_shares", n, estimating, f"probabilities_{n}", f"shares_{n}")
        else:
            last = step("probabilities", n, estimating, reads_last=f"counts_{n}")
        # The trie is made in slices of the first word.
        yield replace(last, clustered_by=f"prev_{n - 1}" if n > 2 else None)
    for n in orders:
        yield step("backoff_form", n)
