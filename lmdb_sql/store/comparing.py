"""Several models on the same tokens."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from lmdb_sql.core.records import require_alike
from lmdb_sql.core.results import Perplexity
from lmdb_sql.query import scoring
from lmdb_sql.query.score_options import Way
from lmdb_sql.store.backend import Source
from lmdb_sql.store.document_cache import Cache
from lmdb_sql.store.texts import require_perplexity
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages


def perplexities(sources: Sequence[Source], runs: Iterable[Passages], way: Way) -> pa.Table:
    """A row for each model. `perplexity_common` is over the tokens that all of them know."""
    records = [source.record for source in sources]
    require_alike(records)
    caches = [Cache(way.cache_weights) if way.cache_weights else None for _ in sources]
    for source, cache in zip(sources, caches, strict=True):
        require_perplexity(source)
        runs = cache.watching(runs) if cache else runs
    own: list[list[scoring.Scores]] = [[] for _ in sources]
    common: list[list[scoring.Scores]] = [[] for _ in sources]
    for texts in batches(runs, records[0].tokenizer, max(record.order for record in records)):
        found = []
        for source, cache in zip(sources, caches, strict=True):
            factors = source.ask(partial(scoring.factors, texts=texts, bos=True, eos=True))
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
