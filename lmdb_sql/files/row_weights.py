"""Reads the column that says how many times each row of a table counts."""

import re
from decimal import Decimal
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.fields import field_named
from lmdb_sql.core.options import MAX_WEIGHT
from lmdb_sql.text.passages import Passages

# pandas writes 3 as 3.0 in a column that once had a gap.
_WHOLE_NUMBER = re.compile(r"0*([0-9]{1,20})(\.0*)?")


def weighed(run: Passages, column: str, name: str) -> Passages:
    if run.row_numbers is None:
        raise InputError(f"`weight_column=` is for tables, but {name} has no columns.")
    rows = zip(run.row_numbers, run.metadata or [{}] * len(run.texts), strict=True)
    return run._replace(weights=[_weight(cells, column, number, name) for number, cells in rows])


def _weight(cells: dict[str, Any], column: str, number: int, name: str) -> int:
    cell = cells.get(field_named(column, cells) or column)
    written = format(cell, "f") if isinstance(cell, Decimal) else str(cell).strip()
    # In much of the world, 1.000 is a thousand.
    is_doubtful = isinstance(cell, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", written)
    if (
        not is_doubtful
        and (whole := _WHOLE_NUMBER.fullmatch(written))
        and int(whole[1]) <= MAX_WEIGHT
    ):
        return int(whole[1])
    if cell is None or not written:
        others = ", ".join(repr(field[:60]) for field in list(cells)[:50]) or "nothing"
        fault = f"nothing in {column!r} (beside the text, it has {others})"
    else:
        fault = f"{written[:60]!r} in {column!r}"
    raise InputError(
        f"Row {number:,} of {name} has {fault}. A weight is a whole number from 0 to "
        f"{MAX_WEIGHT:,}."
    )
