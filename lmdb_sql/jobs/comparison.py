"""Which of several models predicts a text best."""

from collections.abc import Sequence
from typing import Unpack

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import Paths
from lmdb_sql.core.weights import Weights
from lmdb_sql.query.score_options import score_options_of
from lmdb_sql.store.comparing import perplexities
from lmdb_sql.store.methods import QueryMethods, backend_of
from lmdb_sql.text.passages import Reading, ReadOptions


def compare(
    models: Sequence[QueryMethods],
    paths: Paths,
    *,
    cache: bool = False,
    cache_weights: Weights | None = None,
    **reading: Unpack[Reading],
) -> pa.Table:
    """Each model's perplexity on the files, also over the tokens that all of them know."""
    backends = list(filter(None, map(backend_of, models)))
    if not backends:
        raise UsageError("Give at least one model to compare.")
    options = [
        score_options_of(backend.record, True, True, cache, cache_weights) for backend in backends
    ]
    return perplexities(backends, backends[0].passages(paths, ReadOptions.of(reading)), options[0])
