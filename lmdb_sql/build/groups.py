"""What a group needs before it is trained: its members, its order and its calibration."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from lmdb_sql.build.settings import Training
from lmdb_sql.build.trial_models import trial_model
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, counted, log, part_of
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.selection import label_documents
from lmdb_sql.db.connection import Database
from lmdb_sql.db.derived import install, template_names
from lmdb_sql.db.session import Session

MOST_LABELS = 10_000
_HIGHEST_ORDER_TRIED = 8
# A higher order must lower the held-out loss by this share.
_WORTHWHILE = 0.01
_FEWEST_SENTENCES = 20
# Up to so many members score each token of a trial, and each score is weighed a hundred ways.
_NEAREST_RIVALS, _DRAWN_RIVALS = 31, 16
_MOST_FACTORS, _MOST_SCORES = 1_000_000, 40_000
_SNIPPET_CHARACTERS = 20


class Calibration(NamedTuple):
    """A row of `build/groups/calibration.sql`. Without trials, the usual values stand in."""

    scale: float = 1.0
    exponent: float = 0.2
    longest: int = 50
    held_out: int | None = None
    accuracy: float | None = None
    loss: float = 0
    prior_weight: float = 0


def _select_members(session: Session, model: ModelRecord, by: str) -> pa.Table:
    """Narrows the selected text to the documents that have a label. Gives `model_members`."""
    if label_documents(session, str(model.corpus), by) and by == "source":
        log.info("Going by the documents' own field 'source', not by their files.")
    for nested in session.rows("from labelled where is_nested order by document_id limit 1"):
        raise UsageError(
            f"Row {nested.source_row:,} of {nested.source} has a list or an object in {by!r}. A "
            "document takes one label."
        )
    [(labels, unlabelled)] = session.rows(
        "select count(distinct label), count(*) - count(label) from labelled"
    )
    if not 0 < labels <= MOST_LABELS:
        raise UsageError(
            f"The field {by!r} has {labels:,} different values, but `by=` takes from 1 to "
            f"{MOST_LABELS:,}."
        )
    if labels == 1:
        log.warning("All documents have the same %s, so there is nothing to tell apart.", by)
    if unlabelled:
        log.warning("Left out %s with nothing in %r.", counted(unlabelled, "document"), by)
    session.run(render("build/groups/select_members.sql"))
    return session.arrow("from labels")


def prepare(
    database: Database,
    session: Session,
    training: Training,
    tables: dict[str, pa.Table],
    model: ModelRecord,
    progress: Progress,
) -> tuple[int, Calibration]:
    """Adds `model_members` to the tables, and returns the group's order and its calibration.

    To choose the order, it tries higher and higher ones on held-out text, while they do better.
    """
    tables["model_members"] = _select_members(session, model, model.options["by"])
    members = len(tables["model_members"])
    lowest = 3 if model.tokenizer.has_characters else 1
    orders = range(lowest, _HIGHEST_ORDER_TRIED + 1) if training.chooses_order else [training.order]
    session.run(render("build/groups/held_out.sql"))
    if session.value("select coalesce(sum(copies), 0) from held_out") < _FEWEST_SENTENCES:
        log.warning(
            "There is too little text to hold some out, so prob is not calibrated%s.",
            f", and the order is {lowest}" if training.chooses_order else "",
        )
        return orders[0], Calibration()
    scorers = min(members, 1 + _NEAREST_RIVALS + _DRAWN_RIVALS)
    snippet = _SNIPPET_CHARACTERS // model.tokenizer.characters_per_token
    limits = {"budget": _MOST_FACTORS // scorers, "most": _MOST_SCORES // scorers}
    session.run(render("build/groups/trials.sql"), snippet=snippet, **limits)
    _select(session, "member_tokens anti join held_out using (sentence_id)")
    tried: dict[int, Calibration] = {}
    chosen = orders[0]
    for done, order in enumerate(orders):
        trial = replace(training, order=order)
        stage = part_of(progress, 1 - 0.6**done, 0.4 * 0.6**done)
        with trial_model(database, session, trial, model.tokenizer, tables, stage) as stand_in:
            tried[order] = _calibrated(session, stand_in, members)
        if order > chosen and tried[order].loss >= (1 - _WORTHWHILE) * tried[chosen].loss:
            break
        chosen = order
    _select(session, "member_tokens")
    _report(session, tried, chosen, training.chooses_order)
    return chosen, tried[chosen]


def _select(session: Session, tokens: str) -> None:
    session.run(f"create or replace temporary view selected_tokens as from {tokens}")


def _calibrated(session: Session, model: ModelRecord, members: int) -> Calibration:
    """Classifies the held-out texts with a trial model, and fits its probabilities to them."""
    names = template_names(model)
    install(session, ["query/groups/usual_case"], **names)
    choose = render("build/groups/rivals.sql", storage=model.schema, most_labels=MOST_LABELS)
    session.run(choose, nearest=_NEAREST_RIVALS, drawn=_DRAWN_RIVALS)
    install(session, ["query/groups/likelihoods"], rivals="rivals", **names)
    # The loss of a trial is capped, but at a probability well below that of a blind guess.
    least_prob = min(1e-4, 0.01 / members)
    usual = Calibration()
    select = render("build/groups/calibration.sql", storage=model.schema)
    rows = session.rows(select, scale=usual.scale, exponent=usual.exponent, least_prob=least_prob)
    return Calibration(*rows[0]) if rows else usual


def _report(session: Session, tried: dict[int, Calibration], chosen: int, was_chosen: bool) -> None:
    found = tried[chosen]
    if was_chosen:
        losses = ", ".join(f"{one.loss:.3f} at order {order}" for order, one in tried.items())
        log.info("Chose order %d by the log loss on held-out text: %s.", chosen, losses)
        if chosen == 1:
            log.info("That suits classifying. To predict or write text, give `order=3`.")
    if found.held_out and found.accuracy is not None:
        texts = counted(found.held_out, "held-out text")
        guess = session.value("select max(documents) / sum(documents) from labels")
        log.info(
            "%.1f%% of %s get their own label. The commonest label has %.1f%% of the documents.",
            100 * found.accuracy,
            texts,
            100 * guess,
        )


def store_calibration(session: Session, model: ModelRecord, calibration: Calibration) -> None:
    insert = f"insert into {model.schema}.calibration values (?, ?, ?, ?, ?, ?, ?)"
    session.rows(insert, *calibration)
