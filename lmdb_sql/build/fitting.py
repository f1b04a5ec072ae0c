"""Fits the weights of a mixture to held-out tokens."""

import math

from lmdb_sql.core.templates import render
from lmdb_sql.core.weights import normalised
from lmdb_sql.db.session import Session

_MOST_STEPS = 500
_SETTLED = 1e-6
# A part keeps at least this, or the words that only it knows would be impossible.
_LEAST_WEIGHT = 1e-6


def fitted(session: Session, parts: int) -> list[float]:
    """Finds the weights by expectation-maximisation, over the table `held_out_tokens`."""
    step, weights = render("build/derivation/em_step.sql", parts=range(parts)), [1 / parts] * parts
    for _ in range(_MOST_STEPS):
        previous, weights = weights, session.value(step, weights=weights)
        if math.dist(previous, weights) < _SETTLED:
            break
    return normalised([max(round(weight, 6), _LEAST_WEIGHT) for weight in weights])
