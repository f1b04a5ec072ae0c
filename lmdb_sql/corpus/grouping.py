"""Divides the selected documents into groups, by a field, an expression or a period of time."""

from typing import TYPE_CHECKING

from lmdb_sql.core.errors import NotFoundError, UsageError
from lmdb_sql.core.options import PERIODS, check_choice, check_text
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.named_fields import evaluate, fields_of, read_cells
from lmdb_sql.corpus.selection import copy_documents
from lmdb_sql.corpus.times import read_times
from lmdb_sql.db.session import Session

if TYPE_CHECKING:
    import pyarrow as pa


def check_grouping(by: str | None, per: str | None) -> None:
    if by is not None:
        check_text("`by=`", by)
    if per is not None:
        check_choice("per", per, PERIODS)
        if by is None:
            raise UsageError("`per=` needs `by=`, which names the field that has the time.")


def select_groups(session: Session, corpus: CorpusRecord, by: str, per: str | None) -> str:
    """Fills `selected_groups`, and returns a name for the column of the groups."""
    copy_documents(session, corpus)
    fields = [field for field in fields_of(session) if field.lower() == by.lower()]
    name = by if by in fields else next(iter(fields), None)
    if name is None:
        # The condition may be what keeps the expression from failing.
        cells = "select document_id, cast({expression} as varchar) as value from {documents}"
        selected = "semi join selected_origins using (document_id)"
        evaluate(session, "by", by, f"create or replace temp table _lm_cells as {cells} {selected}")
    else:
        read_cells(session, name)
    value = "_lmdb.label(cells.value)" if per is None else _period(session, by, per)
    session.run(render("corpus/fields/groups.sql", value=value))
    [(groups, left_out)] = session.rows(
        "select count(value), sum(words * weight) filter (where value is null) from selected_groups"
    )
    if not groups:
        raise NotFoundError(f"No document has a value in {by!r}.")
    if left_out:
        log.warning(
            "Documents without %r are in no group: %s.", name or by, counted(left_out, "word")
        )
    return per or name or (by if by.isidentifier() else "value")


def _period(session: Session, by: str, per: str) -> str:
    """All documents of the corpus help to tell the day from the month."""
    times = read_times(session, by)
    if times.unreadable and not times.readable:
        raise UsageError(
            f"`per=` needs times, but {by!r} has the likes of {times.unreadable[:60]!r}. Give "
            "`by=` an expression that reads them, such as strptime(FIELD, '%d/%m/%Y')."
        )
    if times.unreadable:
        log.warning("Some values of %r are no times, such as %r.", by, times.unreadable[:60])
    return f"strftime(date_trunc('{per}', {times.expression()}), '{PERIODS[per]}')"


def with_group_name(table: "pa.Table", name: str) -> "pa.Table":
    """Renames the column `value`, unless another has that name."""
    is_taken = name.lower() in table.column_names
    return table if is_taken else table.rename_columns({"value": name})
