"""Questions about texts. They are scored a batch at a time, by the walker or by one statement."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.answers.asking import Asking, Stored
from lmdb_sql.answers.token_rows import positions_in, split, tokens_of
from lmdb_sql.corpus.batches import numbered
from lmdb_sql.corpus.splitters import Sentences
from lmdb_sql.errors import InputError
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.results import Factor, Perplexity
from lmdb_sql.templates import BOS, UNK
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.walker import LOWEST, Answer, Walker, power_of_ten

COLUMNS = ["text", "log10_prob", "tokens", "oov", "perplexity"]

# With fewer, numpy's calls cost more than a loop.
_FEWEST_AT_ONCE = 100
# Arrays of a part so long stay in the processor's cache.
_TEXTS_AT_ONCE, _SEQUENCES_AT_ONCE = 4096, 2048


class Scores(NamedTuple):
    """Arrays with a number for each text; 0 for None."""

    log10_prob: Any
    log10_prob_without_oov: Any
    tokens: Any
    oov: Any
    sentences: Any


def likely_tokens(asking: Asking, texts: list[str | None]) -> int:
    characters = sum(map(len, filter(None, texts)))
    return len(texts) + characters // asking.model.tokenizer.characters_per_token


def _in_sql(asking: Asking, texts: list[str | None]) -> TypeGuard[Stored]:
    return isinstance(asking, Stored) and asking.prefers_sql(likely_tokens(asking, texts))


def scores(asking: Asking, texts: list[str | None], bos: bool, eos: bool) -> Scores:
    if _in_sql(asking, texts):
        batch = numbered(asking.codec, texts, 0, bos, eos, asking.model.member_id)
        with asking.database.reading() as session, session.holding("_lm_batch", batch):
            found = session.columns(f"from {asking.storage}.score_texts('_lm_batch') order by 1")
        return Scores(*(np.ma.filled(found[name], 0) for name in Scores._fields))
    starts = range(0, len(texts) or 1, _TEXTS_AT_ONCE)
    parts = [_walked(asking, texts[at : at + _TEXTS_AT_ONCE], bos, eos) for at in starts]
    return parts[0] if len(parts) == 1 else Scores(*map(np.concatenate, zip(*parts, strict=True)))


def _sequences(sentences: Sentences, bos: bool, eos: bool) -> Sentences:
    """As `tokenizers/sequences.sql`: with their markers. An empty text is one empty sentence."""
    marked = [["<s>", *words, "</s>"] for words in sentences or [[]]]
    if not bos:
        del marked[0][0]
    if not eos:
        marked[-1].pop()
    return marked


def _walked(asking: Asking, texts: list[str | None], bos: bool, eos: bool) -> Scores:
    walker = asking.walker()
    tokens = tokens_of(asking, walker.vocabulary, texts, bos, eos)
    is_oov, steps = tokens.word_ids == UNK, steps_of(walker, tokens.word_ids, tokens.lengths)
    return Scores(
        tokens.by_text(steps, np.float64) / STEPS,
        tokens.by_text(np.where(is_oov, 0, steps), np.float64) / STEPS,
        tokens.by_text(tokens.word_ids != BOS, np.int64),
        tokens.by_text(is_oov, np.int64),
        tokens.sentences,
    )


def factors(asking: Asking, texts: list[str | None], bos: bool, eos: bool) -> pa.Table:
    """A row for each token, in order: text_id, word, log10_prob and is_oov."""
    if _in_sql(asking, texts):
        select = f"select text_id, word, log10_prob, is_oov from {asking.storage}.explained(?)"
        batch = numbered(asking.codec, texts, 0, bos, eos, asking.model.member_id)
        with asking.database.reading() as session, session.holding("_lm_batch", batch):
            return session.arrow(f"{select} order by text_id, position", ["_lm_batch"])
    walker, words, text_ids, lengths = asking.walker(), list[str](), [], []
    for text_id, sentences in enumerate(split(asking, texts)):
        for sequence in filter(None, [] if sentences is None else _sequences(sentences, bos, eos)):
            words += sequence
            text_ids.append(text_id)
            lengths.append(len(sequence))
    word_ids, sizes = np.fromiter(walker.vocabulary.ids_of(words), np.int32), np.array(lengths, int)
    columns = {
        "text_id": np.repeat(np.array(text_ids, np.int64), sizes),
        "word": strings(words),
        "log10_prob": steps_of(walker, word_ids, sizes) / STEPS,
        "is_oov": word_ids == UNK,
    }
    return pa.table(columns).filter(pa.array(word_ids != BOS))


def summed(factors: pa.Table, texts: int, eos: bool) -> Scores:
    """The scores of so many texts, from their `factors`."""
    text_ids, logs, is_oov = (factors[c].to_numpy() for c in ("text_id", "log10_prob", "is_oov"))
    is_end = pc.equal(factors["word"], "</s>").to_numpy()
    total, known, tokens, oov, ends = (
        np.bincount(text_ids, column, texts)
        for column in (logs, np.where(is_oov, 0, logs), None, is_oov, is_end)
    )
    sentences = np.where(tokens > ends, ends + (not eos), 0)
    return Scores(total.astype(float), known, tokens, oov.astype(int), sentences.astype(int))


def steps_of(walker: Walker, word_ids: Any, lengths: Any) -> Any:
    """The factor of each token of some sequences; 0 for <s>."""
    starts, steps = np.cumsum(lengths) - lengths, np.zeros(len(word_ids))
    if walker.arrays and walker.backs_off and len(word_ids) > _FEWEST_AT_ONCE:
        positions = positions_in(lengths)
        cuts = starts[_SEQUENCES_AT_ONCE::_SEQUENCES_AT_ONCE]
        parts = map(walker.steps_of_many, np.split(word_ids, cuts), np.split(positions, cuts))
        stored = np.concatenate(list(parts))
        steps = np.where(word_ids == BOS, 0, np.where(stored < LOWEST, -np.inf, stored))
        # Only the first words of a fragment are left, which need counts.
        is_left = (word_ids[starts] != BOS) & walker.model.has_fragments
        starts, lengths = starts[is_left], lengths[is_left].clip(max=walker.order - 1)
    for start, length in zip(starts.tolist(), lengths.tolist(), strict=True):
        logs = [
            answer.log10_prob
            for answer in _answers(walker, word_ids[start : start + length].tolist())
        ]
        steps[start + length - len(logs) : start + length] = [
            -math.inf if log is None or log == -math.inf else round(log * STEPS) for log in logs
        ]
    return steps


def _answers(walker: Walker, word_ids: list[int]) -> Iterable[Answer]:
    given = word_ids[:1] == [BOS]
    return walker.factors(walker.context(word_ids[:given]), word_ids[given:])


def as_table(texts: list[str | None], found: Scores, sums_to_one: bool) -> pa.Table:
    """COLUMNS."""
    given = strings(texts).cast(pa.string())
    is_null = given.is_null().to_numpy(zero_copy_only=False)
    numbers = [
        pa.array(column, mask=is_null) for column in (found.log10_prob, found.tokens, found.oov)
    ]
    exponents = -found.log10_prob / np.maximum(found.tokens, 1)
    has_none = (found.tokens == 0) | (not sums_to_one)
    perplexities = np.fromiter(map(power_of_ten, exponents.tolist()), np.float64)
    return pa.table([given, *numbers, pa.array(perplexities, mask=has_none)], COLUMNS)


def explain(asking: Asking, text: str, bos: bool, eos: bool) -> list[Factor]:
    if _in_sql(asking, [text]):
        with asking.database.reading() as session:
            select = f"from {asking.storage}.explain(?, ?, ?, ?)"
            markers = bool(bos), bool(eos)
            rows = session.rows(select, *asking.codec.texts([text]), *markers, asking.model.label)
        return [Factor(*row) for row in rows]
    walker, factors = asking.walker(), list[Factor]()
    [sentences] = split(asking, [text])
    for words in _sequences(sentences or [], bos, eos):
        word_ids = list(walker.vocabulary.ids_of(words))
        answers = _answers(walker, word_ids)
        for place, (prob, log, matched) in enumerate(answers, word_ids[:1] == [BOS]):
            # A model that never backs off uses all of the context, also where it finds nothing.
            used = matched if walker.backs_off else walker.order
            first = max(0, place + 1 - used)
            bits = None if log is None else 0 - log / math.log10(2)
            start = len(factors) + 1, words[place], " ".join(words[first:place]), prob, log, bits
            counts = _counts(walker, word_ids[first : place + 1], matched)
            factors.append(Factor(*start, matched, word_ids[place] == UNK, *counts))
    return factors


def _counts(walker: Walker, ngram: list[int], matched: int) -> tuple[int | None, int | None]:
    if not walker.model.is_trained:
        return None, None
    count = walker.count(ngram)
    return count if count or matched <= 1 else None, walker.count(ngram[:-1])


def totals(found: Scores) -> Scores:
    """The sums behind a perplexity, without blank texts."""
    has_words = found.sentences > 0
    logs = (math.fsum(column[has_words].tolist()) for column in found[:2])
    return Scores(*logs, *(int(column[has_words].sum()) for column in found[2:]))


def perplexity(parts: list[Scores]) -> Perplexity:
    log10_prob, without_oov, tokens, oov, sentences = map(sum, zip(*parts, strict=True))
    if not sentences:
        raise InputError("There is no text to measure: every line is blank.")
    perplexities = power_of_ten(-log10_prob / tokens), power_of_ten(-without_oov / (tokens - oov))
    return Perplexity(sentences, tokens, oov, log10_prob, *perplexities)
