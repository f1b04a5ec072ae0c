"""Notices when most words of some texts are unknown to a model, and looks for the cause."""

import re
from collections.abc import Callable
from itertools import islice

from lmdb_sql.core.scripts import CJK, HANGUL, UNSPACED
from lmdb_sql.query import scoring
from lmdb_sql.query.predictor import FEWEST_TO_NOTICE, Predictor

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 100, 1000


def _joined_pieces(text: str) -> str:
    for word_start in "▁Ġ|":
        if word_start in text:
            return text.replace(" ", "").replace(word_start, " ")
    return re.sub("@@ | ##", "", text)


def _spaced(text: str) -> str:
    """Spaces out East Asian text. Alphabets are left alone, as any model knows their letters."""
    return re.sub(f"[{UNSPACED}{CJK}{HANGUL}]", r"\g<0> ", text)


# Each cause, with the change to a text that would remove it.
_CAUSES: dict[str, Callable[[str], str]] = {
    "their case: the model knows them in lower case": str.lower,
    "their case: the model knows them in upper case": str.upper,
    "that they are sub-word pieces: the model knows them joined into words": _joined_pieces,
    "their spacing: the model knows them with a space after each character": _spaced,
}


class UnknownWords:
    """Counts the known and unknown words over all the batches of one call."""

    def __init__(self) -> None:
        self.words = self.unknown = 0
        self._sample: list[str] = []

    def add(self, texts: list[str | None], words: int, unknown: int) -> None:
        self.words += words
        self.unknown += unknown
        if 2 * unknown > words and not self._sample:
            first = islice(filter(None, texts), _SAMPLE_TEXTS)
            self._sample = [text[:_SAMPLE_CHARACTERS] for text in first]

    def add_scores(self, texts: list[str | None], scores: scoring.Scores, eos: bool) -> None:
        """Counts the words behind some scores, whose tokens also include the ends of sentences."""
        has_text = scores.tokens > 0
        ends = (scores.sentences[has_text].clip(min=1) - (not eos)).sum()
        self.add(texts, int(scores.tokens.sum() - ends), int(scores.oov.sum()))

    @property
    def are_most(self) -> bool:
        return 2 * self.unknown > self.words

    @property
    def deserve_notice(self) -> bool:
        return self.are_most and self.unknown >= FEWEST_TO_NOTICE

    def cause(self, predictor: Predictor) -> str | None:
        """Returns the first cause without which at most half as many words would be unknown."""

        def unknown_share(texts: list[str]) -> float:
            found = scoring.totals(scoring.scores(predictor, [*texts], True, True))
            return float(found.oov / max(found.tokens - found.sentences, 1))

        share = unknown_share(self._sample)
        for cause, mended in _CAUSES.items():
            texts = list(map(mended, self._sample))
            if texts != self._sample and unknown_share(texts) <= share / 2:
                return cause
        return None

    def described(self, cause: str | None) -> str:
        guess = "another language, another way of splitting words, or too little training text"
        return (
            f"{self.unknown:,} of the {self.words:,} words are unknown to the model. "
            f"The likely cause is {cause or guess}."
        )
