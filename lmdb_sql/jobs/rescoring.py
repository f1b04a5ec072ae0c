"""Ranks the hypotheses of a speech recogniser with the help of a model."""

import math
from typing import Any, NamedTuple

import pyarrow as pa

from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.files import Paths
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.jobs.nbest import Lists, read_lists
from lmdb_sql.model import Model
from lmdb_sql.templates import render

_COLUMNS = ["id", "rank", "text", "total", "score", "log10_prob", "words", "rank_before"]


class Rescoring(NamedTuple):
    """The word error rates are None unless the lists have references."""

    ranked: pa.Table
    alpha: float
    beta: float
    wer_before: float | None
    wer_after: float | None
    wer_oracle: float | None


def rescore(
    model: Model,
    file: Paths,
    *,
    alpha: float | None = None,
    beta: float | None = None,
    tune: Paths | None = None,
    **reading: Any,
) -> Rescoring:
    """Ranks each list by acoustic score + alpha · ln P(text) + beta · words.

    The weights are 1 and 0, unless given or found on the lists of `tune`. `reading` also takes
    `id_column`, `score_column` and `reference_column`.
    """
    if tune is not None and (alpha, beta) != (None, None):
        raise UsageError("Give either --tune, or --alpha and --beta.")
    weights = {"alpha": float(1 if alpha is None else alpha), "beta": float(beta or 0)}
    if not all(map(math.isfinite, weights.values())):
        raise UsageError("--alpha and --beta must be finite numbers.")
    lists = read_lists(file, model.database.path, reading)
    if tune is not None:
        tuning = read_lists(tune, model.database.path, reading)
        if not tuning.references:
            raise InputError("Tuning needs references. Name their column with --reference-column.")
        [weights] = _query(model, "tune_weights", _scored(model, tuning)).to_pylist()
    ranked = _query(model, "rescore", _scored(model, lists), weights)
    rates: list[float | None] = [None] * 3
    if words := sum(len(reference.split()) for reference in lists.references.values()):
        errors = [_errors_of_first(ranked, key) for key in ("rank_before", "rank", "errors")]
        rates = [count / words for count in errors]
    columns = _COLUMNS + ["errors", "reference"] * bool(lists.references)
    return Rescoring(ranked.select(columns), weights["alpha"], weights["beta"], *rates)


def _query(model: Model, job: str, hypotheses: pa.Table, values: Any = None) -> pa.Table:
    with model.database.working() as session, session.holding("_lm_hypotheses", hypotheses):
        return session.arrow(render(f"jobs/{job}.sql"), values)


def _scored(model: Model, lists: Lists) -> pa.Table:
    list_ids, ids, texts, scores = zip(*lists.hypotheses, strict=True)
    errors = [
        _word_errors(lists.references[one.list_id], one.text) if lists.references else 0
        for one in lists.hypotheses
    ]
    return pa.table(
        {
            "place": pa.arange(0, len(texts)),
            "list_id": list_ids,
            "id": strings(ids),
            "text": strings(texts),
            "score": scores,
            "log10_prob": model.score_many(texts)["log10_prob"],
            "words": [len(text.split()) for text in texts],
            "errors": errors,
            "reference": strings(list(map(lists.references.get, list_ids))),
        }
    )


def _word_errors(reference: str, hypothesis: str) -> int:
    import jiwer

    found = jiwer.process_words(" ".join(reference.split()), " ".join(hypothesis.split()))
    return found.substitutions + found.deletions + found.insertions


def _errors_of_first(ranked: pa.Table, key: str) -> int:
    """The word errors of each list's first hypothesis by `key`."""
    firsts = ranked.sort_by(key).group_by("list_id", use_threads=False)
    return sum(firsts.aggregate([("errors", "first")])["errors_first"].to_pylist())
