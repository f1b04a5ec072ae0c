"""Reads a field as times. Its values together decide whether the day or the month comes first."""

from typing import NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.templates import render
from lmdb_sql.db.session import Session


class Times(NamedTuple):
    """Describes the temporary table `_lm_readings`, which has a row for each `value`."""

    column: str
    """The one that has the times."""
    readable: str | None
    unreadable: str | None
    """A value of each kind, if there is one."""
    are_most: bool
    """Whether at least half of the different values are times."""
    doubt: str | None

    def expression(self) -> str:
        """The SQL that gives the time of `cells.value`."""
        if self.doubt:
            raise UsageError(
                f"{self.doubt}. Say how to read the field, as in strptime(FIELD, '%d/%m/%Y') or "
                "strptime(FIELD, '%m/%d/%Y %H:%M')."
            )
        return f"(select {self.column} from _lm_readings as known where known.value = cells.value)"


def read_times(session: Session, name: str) -> Times:
    """Reads `_lm_cells`, which has the values of the field `name`."""
    session.run(render("corpus/fields/times.sql"))
    session.run("create or replace temporary table _lm_readings as from readings('_lm_cells')")
    [found] = session.rows(render("corpus/fields/day_order.sql"))
    fault = None
    if found.day_first and found.month_first:
        fault = f"the day comes first in {found.day_first!r}, but not in {found.month_first!r}"
    elif found.ambiguous and not (found.day_first or found.month_first):
        fault = f"{found.ambiguous!r} could have the day or the month first"
    column = "day_first" if found.day_first else "month_first"
    doubt = fault and f"In {name!r}, {fault}"
    return Times(column, found.readable, found.unreadable, found.are_most, doubt)
