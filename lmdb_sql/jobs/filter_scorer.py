"""The scores that a filter goes by."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.records import require_alike
from lmdb_sql.jobs.filter_exclusion import Exclusion
from lmdb_sql.query import quality, scoring
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.scoring import Scores
from lmdb_sql.store.model import LoadedModel
from lmdb_sql.store.opening import load
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.loose_words import loose_words, repeated

Texts = list[str | None]

_OF_MODEL = ["log10_prob", "tokens", "oov", "perplexity", "adjusted_perplexity"]
# A member that has been asked keeps a number for each word.
_MEMBERS_KEPT = 64


class Scorer:
    def __init__(
        self, model: LoadedModel | None, against: LoadedModel | None, exclusion: Exclusion | None
    ) -> None:
        self.model, self.against, self.exclusion = model, against, exclusion
        self.records = [one.backend.record for one in (model, against) if one]
        self.by: str | None = None
        """The field by which each row chooses its member."""
        if model:
            require_alike(self.records)
            self.by = None if model.label is not None else self.records[0].options.get("by")
            self._labels = set(model.labels) if self.by else {None}
            self._scoring_by = lru_cache(_MEMBERS_KEPT)(partial(_scoring, model))
        self._rival = _scoring(against) if against else None

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out what it has prepared, so that a model file is pickled only as its path."""
        return Scorer, (self.model, self.against, self.exclusion)

    def mapped(self, folder: Path) -> "Scorer":
        """Returns a copy whose models are all in model files. New ones go into the folder."""
        files: dict[str, Path] = {}

        def from_file(model: LoadedModel | None) -> LoadedModel | None:
            if model is None or model.backend.file:
                return model
            storage = model.backend.record.storage
            if storage not in files:  # Two members of one group share a file.
                files[storage] = folder / f"{len(files)}.lm"
                model.compile(files[storage])
            return load(files[storage], label=model.label)

        return Scorer(from_file(self.model), from_file(self.against), self.exclusion)

    def warm_up(self) -> None:
        """Scores a row, so that workers inherit the compiled code, or find it in numba's cache."""
        label = self.model.labels[0] if self.model and self.by else None
        self.scores(["a"], [label], counts_repeats=False, threads=1)

    @property
    def columns(self) -> list[str]:
        """The scores that are shown."""
        return _OF_MODEL * bool(self.model) + ["log10_ratio"] * bool(self.against) + ["repeated"]

    @property
    def identity(self) -> list[object]:
        models = [
            [record.storage, record.member and record.member.label] for record in self.records
        ]
        return [models, self.exclusion and self.exclusion.digest]

    def scores(
        self, texts: Texts, labels: Texts, counts_repeats: bool, threads: int | None = None
    ) -> pa.Table:
        """Returns the scores that are shown, and others that the rules and the summary read."""
        is_blank = quality.are_blank(texts)
        columns = {"label": strings(labels), "is_blank": pa.array(is_blank)}
        if counts_repeats or self.exclusion or not self.model:
            columns |= self._of_words(texts, counts_repeats, is_blank)
        if self.model:
            columns |= self._of_model(texts, labels, is_blank, threads)
        return pa.table(columns)

    def _of_words(self, texts: Texts, counts_repeats: bool, is_blank: Any) -> dict[str, Any]:
        sizes, repeats, leaks = [], [], []
        for words in (loose_words(text or "") for text in texts):
            sizes.append(len(words))
            repeats.append(repeated(words) if counts_repeats else 0)
            leaks.append(bool(self.exclusion and self.exclusion.is_in(words)))
        return {
            "words": pa.array(sizes, pa.int64()),
            "repeated": pa.array(repeats, pa.float64(), mask=is_blank),
            "is_leak": pa.array(leaks, pa.bool_()),
        }

    def _of_model(
        self, texts: Texts, labels: Texts, is_blank: Any, threads: int | None
    ) -> dict[str, Any]:
        places_of = defaultdict(list)
        for place, label in enumerate(labels):
            places_of[label].append(place)
        totals, adjusted_totals = np.zeros((2, len(Scores._fields), len(texts)))
        is_scored = np.zeros(len(texts), bool)
        for label, places in places_of.items():
            if label in self._labels:
                found = self._scoring_by(label)([texts[place] for place in places], threads)
                totals[:, places], adjusted_totals[:, places] = found
                is_scored[places] = True
        adjusted, ratios = Scores(*adjusted_totals), np.full(len(texts), np.nan)
        if self._rival:
            ratios = quality.log10_ratios(texts, adjusted, self._rival(texts, threads)[1])
        log10_prob, _, tokens, oov, sentences = totals
        words, has_no_rank = np.maximum(tokens - np.maximum(sentences, 1), 0), is_blank | ~is_scored
        return {
            "log10_prob": pa.array(log10_prob, mask=tokens == 0),
            "tokens": pa.array(tokens.astype(np.int64), mask=tokens == 0),
            "oov": pa.array(oov.astype(np.int64), mask=tokens == 0),
            "perplexity": pa.array(_perplexities(Scores(*totals)), mask=tokens == 0),
            "adjusted_perplexity": pa.array(_perplexities(adjusted), mask=has_no_rank),
            "log10_ratio": pa.array(ratios, mask=np.isnan(ratios) | ~is_scored),
            "oov_share": pa.array(quality.oov_shares(adjusted), mask=has_no_rank),
            "words": pa.array(words.astype(np.int64)),
            "is_scored": pa.array(is_scored),
        }


def _perplexities(scores: Scores) -> Any:
    return quality.as_perplexities(quality.mean_logs(scores))


def _scoring(model: LoadedModel, label: str | None = None) -> Callable[..., tuple[Scores, Scores]]:
    """Returns a function from texts to their plain and adjusted scores, by a model or a member."""
    backend = (model.member(label) if label else model).backend
    adjustment = backend.ask(quality.Adjustment)

    def both(predictor: Predictor, texts: Texts, threads: int | None) -> tuple[Scores, Scores]:
        plain = scoring.scores(predictor, texts, bos=True, eos=True, threads=threads)
        return plain, adjustment.of(texts, plain)

    return lambda texts, threads: backend.ask(both, texts, threads)
