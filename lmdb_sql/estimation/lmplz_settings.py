"""The ways in which the flags of KenLM's `lmplz` vary Kneser-Ney. Only `estimate` offers them."""

import math
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from lmdb_sql.corpus.tokenizers import Tokenizer
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.estimation.settings import Training, Variant
from lmdb_sql.options import check_integer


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
        check_integer("--vocab_pad", self.vocab_pad, 0, 2**63 - 1)
        if self.vocab_pad and not self.interpolate_unigrams:
            raise UsageError("--vocab_pad pads what unigrams interpolate with, so they must do so.")
        self._fallback()

    def _fallback(self) -> list[float]:
        """For the counts 1, 2, and 3 or more, if any is given. The last one given goes on."""
        given = [_number(part) for part in (self.discount_fallback or "").split()]
        discounts = given + given[-1:] * (3 - len(given))
        if len(given) > 3 or not all(0 <= d <= count for count, d in enumerate(discounts, 1)):
            raise UsageError(
                "--discount_fallback takes up to three numbers, from 0 to at most 1, 2 and 3, "
                "such as 0.5 1 1.5."
            )
        return discounts

    @property
    def variant(self) -> Variant:
        return Variant(
            prunes_words=self.allowed_words is not None or self.thresholds[0] > 0,
            has_allowed_words=self.allowed_words is not None,
            interpolates_unigrams=self.interpolate_unigrams,
            is_padded=self.vocab_pad > 0,
            has_given_fallback=bool(self._fallback()),
        )

    def tables(
        self, session: Session, tokenizer: Tokenizer, store: Path | None
    ) -> dict[str, pa.Table]:
        tables = super().tables(session, tokenizer, store)
        [settings] = tables["settings"].to_pylist()
        settings |= {"min_count": self.thresholds[0] + 1, "vocab_pad": self.vocab_pad}
        settings |= {f"fallback_{k}": value for k, value in enumerate(self._fallback(), 1)}
        tables["settings"] = pa.Table.from_pylist([settings])
        if self.allowed_words is not None:
            tables["allowed_words"] = pa.table({"word": sorted(self.allowed_words)})
        return tables


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
