"""The list of smoothers. The formulas of each are in its file in `schema/build/smoothers/`."""

from enum import StrEnum
from typing import NamedTuple


class Family(StrEnum):
    """What becomes of the probability that a context does not give to its own words."""

    INTERPOLATING = "interpolating"
    """All words share it, as the shorter context has them."""
    BACKING_OFF = "backing_off"
    """Only the other words do."""
    NEITHER = "neither"
    """There is none. An answer is the count of the whole n-gram, plus k, over that of all."""


class Smoother(NamedTuple):
    family: Family
    adjusts_counts: bool = False
    """Whether lower orders go by continuation counts, less the discounts d1, d2 and d3."""
    has_fixed_weight: bool = False
    """Whether all contexts leave the same, seen or not. Such scores do not sum to 1."""


SMOOTHERS = {
    "kneser-ney": Smoother(Family.INTERPOLATING, adjusts_counts=True),
    "witten-bell": Smoother(Family.INTERPOLATING),
    "absolute": Smoother(Family.INTERPOLATING),
    "katz": Smoother(Family.BACKING_OFF),
    "stupid-backoff": Smoother(Family.BACKING_OFF, has_fixed_weight=True),
    "add-k": Smoother(Family.NEITHER),
    "mle": Smoother(Family.NEITHER),
}

# Models that were not estimated from counts have only their back-off numbers.
IMPORTED, MIXED, PRUNED = "imported", "mixed", "pruned"
KINDS = SMOOTHERS | dict.fromkeys([IMPORTED, MIXED, PRUNED], Smoother(Family.BACKING_OFF))
