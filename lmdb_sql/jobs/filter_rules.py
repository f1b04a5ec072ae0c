"""Checks a filter's limits, and finds the first rule that each row fails."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.fields import field_text
from lmdb_sql.core.records import Label
from lmdb_sql.jobs.filter_scorer import Scorer

Limit = float | Mapping[Label, float]
"""A limit is one number for all rows, or one for each label."""

# Each limit, with the score that it is for, in the order in which they are tried.
SCORE_OF = {
    "max_repeated": "repeated",
    "max_oov": "oov_share",
    "min_perplexity": "adjusted_perplexity",
    "max_perplexity": "adjusted_perplexity",
    "min_ratio": "log10_ratio",
}


class Rules:
    def __init__(self, scorer: Scorer, limits: Mapping[str, Limit | None]) -> None:
        self.scorer = scorer
        self.limits = {
            rule: self._checked(rule, limits[rule])
            for rule in SCORE_OF
            if limits.get(rule) is not None
        }
        self._needs_model = bool(self.limits.keys() - {"max_repeated"})
        if self._needs_model and scorer.model is None:
            raise UsageError("Only `max_repeated=` and `exclude=` work without a model.")
        low, high = (self.limits.get(f"{end}_perplexity") for end in ("min", "max"))
        if isinstance(low, float) and isinstance(high, float) and low > high:
            raise UsageError(f"No row can pass: `min_perplexity=` is above the limit of {high:g}.")
        if "min_ratio" in self.limits and scorer.against is None:
            raise UsageError("`min_ratio=` needs the model to compare with, as `against=`.")

    def _checked(self, rule: str, limit: Any) -> Any:
        if isinstance(limit, Mapping):
            if not (self.scorer.model and self.scorer.by):
                raise UsageError(f"`{rule}=` takes labels only with a group, and without `label=`.")
            for label in limit:
                self.scorer.records[0].labelled(label)
            return {field_text(label): self._checked(rule, one) for label, one in limit.items()}
        least, most, kind = 0.0, math.inf, "a number of 0 or more"
        if rule in ("max_repeated", "max_oov"):
            most, kind = 1, "a share from 0 to 1"
        elif rule == "min_ratio":
            least, kind = -math.inf, "a number"
        if not isinstance(limit, Real) or not least <= float(limit) <= most:
            raise UsageError(f"`{rule}=` must be {kind}, not {limit!r}.")
        return float(limit)

    @property
    def ranking(self) -> str:
        """The rule whose limit `keep` finds."""
        return "min_ratio" if self.scorer.against else "max_perplexity"

    @property
    def names(self) -> list[str]:
        """Every reason that a row may get, in order."""
        unranked = ["blank", *["label"] * bool(self.scorer.by)] * self._needs_model
        return [*unranked, *["exclude"] * bool(self.scorer.exclusion), *self.limits]

    def reasons(self, scores: pa.Table) -> pa.Array:
        """For each row, the first rule that it fails, or NULL."""
        reasons = np.full(len(scores), None, object)
        for rule in reversed(self.names):
            reasons[self._fails(rule, scores)] = rule
        return pa.array(reasons, pa.string())

    def _fails(self, rule: str, scores: pa.Table) -> Any:
        if rule == "label":
            return ~scores["is_scored"].to_numpy()
        if rule in ("blank", "exclude"):
            return scores["is_blank" if rule == "blank" else "is_leak"].to_numpy()
        limit = self.limits[rule]
        if isinstance(limit, dict):
            limit = np.array([limit.get(label, np.nan) for label in scores["label"].to_pylist()])
        # A blank repeats nothing. Any other row without its score or its limit fails.
        values = (
            scores[SCORE_OF[rule]].fill_null(0 if rule == "max_repeated" else np.nan).to_numpy()
        )
        return ~(values <= limit if rule.startswith("max") else values >= limit)
