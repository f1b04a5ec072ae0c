"""Scores and explains a batch of texts, by the look-up in Python or by one SQL statement."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.core.constants import BOS, UNK
from lmdb_sql.core.errors import InputError
from lmdb_sql.core.parallel import map_on, usable_cores
from lmdb_sql.core.results import Factor, Perplexity
from lmdb_sql.query import SCALE
from lmdb_sql.query.backoff import power_of_ten
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.tokens import Texts, likely_tokens, sequences_of, tokens_of, words_of
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.batches import numbered
from lmdb_sql.text.splitters import Sentences

COLUMNS = ["text", "log10_prob", "tokens", "oov", "perplexity"]

# A thread's arrays for this many tokens stay in the processor's cache.
_TOKENS_AT_ONCE = 40_000
# Python adds this many seconds to the look-up of a token, for a factor and for an explanation.
_FACTOR_SECONDS, _EXPLANATION_SECONDS = 5e-7, 2e-5
_FACTOR_TYPES = "int64 string string double double double int32 bool int64 int64"


class Scores(NamedTuple):
    """Each field is an array with a number for each text, which is 0 if the text is None."""

    log10_prob: Any
    log10_prob_without_oov: Any
    tokens: Any
    oov: Any
    sentences: Any


def _in_sql(predictor: Predictor, select: str, texts: Texts, bos: bool, eos: bool) -> pa.Table:
    batch = numbered(predictor.codec, texts, 0, bos, eos, predictor.model.member_id)
    return predictor.statement(select.replace("MODEL", predictor.model.schema), batch)


def scores(
    predictor: Predictor, texts: Texts, bos: bool, eos: bool, threads: int | None = None
) -> Scores:
    size = likely_tokens(predictor, texts)
    if (data := predictor.route(size, 0)) is None:
        select = "from MODEL.score_texts('_lm_batch') order by 1"
        found = _in_sql(predictor, select, texts, bos, eos)
        return Scores(*(found[name].fill_null(0).to_numpy() for name in Scores._fields))

    def scored(span: tuple[int, int]) -> Any:
        tokens = tokens_of(predictor, data, texts[slice(*span)], bos, eos)
        sums = tokens.sums_of(data, tokens.logs(data, predictor.model.member_id))
        return np.vstack([sums, tokens.sentences])

    parts = max(1, min(size // _TOKENS_AT_ONCE, len(texts)))
    spans = list(pairwise(len(texts) * part // parts for part in range(parts + 1)))
    workers = threads or predictor.threads or usable_cores() if parts > 1 else 1
    sums = np.hstack(map_on(scored, spans, workers))
    return Scores(sums[0], sums[1], *sums[2:].astype(np.int64))


def factors(predictor: Predictor, texts: Texts, bos: bool, eos: bool) -> pa.Table:
    """Returns a row for each token, in order: text_id, word, log10_prob and is_oov."""
    if (data := predictor.route(likely_tokens(predictor, texts), _FACTOR_SECONDS)) is None:
        select = "select text_id, word, log10_prob, is_oov from MODEL.explained('_lm_batch')"
        return _in_sql(predictor, f"{select} order by text_id, position", texts, bos, eos)
    words, tokens = words_of(predictor, data.vocabulary.id_of, texts, bos, eos)
    columns = {
        "text_id": np.repeat(np.arange(len(texts)), np.diff(tokens.bounds)),
        "word": strings(words),
        "log10_prob": tokens.logs(data, predictor.model.member_id) / SCALE,
        "is_oov": tokens.word_ids == UNK,
    }
    return pa.table(columns).filter(pa.array(tokens.word_ids != BOS))


def summed(factors: pa.Table, texts: int, eos: bool) -> Scores:
    """Adds up the `factors` of this many texts into their scores."""
    text_ids, logs, is_oov = (factors[c].to_numpy() for c in ("text_id", "log10_prob", "is_oov"))
    is_end = pc.equal(factors["word"], "</s>").to_numpy()
    total, known, tokens, oov, ends = (
        np.bincount(text_ids, column, texts)
        for column in (logs, np.where(is_oov, 0, logs), None, is_oov, is_end)
    )
    sentences = np.where(tokens > ends, ends + (not eos), 0)
    return Scores(total.astype(float), known, tokens, oov.astype(int), sentences.astype(int))


def as_table(texts: Texts, found: Scores, sums_to_one: bool) -> pa.Table:
    """Returns the texts and their scores as a table with the columns COLUMNS."""
    given = strings(texts).cast(pa.string())
    is_null = given.is_null().to_numpy(zero_copy_only=False)
    numbers = [
        pa.array(column, mask=is_null) for column in (found.log10_prob, found.tokens, found.oov)
    ]
    has_none = (found.tokens == 0) | (not sums_to_one)
    exponents = pa.array(-found.log10_prob / np.maximum(found.tokens, 1), mask=has_none)
    return pa.table([given, *numbers, pc.power(10.0, exponents)], COLUMNS)


def _explanations(
    predictor: Predictor, texts: Texts, bos: bool, eos: bool
) -> list[tuple[Any, ...]] | pa.Table:
    """Returns a row for each token: its text's place, the columns of `Factor`, and its history."""
    if (data := predictor.route(likely_tokens(predictor, texts), _EXPLANATION_SECONDS)) is None:
        select = "from MODEL.explained_with_counts('_lm_batch') order by text_id, position"
        return _in_sql(predictor, select, texts, bos, eos)
    lookup = predictor.lookup(data=data)
    return [
        (text_id, position, *row)
        for text_id, sequences in enumerate(sequences_of(predictor, texts, bos, eos))
        for position, row in enumerate(_explained(lookup, sequences), 1)
    ]


