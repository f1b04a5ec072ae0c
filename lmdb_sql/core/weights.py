"""The weights of a mixture, as a user gives them."""

import math
from collections.abc import Sequence

from lmdb_sql.core.errors import UsageError

Weights = Sequence[float] | str


def checked(parameter: str, weights: Weights, parts: int, each: str) -> list[float]:
    try:
        shares = list(map(float, weights.split(",") if isinstance(weights, str) else weights))
    except (TypeError, ValueError):
        shares = []
    if len(shares) != parts or not all(one > 0 for one in shares) or abs(sum(shares) - 1) > 0.011:
        raise UsageError(f"`{parameter}=` takes {parts} numbers above 0 that sum to 1, {each}.")
    return normalised(shares)


def normalised(weights: list[float]) -> list[float]:
    return [weight / math.fsum(weights) for weight in weights]
