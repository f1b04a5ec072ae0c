"""The weights of a mixture: as a user gives them, or fitted to held-out tokens."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmdb_sql.errors import UsageError
from lmdb_sql.templates import render

if TYPE_CHECKING:
    from lmdb_sql.database.session import Session

_MOST_STEPS = 500
_SETTLED = 1e-6
# A part keeps at least this, or the words that only it knows would be impossible.
_LEAST_WEIGHT = 1e-6

Weights = Sequence[float] | str


def checked(parameter: str, weights: Weights, parts: int, each: str) -> list[float]:
    try:
        shares = list(map(float, weights.split(",") if isinstance(weights, str) else weights))
    except (TypeError, ValueError):
        shares = []
    if len(shares) != parts or not all(one > 0 for one in shares) or abs(sum(shares) - 1) > 0.011:
        raise UsageError(f"`{parameter}=` takes {parts} numbers above 0 that sum to 1, {each}.")
    return _normalised(shares)


def fitted(session: "Session", parts: int) -> list[float]:
    """By expectation-maximisation, over the table `held_out_tokens`."""
    step, weights = render("derivation/em_step.sql", parts=range(parts)), [1 / parts] * parts
    for _ in range(_MOST_STEPS):
        previous, weights = weights, session.value(step, weights=weights)
        if math.dist(previous, weights) < _SETTLED:
            break
    return _normalised([max(round(weight, 6), _LEAST_WEIGHT) for weight in weights])


def _normalised(weights: list[float]) -> list[float]:
    return [weight / math.fsum(weights) for weight in weights]
