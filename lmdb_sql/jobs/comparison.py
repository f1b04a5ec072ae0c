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
    """Returns each model's perplexity on some files, also over the tokens that all know.

    Args:
        models: The models, which must have the same tokenizer.
        paths: A file or a folder, or a list of them. "-" is standard input.
        cache: Whether to mix the model with the n-grams of the document so far.
        cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    backends = list(filter(None, map(backend_of, models)))
    if not backends:
        raise UsageError("Give at least one model to compare.")
    options = [
        score_options_of(backend.record, True, True, cache, cache_weights) for backend in backends
    ]
    return perplexities(backends, backends[0].passages(paths, ReadOptions.of(reading)), options[0])
