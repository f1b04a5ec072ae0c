"""The scores that a filter goes by."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.records import require_alike
from lmdb_sql.jobs.filter_exclusion import Exclusion
from lmdb_sql.query import quality, scoring
from lmdb_sql.query.predictor import Predictor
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
        self._members: dict[str | None, tuple[Predictor, quality.Adjustment]] = {}
        if model:
            require_alike(self.records)
            self.by = None if model.label is not None else self.records[0].options.get("by")
        self._rivals = [_adjusting(against)] if against else []

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out what it has prepared, so that a model file is pickled only as its path."""
        return Scorer, (self.model, self.against, self.exclusion)

    def mapped(self, folder: Path) -> "Scorer":
        """The same, with any model that is in memory written to a model file in the folder."""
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
        """Also the columns that only the rules and the summary read."""
        is_blank = quality.are_blank(texts)
        columns = {"label": strings(labels), "is_blank": pa.array(is_blank)}
        if counts_repeats or self.exclusion or not self.model:
            columns |= self._of_words(texts, counts_repeats, is_blank)
        if self.model:
            try:
                columns |= self._of_model(texts, labels, is_blank, threads)
            except (LookupError, ValueError):
                for model in filter(None, [self.model, self.against]):
                    model.backend.suspect_damage()
                raise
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
        totals, logs = np.zeros((5, len(texts))), np.zeros(len(texts))
        is_scored, oov_share = np.zeros(len(texts), bool), np.zeros(len(texts))
        ratios = np.full(len(texts), np.nan)
        for label, places in places_of.items():
            own, adjusted = [texts[place] for place in places], list[scoring.Scores]()
            for predictor, adjustment in self._models_for(label):
                scores = scoring.scores(predictor, own, bos=True, eos=True, threads=threads)
                adjusted.append(adjustment.of(own, scores))
                if len(adjusted) == 1:
                    totals[:, places], is_scored[places] = scores, True
                    logs[places] = quality.mean_logs(adjusted[0])
                    oov_share[places] = quality.oov_shares(adjusted[0])
                else:
                    ratios[places] = quality.log10_ratios(own, *adjusted)
        log10_prob, _, tokens, oov, sentences = totals
        words, has_no_rank = np.maximum(tokens - np.maximum(sentences, 1), 0), is_blank | ~is_scored
        plain = quality.as_perplexities(log10_prob / np.maximum(tokens, 1))
        return {
            "log10_prob": pa.array(log10_prob, mask=tokens == 0),
            "tokens": pa.array(tokens.astype(np.int64), mask=tokens == 0),
            "oov": pa.array(oov.astype(np.int64), mask=tokens == 0),
            "perplexity": pa.array(plain, mask=tokens == 0),
            "adjusted_perplexity": pa.array(quality.as_perplexities(logs), mask=has_no_rank),
            "log10_ratio": pa.array(ratios, mask=np.isnan(ratios)),
            "oov_share": pa.array(oov_share, mask=has_no_rank),
            "words": pa.array(words.astype(np.int64)),
            "is_scored": pa.array(is_scored),
        }

    def _models_for(self, label: str | None) -> list[tuple[Predictor, quality.Adjustment]]:
        """A row's own model and any rival, or none if the group lacks its label."""
        assert self.model is not None
        if label not in self._members:
            if self.by and label not in self.model.labels:
                return []
            if len(self._members) > _MEMBERS_KEPT:
                self._members = {}
            self._members[label] = _adjusting(self.model.member(label) if label else self.model)
        return [self._members[label], *self._rivals]


def _adjusting(model: LoadedModel) -> tuple[Predictor, quality.Adjustment]:
    return model.backend.ask(lambda predictor: (predictor, quality.Adjustment(predictor)))
