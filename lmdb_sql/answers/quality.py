"""The scores by which documents are ranked, under which junk does not pass for good text."""

from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.scoring import Scores
from lmdb_sql.corpus.loose_words import loose_words, repeated
from lmdb_sql.corpus.patterns import is_wordlike
from lmdb_sql.templates import RARE, ROOT, UNK
from lmdb_sql.walking import ABSENT, STEPS

COLUMNS = ["adjusted_perplexity", "repeated"]
# ARPA's logarithm of 0.
_NOTHING = -99 * STEPS


def unknown_share(asking: Asking) -> float:
    """log10 of the share of P(<unk>) that one unknown word gets: so much that, as a unigram, it
    is no likelier than the rarest known word, nor than RARE. `jobs/fold_scores.sql` has the same.
    """
    probs = asking.walker().trie.run(ROOT).probs
    unknown, known = int(probs[UNK - 1]), probs[probs > _NOTHING]
    return 0 if unknown == ABSENT else min(0, min(int(known.min()), RARE * STEPS) - unknown) / STEPS


def are_blank(texts: list[str | None]) -> Any:
    """A model may love a row of dashes, so that is blank too."""
    return np.array(
        [not (text and (text[0].isalnum() or is_wordlike(text))) for text in texts], bool
    )


def adjusted_logs(scores: Scores, share: float) -> Any:
    """log10 P for each token."""
    return (scores.log10_prob + share * scores.oov) / np.maximum(scores.tokens, 1)


def as_perplexities(logs: Any) -> Any:
    with np.errstate(over="ignore"):
        return 10.0**-logs


def with_quality(
    table: pa.Table, texts: list[str | None], scores: Scores, share: float
) -> pa.Table:
    is_blank = are_blank(texts)
    columns = [
        as_perplexities(adjusted_logs(scores, share)),
        np.array([repeated(loose_words(text or "")) for text in texts], float),
    ]
    for name, column in zip(COLUMNS, columns, strict=True):
        table = table.append_column(name, pa.array(column, mask=is_blank))
    return table
