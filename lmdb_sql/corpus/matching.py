"""Finds the document of each arriving row: one that the corpus has, or a new one."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import pyarrow as pa

from lmdb_sql.corpus.planning import Destination, Plan
from lmdb_sql.corpus.staging import StagedInput
from lmdb_sql.database.session import Session
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.streams import shown
from lmdb_sql.parallel import in_batches
from lmdb_sql.reporting import counted, log
from lmdb_sql.templates import render

_BYTES_AT_ONCE = 2**24
_REFUSALS = {
    "ids": "The rows that the corpus has from {name} do not each have an id of their own in "
    "{id_column!r}. Give `replace=True` to swap them for these.",
    "removed": "Rows of {name} were removed under an earlier release, which did not record them, "
    "so they may be among those that seem new. Give `replace=True`, or `id_column=` with "
    "`append=True`, and then remove them again.",
    "unnamed": "{name} has other rows under known ids. To replace rows, their table needs a "
    "`name=`, so that other tables' ids stay apart; to replace these, give `name={name!r}`.",
}


def match_rows(session: Session, plan: Plan, destination: Destination) -> None:
    """Stores the new sources and their rows. The documents of new rows are yet to be added."""
    _stage_sources(session, plan)
    for batch in in_batches(_rows(plan), attrgetter("nbytes"), _BYTES_AT_ONCE):
        with session.holding("_lm_rows", pa.concat_tables(batch)):
            session.add_to("_lm_staged", render("sources/staged_rows.sql"))
    for name, row_id, rows in session.rows(render("sources/faulty_ids.sql")):
        fault = f"Row {rows[0]:,} of {shown(name)} has nothing in {destination.id_column!r}"
        if row_id is not None:
            fault = f"Rows {rows[0]:,} and {rows[1]:,} of {shown(name)} have the id {row_id[:60]!r}"
        raise InputError(f"{fault}. Each row needs an id of its own. Nothing was imported.")
    session.run("set variable appends = $appends", appends=destination.append)
    session.run(render("sources/own_rows.sql") + render("sources/shared_rows.sql"))
    for name, cause in session.rows(render("sources/refusals.sql")):
        message = _REFUSALS[cause].format(name=shown(name), id_column=destination.id_column)
        raise UsageError(f"{message} Nothing was imported.")
    session.run(render("sources/store_rows.sql"))


def _stage_sources(session: Session, plan: Plan) -> None:
    arrivals = [
        one.source._asdict()
        | {"original_id": one.original and one.original.source_id}
        | {"earlier_ids": [earlier.source_id for earlier in one.earlier]}
        | {"replaces": one.replaces, "is_unique": one.is_unique}
        for one in plan.arrivals.values()
    ]
    with session.holding("_lm_given", pa.Table.from_pylist(arrivals)):
        session.run(render("sources/arrivals.sql"))


def _staged(plan: Plan) -> Iterator[tuple[int, StagedInput]]:
    return ((source_id, one.staged) for source_id, one in plan.arrivals.items() if one.staged)


def _rows(plan: Plan) -> Iterator[pa.Table]:
    """Each row of a table, without its text. All of a text file is one row."""
    done = 0
    for source_id, staged in _staged(plan):
        for table in staged.tables:
            if not staged.is_table:
                digest = pa.array([bytes.fromhex(str(staged.text_digest))])
                table = table[:1].drop_columns("row_digest").add_column(3, "row_digest", digest)
            table = table.drop_columns("text")
            table = table.append_column("source_id", pa.repeat(source_id, len(table)))
            yield table.append_column("place", pa.arange(done, done + len(table)))
            done += len(table)
            if not staged.is_table:
                break


def new_passages(session: Session, plan: Plan) -> Iterator[pa.Table]:
    """The text of each part of the inputs that is new, with its `source_id` and `document_id`."""
    select = "select case when is_first then document_id else 0 end as id from _lm_matched"
    ids, done = session.columns(f"{select} order by place")["id"], 0
    for source_id, staged in _staged(plan):
        for table in staged.tables:
            size = len(table)
            own = ids[done : done + size] if staged.is_table else np.repeat(ids[done], size)
            done += size if staged.is_table else 0
            table = table.select(["text", "source_row", "metadata"])
            table = table.append_column("source_id", pa.repeat(source_id, size))
            yield table.append_column("document_id", pa.array(own)).filter(own > 0)
        done += 0 if staged.is_table else 1


def check_overlaps(session: Session, destination: Destination) -> None:
    """Once the documents are stored: refuses an input that looks like a version of another."""
    overlaps = session.rows(render("sources/overlaps.sql"))
    for one in overlaps:
        if one.is_doubtful and not destination.append:
            renaming = "" if one.involves_file else f"give `name={one.other!r}`, or "
            raise UsageError(
                f"{shown(one.name)} has {counted(one.documents, 'row')} in common with "
                f"{shown(one.other)}, but differs from it. If it is another version of that "
                f"source, {renaming}remove that first (`store.remove()` with "
                f"`source={one.other!r}`). If both are to count whole, give `append=True`. "
                "Nothing was imported."
            )
    if again := [one for one in overlaps if one.counts_twice]:
        log.warning(
            "%s the same words as one from another source, and both count: see %s and %s.",
            f"{counted(total := sum(one.documents for one in again), 'new document')} "
            + ("has" if total == 1 else "each have"),
            shown(again[0].name),
            shown(again[0].other),
        )
