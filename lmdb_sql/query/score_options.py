"""Checks the options with which texts are scored."""

from typing import NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.weights import Weights, checked
from lmdb_sql.query.cache import DEFAULT_WEIGHTS


class ScoreOptions(NamedTuple):
    bos: bool = True
    eos: bool = True
    cache_weights: list[float] | None = None
    threads: int | None = None


def score_options_of(
    model: ModelRecord,
    bos: bool,
    eos: bool,
    cache: bool = False,
    cache_weights: Weights | None = None,
) -> ScoreOptions:
    if not cache and cache_weights is None:
        return ScoreOptions(bos, eos)
    if not model.sums_to_one or model.smoothing == "mle":
        raise UsageError(
            f"A cache is mixed with a whole distribution, which {model.smoothing} does not always "
            "give. Train the model with another `smoothing=`."
        )
    given = DEFAULT_WEIGHTS if cache_weights is None else cache_weights
    return ScoreOptions(
        bos, eos, checked("cache_weights", given, len(DEFAULT_WEIGHTS), "the model's first")
    )
