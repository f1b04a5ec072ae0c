"""Ranks the hypotheses of a speech recogniser with the help of a model."""

import math
from functools import partial
from typing import NamedTuple, Unpack

import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import Paths
from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import render
from lmdb_sql.jobs.added_columns import table_with
from lmdb_sql.jobs.error_rates import words_of
from lmdb_sql.jobs.nbest import NBestList, read_lists
from lmdb_sql.query.score_options import ScoreOptions
from lmdb_sql.query.unknown_words import UnknownWords
from lmdb_sql.store.model import AnyModel
from lmdb_sql.store.texts import tables
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.passages import Reading, ReadOptions
from lmdb_sql.text.strings import read_strings

_COLUMNS = ["id", "rank", "text", "total", "score", "log10_prob", "words", "oov", "rank_before"]
_FOLDS = 10
_FEWEST_LISTS_TO_CROSS_VALIDATE = 20
# So few unknown words may be a small trial on a small model, unless a cause shows.
_FEWEST_UNKNOWN_TO_STOP = 20


class Rescoring(NamedTuple):
    """The word error rates are None unless the lists have references."""

    ranked: pa.Table
    alpha: float
    beta: float
    wer_before: float | None
    wer_after: float | None
    wer_oracle: float | None


class _Weights(NamedTuple):
    alpha: float
    beta: float


