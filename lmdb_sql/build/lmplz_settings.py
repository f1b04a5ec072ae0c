"""The ways in which the flags of KenLM's `lmplz` vary Kneser-Ney. Only `estimate` offers them."""

import math
from dataclasses import dataclass
from typing import Any

from lmdb_sql.build.settings import Training
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import check_integer


@dataclass(frozen=True)
class LmplzTraining(Training):
    allowed_words: frozenset[str] | None = None
    """N-grams with any other word are pruned."""
    interpolate_unigrams: bool = True
    vocab_pad: int = 0
    discount_fallback: str | None = None

    _MAY_PRUNE_WORDS = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_integer("vocab_pad", self.vocab_pad, 0, 2**63 - 1)
        if self.vocab_pad and not self.interpolate_unigrams:
            raise UsageError(
                "`vocab_pad=` pads what unigrams interpolate with, so they must do so."
            )
        self._fallback()

    def _fallback(self) -> list[float]:
        """Returns any discounts given for the counts 1, 2, and 3 or more. The last is repeated."""
        try:
            given = [float(part) for part in (self.discount_fallback or "").split()]
        except ValueError:
            given = [math.nan]  # It is refused below, like any number that is out of range.
        discounts = given + given[-1:] * (3 - len(given))
        if len(given) > 3 or not all(0 <= d <= count for count, d in enumerate(discounts, 1)):
            raise UsageError(
                "`discount_fallback=` takes up to three numbers, from 0 to at most 1, 2 and 3, "
                "such as 0.5 1 1.5."
            )
        return discounts

    @property
    def is_pruned(self) -> bool:
        return any(self.thresholds) or self.allowed_words is not None

    def row(self) -> dict[str, Any]:
        row = super().row() | {f"fallback_{k}": d for k, d in enumerate(self._fallback(), 1)}
        return row | {
            "min_count": self.thresholds[0] + 1,
            "has_word_list": self.allowed_words is not None,
            "prunes_words": self.is_pruned,
            "interpolates_unigrams": self.interpolate_unigrams,
            "vocab_pad": self.vocab_pad,
        }

    def words(self, *where: object) -> list[str]:
        return sorted(self.allowed_words or ())
