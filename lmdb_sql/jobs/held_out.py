"""Jobs that train models for a moment, to score text that those never saw. None is stored."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Unpack

import pyarrow as pa

from lmdb_sql.build.settings import Training
from lmdb_sql.build.trial_models import trial_model
from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import MAX_ORDER, Paths, check_integer
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, log, no_progress, part_of
from lmdb_sql.corpus.selected_text import Text, text_of, with_column
from lmdb_sql.db.derived import install_lookup, template_names
from lmdb_sql.files.reading import read_files
from lmdb_sql.store.store import Store
from lmdb_sql.text.batches import batches, numbered
from lmdb_sql.text.passages import Passages, Reading, ReadOptions

_STUDY_FOLDS = 10
_OUTLIER_FOLDS = 5
_WORDS_SHOWN = 100
# A higher order is recommended only if it lowers the perplexity by more than this share.
_WORTHWHILE = 0.01


def study(
    store: Store,
    test: Paths | None = None,
    *,
    max_order: int = 8,
    corpus: str | None = None,
    where: str | None = None,
    progress: Progress = no_progress,
    **reading: Unpack[Reading],
) -> pa.Table:
    """Returns a row for each order, with its share of unseen n-grams and its perplexity.

    Args:
        store: An open store.
        test: Files of held-out text. Without them, a tenth of the corpus is held out.
        max_order: The highest order to try.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
        progress: Called with a description of the step and the share of the job that is done.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    training = Training(check_integer("max_order", max_order, 1, MAX_ORDER))
    options = ReadOptions.of(reading)
    with text_of(store.database, corpus, where) as text:
        session = text.session
        if test is None:
            folds = _deal(text, _STUDY_FOLDS, by_document=False)
            _hold_out(text, folds[0])
            log.info("Testing on about a tenth of the corpus's sentences, held out of training.")
        else:
            joins_lines = text.corpus.tokenizer.is_prose
            _ask_about(text, read_files(test, options, store.path, joins_lines))
        with _model(store, text, training, part_of(progress, 0, 0.7)) as model:
            rows = session.arrow(text.sql("study", **template_names(model)))
            perplexities = []
            for n in range(1, max_order + 1):
                progress(f"Testing order {n}", 0.7 + 0.3 * (n - 1) / max_order)
                _define_factors(text, model, n)
                perplexities.append(session.value(text.sql("asked_perplexity")))
    enough = min(perplexities) * (1 + _WORTHWHILE)
    chosen = [perplexity <= enough for perplexity in perplexities].index(True)
    rows = rows.append_column("perplexity", [perplexities])
    return rows.append_column("is_recommended", [[n == chosen for n in range(max_order)]])


def outliers(
    store: Store,
    *,
    top: int | None = 20,
    order: int = 3,
    corpus: str | None = None,
    where: str | None = None,
    progress: Progress = no_progress,
) -> pa.Table:
    """Returns the rows and sentences of a corpus that the rest of it predicts worst.

    Args:
        store: An open store.
        top: How many rows to give, or None for all.
        order: The order of the models that score them.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
        progress: Called with a description of the step and the share of the job that is done.
    """
    training = Training(order)
    limit = None if top is None else check_integer("top", top, 1)
    with text_of(store.database, corpus, where) as text:
        folds = _deal(text, _OUTLIER_FOLDS, by_document=True)
        for done, fold in enumerate(folds):
            _hold_out(text, fold)
            stage = part_of(progress, done / len(folds), 1 / len(folds))
            with _model(store, text, training, stage) as model:
                text.session.add_to("fold_scores", text.sql("fold_scores", storage=model.schema))
        rows = text.session.arrow(text.sql("outliers"), {"top": limit, "words": _WORDS_SHOWN + 1})
        shown = [
            text.as_written("".join(forms[:_WORDS_SHOWN]).lstrip())
            + " …" * (len(forms) > _WORDS_SHOWN)
            for forms in rows["text"].to_pylist()
        ]
        return with_column(rows, "text", shown)


def _deal(text: Text, folds: int, by_document: bool) -> list[int]:
    """Deals the text into folds, and returns those that got some."""
    text.session.run(text.sql("folds"), folds=folds, by_document=by_document)
    filled = [fold for (fold,) in text.session.rows("select distinct fold from folds order by 1")]
    if len(filled) < 2:
        raise UsageError("There is too little different text to hold some of it out. Import more.")
    return filled


def _hold_out(text: Text, fold: int) -> None:
    text.session.run("set variable fold = $fold", fold=fold)
    text.session.run(text.sql("hold_out"))


def _ask_about(text: Text, runs: Iterable[Passages]) -> None:
    session, done = text.session, 0
    for texts in batches(runs, text.corpus.tokenizer, order=1):
        with session.holding("_lm_batch", numbered(text.codec, texts, done)):
            session.add_to("asked_tokens", text.sql("ask_texts"))
        done += len(texts)
    if not session.rows("from asked_tokens limit 1"):
        raise InputError("There is no text to test on: every line is blank.")


@contextmanager
def _model(
    store: Store, text: Text, training: Training, progress: Progress
) -> Iterator[ModelRecord]:
    """Trains on `selected_tokens`, fills `asked`, and defines its `factors`."""
    session, tokenizer = text.session, text.corpus.tokenizer
    tables = training.tables(session, tokenizer, store.path)
    with trial_model(store.database, session, training, tokenizer, tables, progress) as model:
        session.run(text.sql("asked"))
        _define_factors(text, model, model.order)
        yield model


def _define_factors(text: Text, model: ModelRecord, n: int) -> None:
    install_lookup(text.session, replace(model, order=n))
    text.session.run(text.sql("factors_at", n=n, order=model.order, storage=model.schema))
