"""The options of a score, such as the cache's weights in `query/cache/parts.sql`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.weights import Weights, checked

WIDEST = 5000
WINDOWS = [(n, size) for n in (1, 2, 3) for size in (50, 200, 1000, WIDEST)]
# The model's, and one for each of WINDOWS. `benchmarks/cache.py` derives them.
DEFAULT_WEIGHTS = [0.394, 0.019, 0.024, 0.021, 0.112]
DEFAULT_WEIGHTS += [0.025, 0.027, 0.025, 0.119, 0.033, 0.052, 0.036, 0.113]


class ScoreOptions(NamedTuple):
    """How texts are scored."""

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
        bos, eos, checked("cache_weights", given, len(WINDOWS) + 1, "the model's first")
    )


def after(tokens: Sequence[str], weights: list[float]) -> tuple[float, dict[str, float]]:
    """For the one token that comes next: the weight left to the model, and what each word gets."""
    own, masses = weights[0], defaultdict[str, float](float)
    followers: dict[int, Sequence[int]] = {1: range(max(0, len(tokens) - WIDEST), len(tokens))}
    for n in (2, 3):
        context = tokens[1 - n] if len(tokens) >= n else None
        followers[n] = [
            at for at in followers[n - 1] if at >= n - 1 and tokens[at + 1 - n] == context
        ]
    for (n, size), weight in zip(WINDOWS, weights[1:], strict=True):
        seen = [tokens[at] for at in followers[n] if at >= len(tokens) - size]
        own += 0 if seen else weight
        for word, count in Counter(seen).items():
            masses[word] += weight * count / len(seen)
    return own, masses