def explained_rows(
    predictor: Predictor, text: str, bos: bool, eos: bool
) -> list[tuple[Factor, list[str]]]:
    """Returns the factors of one text, each with the words before it."""
    found = _explanations(predictor, [text], bos, eos)
    rows = found if isinstance(found, list) else [tuple(row.values()) for row in found.to_pylist()]
    return [(Factor._make(row[1:-1]), row[-1]) for row in rows]


def explained_table(predictor: Predictor, texts: Texts, bos: bool, eos: bool) -> pa.Table:
    found, names = _explanations(predictor, texts, bos, eos), ["item", *Factor._fields]
    if isinstance(found, list):
        kinds = ["int64", *_FACTOR_TYPES.split()]
        columns = [pa.array([row[at] for row in found], kind) for at, kind in enumerate(kinds)]
        return pa.table(columns, names)
    return found.drop_columns("history").rename_columns(names)


def _explained(lookup: Lookup, sequences: Sentences) -> Iterator[tuple[Any, ...]]:
    model = lookup.model
    for words in sequences:
        word_ids = list(map(lookup.vocabulary.id_of, words))
        given = word_ids[:1] == [BOS]
        state = lookup.context(word_ids[:given])
        for place in range(given, len(words)):
            prob, log, matched = lookup.answer(state, word_ids[place])
            # A model that never backs off uses all of the context, also where it finds nothing.
            first = max(0, place + 1 - (matched if model.backs_off else model.order))
            bits = None if log is None else 0 - log / math.log10(2)
            start = words[place], " ".join(words[first:place]), prob, log, bits, matched
            counts = _counts(lookup, word_ids[first : place + 1], matched)
            history = words[max(0, place + 1 - model.order) : place]
            yield *start, word_ids[place] == UNK, *counts, history


def _counts(lookup: Lookup, ngram: list[int], matched: int) -> tuple[int | None, int | None]:
    if not lookup.model.is_trained:
        return None, None
    count = lookup.count(ngram)
    return count if count or matched <= 1 else None, lookup.count(ngram[:-1])


def totals(found: Scores) -> Scores:
    """Adds up the scores for a perplexity, and leaves out blank texts."""
    has_words = found.sentences > 0
    logs = (math.fsum(column[has_words].tolist()) for column in found[:2])
    return Scores(*logs, *(int(column[has_words].sum()) for column in found[2:]))


def perplexity(parts: list[Scores]) -> Perplexity:
    log10_prob, without_oov, tokens, oov, sentences = map(sum, zip(*parts, strict=True))
    if not sentences:
        raise InputError("There is no text to measure: every line is blank.")
    perplexities = power_of_ten(-log10_prob / tokens), power_of_ten(-without_oov / (tokens - oov))
    return Perplexity(sentences, tokens, oov, log10_prob, *perplexities)
