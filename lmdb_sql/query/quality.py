"""Adjusts the scores by which documents are ranked, so that junk does not pass for good text."""

from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.constants import RARE, UNK, WORDLIKE
from lmdb_sql.query import ABSENT, SCALE
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.scoring import Scores
from lmdb_sql.text.loose_words import loose_words, repeated
from lmdb_sql.text.patterns import compiled, is_wordlike

COLUMNS = ["adjusted_perplexity", "repeated"]
# ARPA's logarithm of 0.
_NOTHING = -99 * SCALE


class Adjustment:
    """Lowers the probability of an unknown word until, as a unigram, it is no likelier than the
    rarest known word or than RARE. `jobs/fold_scores.sql` has the same rule.
    """

    def __init__(self, predictor: Predictor) -> None:
        lookup, self._codec = predictor.lookup(), predictor.codec
        probs, self._id_of = lookup.unigram_probs[1:], lookup.vocabulary.id_of
        unknown, rarest = int(probs[UNK - 1]), int(probs[probs > _NOTHING].min())
        self._floor = min(unknown / SCALE, rarest / SCALE, RARE)
        self._correction = 0 if unknown == ABSENT else self._floor - unknown / SCALE

    def _is_known(self, word: str) -> bool:
        return self._id_of(word) != UNK

    def of(self, texts: list[str | None], scores: Scores) -> Scores:
        """Adjusts scores. Where one <unk> stands for several characters, each counts as unknown."""
        more = np.zeros(len(texts), np.int64)
        if self._codec.joins_without_spaces:
            for place in scores.oov.nonzero()[0]:
                unknown_characters = self._codec.unknown_characters(
                    texts[place] or "", self._is_known
                )
                more[place] = max(unknown_characters - scores.oov[place], 0)
        log10_prob = scores.log10_prob + self._correction * scores.oov + self._floor * more
        return scores._replace(
            log10_prob=log10_prob, tokens=scores.tokens + more, oov=scores.oov + more
        )


def are_blank(texts: list[str | None]) -> Any:
    """Flags texts without words. A row of dashes is one, because a model may score it well."""
    return np.array(
        [not (text and (any(map(str.isalnum, text)) or is_wordlike(text))) for text in texts], bool
    )


def mean_logs(scores: Scores) -> Any:
    return scores.log10_prob / np.maximum(scores.tokens, 1)


def oov_shares(adjusted: Scores) -> Any:
    return adjusted.oov / np.maximum(adjusted.tokens - adjusted.sentences, 1)


def log10_ratios(texts: list[str | None], ours: Scores, theirs: Scores) -> Any:
    """Moore and Lewis's (2010) difference of cross-entropies, from two models' adjusted scores.

    It is NaN for a blank text, and where the first model lacks most of the words: that would only
    compare what the two models give to unknown words.
    """
    with np.errstate(invalid="ignore"):
        ratios = mean_logs(ours) - mean_logs(theirs)
    return np.where(are_blank(texts) | _are_mostly_unknown(texts, ours), np.nan, ratios)


def _are_mostly_unknown(texts: list[str | None], scores: Scores) -> Any:
    """Punctuation does not count among the words, since a model knows it in any language."""
    words = scores.tokens - scores.sentences
    for place in scores.oov.nonzero()[0]:
        text = texts[place] or ""
        marks = len(compiled(rf"[^{WORDLIKE}\s]", text).findall(text))
        # Not every mark is a token, but what stands between spaces is at least one.
        spaced = sum(map(is_wordlike, text.split()))
        words[place] = min(words[place], max(words[place] - marks, spaced))
    return 2 * scores.oov > words


def as_perplexities(logs: Any) -> Any:
    with np.errstate(over="ignore"):
        return 10.0**-logs


def with_quality(table: pa.Table, texts: list[str | None], adjusted: Scores) -> pa.Table:
    is_blank = are_blank(texts)
    columns = [
        as_perplexities(mean_logs(adjusted)),
        np.array([repeated(loose_words(text or "")) for text in texts], float),
    ]
    for name, column in zip(COLUMNS, columns, strict=True):
        table = table.append_column(name, pa.array(column, mask=is_blank))
    return table
