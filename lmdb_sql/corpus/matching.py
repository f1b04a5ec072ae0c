"""Finds the document of each arriving row: the one that its source had for it, or a new one."""

from collections.abc import Iterator
from operator import attrgetter

import pyarrow as pa

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.reporting import Progress, counted, log
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.planning import Destination, Plan
from lmdb_sql.db.session import Session
from lmdb_sql.files.streams import shown

READING_SHARE = 0.3
"""The part of the progress bar that reading the inputs takes."""
_BYTES_AT_ONCE = 2**24
_REFUSALS = {
    "ids": "The rows that the corpus has from {name} do not each have an id of their own in "
    "{id_column!r}. Give `replace=True` to swap them for these.",
    "removed": "Rows were removed from {name}, whose rows an earlier release did not record, so "
    "they may be among those that seem new. Give `replace=True`, or `id_column=` with "
    "`append=True`, and then remove them again.",
    "unnamed": "{name} has other rows under known ids, but may be another table. To replace rows, "
    "import from a file. A data frame needs a `name=`, which for these rows is {name!r}.",
}


def match_rows(session: Session, plan: Plan, options: Destination) -> None:
    """Stores the new sources and their rows. The documents of new rows are yet to be added."""
    with session.holding("_lm_given", pa.Table.from_pylist([*plan.arrivals.values()])):
        session.add_to("_lm_arrivals", "select *, $it as appends from _lm_given", it=options.append)
    for batch in in_batches(plan.staging.rows, attrgetter("nbytes"), _BYTES_AT_ONCE):
        with session.holding("_lm_rows", pa.concat_tables(batch)):
            session.add_to("_lm_staged", "from _lm_rows")
    session.run("set variable id_column = cast($column as varchar)", column=options.id_column)
    session.run(render("corpus/sources/match_rows.sql"))
    for name, row_id, (first, *others) in session.rows(render("corpus/sources/faulty_ids.sql")):
        fault = f"Row {first:,} of {shown(name)} has nothing in {options.id_column!r}"
        if row_id is not None:
            fault = f"Rows {first:,} and {others[0]:,} of {shown(name)} have the id {row_id[:60]!r}"
        raise InputError(f"{fault}. Each row needs an id of its own. Nothing was imported.")
    for name, cause in session.rows(render("corpus/sources/refusals.sql")):
        message = _REFUSALS[cause].format(name=shown(name), id_column=options.id_column)
        raise UsageError(f"{message} Nothing was imported.")
    session.run(render("corpus/sources/store_rows.sql"))


def new_passages(session: Session, plan: Plan, progress: Progress) -> Iterator[pa.Table]:
    """Yields for each part of the inputs its passages that are new, with their `document_id`."""
    new = session.columns("select place, document_id from _lm_matched where is_added order by 1")
    for done, table in enumerate(passages := plan.staging.passages):
        progress("Splitting the text", READING_SHARE + (1 - READING_SHARE) * done / passages.parts)
        places = table["place"].to_numpy()
        first, after = (new["place"].searchsorted(places, side) for side in ("left", "right"))
        ids = pa.array(new["document_id"][first[first < after]], pa.int64())
        yield table.filter(first < after).append_column("document_id", ids)


def check_overlaps(session: Session, options: Destination) -> None:
    """Once the documents are stored: refuses an input that looks like a version of another."""
    overlaps = session.rows(render("corpus/sources/overlaps.sql"))
    for one in overlaps:
        if one.is_doubtful and not options.append:
            renaming = "" if one.involves_file else f"give `name={one.other!r}`, or "
            raise UsageError(
                f"{shown(one.name)} has {counted(one.documents, 'row')} in common with "
                f"{shown(one.other)}, so it may be another version of that source. "
                f"If so, {renaming}remove that first (`store.remove()` with "
                f"`source={one.other!r}`). If both are to count whole, give `append=True`. "
                "Nothing was imported."
            )
    if overlaps:
        again = counted(sum(one.documents for one in overlaps), "new document")
        names = shown(overlaps[0].name), shown(overlaps[0].other)
        log.warning(
            "Other sources have the words of %s, and both count: see %s and %s.", again, *names
        )
