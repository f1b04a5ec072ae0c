"""Scores any amount of text, batch by batch, with one notice if most of its words are unknown."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import require_alike
from lmdb_sql.core.reporting import log
from lmdb_sql.core.results import Perplexity
from lmdb_sql.query import quality, scoring
from lmdb_sql.query.score_options import ScoreOptions
from lmdb_sql.query.unknown_words import UnknownWords
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages


def scored(
    backend: Backend, runs: Iterable[Passages], how: ScoreOptions, tally: UnknownWords | None = None
) -> Iterator[tuple[list[str | None], scoring.Scores]]:
    """Yields each batch with its scores. A caller who passes a `tally` gives its own notice."""
    record, unknown = backend.record, tally or UnknownWords()
    cache = None
    if how.cache_weights:
        from lmdb_sql.store.document_cache import DocumentCache

        cache = DocumentCache(how.cache_weights)
    for texts in batches(cache.watching(runs) if cache else runs, record.tokenizer, record.order):
        if cache:
            factors = backend.ask(scoring.factors, texts, how.bos, how.eos)
            scores = scoring.summed(cache.mixed(factors, len(texts)), len(texts), how.eos)
        else:
            scores = backend.ask(scoring.scores, texts, how.bos, how.eos, how.threads)
        unknown.add_scores(texts, scores, how.eos)
        yield texts, scores
    if tally is None and unknown.deserve_notice:
        log.warning("%s", unknown.described(backend.ask(unknown.cause)))


def tables(
    backend: Backend,
    runs: Iterable[Passages],
    how: ScoreOptions,
    tally: UnknownWords | None = None,
    against: Backend | None = None,
    ranks: bool = False,
) -> Iterator[pa.Table]:
    """Yields a table of scores for each batch. `against` adds Moore and Lewis's (2010) difference
    of cross-entropies as `log10_ratio`, and `ranks` adds the columns of `quality`.
    """
    if against:
        require_alike([backend.record, against.record])
        if how.cache_weights:
            raise UsageError("`against=` compares two models alone. Leave out `cache=True`.")
    adjustment = backend.ask(quality.Adjustment) if ranks or against else None
    rival_adjustment = against.ask(quality.Adjustment) if against else None
    for texts, scores in scored(backend, runs, how, tally):
        table = scoring.as_table(texts, scores, backend.record.sums_to_one)
        adjusted = adjustment.of(texts, scores) if adjustment else scores
        if against and rival_adjustment:
            theirs = against.ask(scoring.scores, texts, how.bos, how.eos)
            ratios = quality.log10_ratios(texts, adjusted, rival_adjustment.of(texts, theirs))
            table = table.append_column("log10_ratio", pa.array(ratios, mask=np.isnan(ratios)))
        if ranks:
            table = quality.with_quality(table, texts, adjusted)
        yield table


def added_columns(has_rival: bool) -> list[str]:
    return [*scoring.COLUMNS[1:], "log10_ratio"] if has_rival else scoring.COLUMNS[1:]


def require_perplexity(backend: Backend) -> None:
    if not (record := backend.record).sums_to_one:
        raise UsageError(
            f"{record.smoothing} gives scores that do not sum to 1, so it has no perplexity. "
            "Compare texts with `model.score()`, or train another smoothing."
        )


def perplexity(backend: Backend, runs: Iterable[Passages], how: ScoreOptions) -> Perplexity:
    require_perplexity(backend)
    return scoring.perplexity([scoring.totals(one) for _, one in scored(backend, runs, how)])
