"""Reads the texts of a pandas, Polars or Arrow table, and gives it back with more columns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lmdb_sql.core.errors import UsageError
from lmdb_sql.text.passages import Passages
from lmdb_sql.text.strings import read_strings

if TYPE_CHECKING:
    import pyarrow as pa


def is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "__arrow_c_stream__")


def column_names(frame: Any) -> list[str]:
    return list(map(str, frame.column_names if _library(frame) == "pyarrow" else frame.columns))


def texts_in(given: Any, text_column: str | None) -> Iterator[Passages]:
    """Reads the text column of a table, or else any iterable of strings."""
    if not is_frame(given):
        if text_column is not None:
            raise UsageError("`text_column=` goes with a pandas, Polars or Arrow table.")
        return read_strings(given)
    from lmdb_sql.files.text_fields import choose_text_column

    names = column_names(given)
    place = names.index(choose_text_column(names, "The table", text_column))
    if _library(given) == "pandas":
        return read_strings(given.iloc[:, place])
    return read_strings(given[names[place]])


def named_apart(added: Sequence[str], present: Sequence[str], prefix: str | None) -> list[str]:
    """Without a prefix, the names get one only if they are taken, as `label` usually is."""
    taken = {name.casefold() for name in present}
    if prefix is None:
        prefix = "" if taken.isdisjoint(added) else "predicted_"
    for name in (prefix + name for name in added):
        if name.casefold() in taken:
            raise UsageError(
                f"The table already has a column {name}. Name the new columns apart with "
                "`column_prefix=`, such as lm_."
            )
    return [prefix + name for name in added]


def answered(
    given: Any, added: Sequence[str], prefix: str | None, tables: Iterable["pa.Table"]
) -> Any:
    """Joins tables of `text` and some added columns. If a table was given, it gets the columns.

    Where a text can have several rows, the tables say in `row` which text each is for.
    """
    import pyarrow as pa

    names = named_apart(added, column_names(given) if is_frame(given) else [], prefix)
    table = pa.concat_tables(tables)
    columns = table.select(added).rename_columns(names)
    if not is_frame(given):
        return columns.add_column(0, "text", table["text"])
    rows = table["row"].to_numpy() if len(table) > len(given) else None
    return _with_columns(given, columns, rows)


def _with_columns(frame: Any, added: "pa.Table", rows: Any) -> Any:
    """Appends columns. If `rows` is given, it names the frame's row for each added row."""
    match _library(frame):
        case "pandas":
            frame = frame if rows is None else frame.iloc[rows]
            return frame.assign(
                **{name: added[name].to_pandas().array for name in added.column_names}
            )
        case "polars":
            return (frame if rows is None else frame[rows]).hstack(type(frame)(added))
        case _:
            import pyarrow as pa

            table = pa.table(frame) if rows is None else pa.table(frame).take(rows)
            for name in added.column_names:
                table = table.append_column(name, added[name])
            return table


def _library(frame: Any) -> str:
    """Names the library that a table or its base class comes from, without importing any."""
    homes = [kind.__module__.partition(".")[0] for kind in type(frame).__mro__]
    if known := [home for home in homes if home in ("pandas", "polars", "pyarrow")]:
        return known[0]
    raise UsageError(f"Expected a pandas, Polars or Arrow table, not {type(frame).__name__}.")
