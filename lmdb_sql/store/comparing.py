"""Compares the perplexities of several models on the same tokens."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from lmdb_sql.core.records import require_alike
from lmdb_sql.core.results import Perplexity
from lmdb_sql.query import scoring
from lmdb_sql.query.score_options import ScoreOptions
from lmdb_sql.store.backend import Backend
from lmdb_sql.store.document_cache import DocumentCache
from lmdb_sql.store.texts import require_perplexity
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages


def perplexities(
    backends: Sequence[Backend], runs: Iterable[Passages], how: ScoreOptions
) -> pa.Table:
    """Returns a row for each model. `perplexity_common` covers the tokens that all models know."""
    records = [backend.record for backend in backends]
    require_alike(records)
    caches = [DocumentCache(how.cache_weights) if how.cache_weights else None for _ in backends]
    for backend, cache in zip(backends, caches, strict=True):
        require_perplexity(backend)
        runs = cache.watching(runs) if cache else runs
    own: list[list[scoring.Scores]] = [[] for _ in backends]
    common: list[list[scoring.Scores]] = [[] for _ in backends]
    for texts in batches(runs, records[0].tokenizer, max(record.order for record in records)):
        found = []
        for backend, cache in zip(backends, caches, strict=True):
            factors = backend.ask(scoring.factors, texts, bos=True, eos=True)
            found.append(cache.mixed(factors, len(texts)) if cache else factors)
        is_left_out = np.any([factors["is_oov"].to_numpy() for factors in found], axis=0)
        for place, factors in enumerate(found):
            shared = factors.drop_columns("is_oov").append_column("is_oov", [is_left_out])
            for parts, table in [(own, factors), (common, shared)]:
                parts[place].append(scoring.totals(scoring.summed(table, len(texts), eos=True)))
    names = {"model": [record.name for record in records]}
    if any(record.is_group for record in records):
        names["label"] = pa.array([record.label for record in records], pa.string())
    columns = zip(Perplexity._fields, zip(*map(scoring.perplexity, own), strict=True), strict=True)
    last = [scoring.perplexity(parts).perplexity_without_oov for parts in common]
    return pa.table(names | dict(columns) | {"perplexity_common": last})