def rescore(
    model: AnyModel,
    file: Paths,
    *,
    alpha: float | None = None,
    beta: float | None = None,
    tune: Paths | None = None,
    list_size: int | None = None,
    id_column: str | None = None,
    score_column: str | None = None,
    reference_column: str | None = None,
    **reading: Unpack[Reading],
) -> Rescoring:
    """Ranks each n-best list by its acoustic score + alpha · ln P(text) + beta · words.

    Give either `alpha` or `tune`. Without both, the file's own references are used. Each list is
    then ranked by weights that were tuned on other lists, so that `wer_after` is a fair estimate,
    and the weights that are returned are tuned on all lists.

    Args:
        model: A model, in a store or loaded.
        file: The file of n-best lists.
        alpha: The weight of the language model.
        beta: What each word adds. With `alpha`, the default is 0.
        tune: A file of lists with references, to fit both weights to.
        list_size: How many rows each list has, if the rows have no ids.
        id_column: The column that says which list a row belongs to.
        score_column: The column of acoustic scores, in which higher is better.
        reference_column: The column with what was really said.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    given = _given_weights(alpha, beta, tune)
    columns = {"id": id_column, "score": score_column, "reference": reference_column}
    options = ReadOptions.of(reading)
    read = partial(read_lists, model.backend.path, options, columns, list_size)
    lists = read(file)
    references = [one.reference for one in lists if one.reference is not None]
    hypotheses = _scored(model, lists, uses_model=alpha != 0)
    by_fold: dict[int | None, _Weights]
    if given:
        by_fold = {None: given}
    elif tune is not None:
        by_fold = {None: _tuned(model, _scored(model, _for_tuning(read(tune), lists)))[None]}
    elif len(references) >= _FEWEST_LISTS_TO_CROSS_VALIDATE:
        by_fold = _tuned(model, hypotheses)
    else:
        raise UsageError(
            "No weight suits every recogniser. Give `tune=` with lists that have references, or "
            f"`alpha=`. Neither is needed if the file has {_FEWEST_LISTS_TO_CROSS_VALIDATE} lists "
            f"with references, but it has {len(references)}."
        )
    weights = by_fold[None]
    own = [by_fold.get(fold, weights)._asdict() for fold in hypotheses["fold"].to_pylist()]
    ranked = _query(model, "rescore", table_with(hypotheses, pa.Table.from_pylist(own)))
    rates: list[float | None] = [None] * 3
    if words := sum(map(len, words_of(references))):
        rates = [_errors_of_first(ranked, key) / words for key in ("rank_before", "rank", "errors")]
    shown = _COLUMNS + ["errors", "reference"] * bool(references)
    return Rescoring(ranked.select(shown), weights.alpha, weights.beta, *rates)


def _given_weights(alpha: float | None, beta: float | None, tune: Paths | None) -> _Weights | None:
    if alpha is None and beta is None:
        return None
    if tune is not None:
        raise UsageError("Give either `tune=`, or `alpha=` and `beta=`.")
    if alpha is None:
        raise UsageError("`beta=` goes with `alpha=`, which has no default.")
    weights = _Weights(float(alpha), float(beta or 0))
    if not all(map(math.isfinite, weights)):
        raise UsageError("`alpha=` and `beta=` must be finite numbers.")
    return weights


def _for_tuning(tuning: list[NBestList], lists: list[NBestList]) -> list[NBestList]:
    if tuning[0].reference is None:
        raise InputError("Tuning needs references. Name their column with `reference_column=`.")
    if tuning == lists:
        log.warning(
            "Tuning on the lists that are measured flatters the error rate. Without `tune=`, they "
            "are cross-validated."
        )
    return tuning


def _tuned(model: AnyModel, hypotheses: pa.Table) -> dict[int | None, _Weights]:
    """For each fold, the best weights for the other folds. Under None, the best for all."""
    rows = _query(model, "tune_weights", hypotheses).to_pylist()
    return {row["held_out"]: _Weights(row["alpha"], row["beta"]) for row in rows}


def _query(model: AnyModel, job: str, hypotheses: pa.Table) -> pa.Table:
    with (
        model.backend.workspace() as database,
        database.working() as session,
        session.holding("_lm_hypotheses", hypotheses),
    ):
        if model.backend.database is None:  # Only a store has the macro.
            session.run(render("jobs/rescore_macro.sql", main="main"))
        return session.arrow(render(f"jobs/{job}.sql"))


def _scored(model: AnyModel, lists: list[NBestList], uses_model: bool = True) -> pa.Table:
    """A row for each hypothesis."""
    texts = [text for one in lists for text in one.texts]
    list_ids = [list_id for list_id, one in enumerate(lists) for _ in one.texts]
    unknown = UnknownWords()
    scores = pa.concat_tables(tables(model.backend, read_strings(texts), ScoreOptions(), unknown))
    if unknown.are_most and uses_model:
        _object_to(unknown, model.backend.ask(unknown.cause))
    words = words_of(texts)
    said = words_of([one.reference or "" for one in lists])
    folds = _folds(said)
    return pa.table(
        {
            "place": pa.arange(0, len(texts)),
            "list_id": list_ids,
            "fold": [folds[list_id] for list_id in list_ids],
            "id": strings([lists[list_id].id for list_id in list_ids]),
            "text": strings(texts),
            "score": pa.array([score for one in lists for score in one.scores], pa.float64()),
            "log10_prob": scores["log10_prob"],
            "words": list(map(len, words)),
            "oov": scores["oov"],
            "errors": list(map(Levenshtein.distance, (said[at] for at in list_ids), words)),
            "reference": strings([lists[list_id].reference for list_id in list_ids]),
        }
    )


def _object_to(unknown: UnknownWords, cause: str | None) -> None:
    problem = f"{unknown.described(cause)} It would merely favour the shortest hypothesis."
    if cause or unknown.unknown >= _FEWEST_UNKNOWN_TO_STOP:
        raise InputError(f"{problem} Write the hypotheses as the model's text is written.")
    log.warning("%s", problem)


def _folds(references: list[list[str]]) -> list[int]:
    """Deals lists into folds by their references, so copies share one, and order does not count."""
    places = {said: place for place, said in enumerate(sorted(set(map(tuple, references))))}
    return [places[tuple(said)] % _FOLDS for said in references]


def _errors_of_first(ranked: pa.Table, key: str) -> int:
    """The word errors of each list's first hypothesis by `key`."""
    firsts = ranked.sort_by(key).group_by("list_id", use_threads=False)
    return sum(firsts.aggregate([("errors", "first")])["errors_first"].to_pylist())
