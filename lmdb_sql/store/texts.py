"""Scores any amount of text, batch by batch, with one notice if most of its words are unknown."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import require_alike
from lmdb_sql.core.reporting import log
from lmdb_sql.core.results import Perplexity
from lmdb_sql.query import quality, scoring
from lmdb_sql.query.score_options import Way
from lmdb_sql.query.unknown_words import UnknownWords
from lmdb_sql.store.backend import Source
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages


def scored(
    source: Source, runs: Iterable[Passages], way: Way, tally: UnknownWords | None = None
) -> Iterator[tuple[list[str | None], scoring.Scores]]:
    """A caller who gives the tally of unknown words also deals with it."""
    record, unknown = source.record, tally or UnknownWords()
    cache = None
    if way.cache_weights:
        from lmdb_sql.store.document_cache import Cache

        cache = Cache(way.cache_weights)
    for texts in batches(cache.watching(runs) if cache else runs, record.tokenizer, record.order):
        if cache:
            factors = source.ask(partial(scoring.factors, texts=texts, bos=way.bos, eos=way.eos))
            scores = scoring.summed(cache.mixed(factors, len(texts)), len(texts), way.eos)
        else:
            scores = source.ask(
                partial(scoring.scores, texts=texts, bos=way.bos, eos=way.eos, threads=way.threads)
            )
        unknown.add_scores(texts, scores, way.eos)
        yield texts, scores
    if tally is None and unknown.deserve_notice:
        log.warning("%s", unknown.described(source.ask(unknown.cause)))


def tables(
    source: Source,
    runs: Iterable[Passages],
    way: Way,
    tally: UnknownWords | None = None,
    against: Source | None = None,
    ranks: bool = False,
) -> Iterator[pa.Table]:
    """`against` adds Moore and Lewis's (2010) difference of cross-entropies, as `log10_ratio`, and
    `ranks` the columns of `quality`.
    """
    if against:
        require_alike([source.record, against.record])
        if way.cache_weights:
            raise UsageError("`against=` compares two models alone. Leave out `cache=True`.")
    adjustment = source.ask(quality.Adjustment) if ranks or against else None
    rival_adjustment = against.ask(quality.Adjustment) if against else None
    for texts, scores in scored(source, runs, way, tally):
        table = scoring.as_table(texts, scores, source.record.sums_to_one)
        adjusted = adjustment.of(texts, scores) if adjustment else scores
        if against and rival_adjustment:
            theirs = against.ask(partial(scoring.scores, texts=texts, bos=way.bos, eos=way.eos))
            ratios = quality.log10_ratios(texts, adjusted, rival_adjustment.of(texts, theirs))
            table = table.append_column("log10_ratio", pa.array(ratios, mask=np.isnan(ratios)))
        if ranks:
            table = quality.with_quality(table, texts, adjusted)
        yield table


def added_columns(has_rival: bool) -> list[str]:
    return scoring.COLUMNS[1:] + ["log10_ratio"] * has_rival


def require_perplexity(source: Source) -> None:
    if not (record := source.record).sums_to_one:
        raise UsageError(
            f"{record.smoothing} gives scores that do not sum to 1, so it has no perplexity. "
            "Compare texts with `model.score()`, or train another smoothing."
        )


def perplexity(source: Source, runs: Iterable[Passages], way: Way) -> Perplexity:
    require_perplexity(source)
    return scoring.perplexity([scoring.totals(one) for _, one in scored(source, runs, way)])
