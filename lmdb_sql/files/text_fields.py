"""Which column of a table has the text, and the text of one row."""

from collections.abc import Sequence
from datetime import date, time
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import log
from lmdb_sql.files.nested import is_chat, paths_in, said_in, take
from lmdb_sql.text.passages import MAX_LINE_LENGTH, too_long

_CHAT_COLUMNS = ("messages", "conversations")


def names_text(cell: object, text_column: str | None) -> bool:
    return str(cell).strip().casefold() == (text_column or "text").strip().casefold()


def choose_text_column(columns: Sequence[str], name: str, text_column: str | None) -> str:
    if text_column is not None and text_column in columns:
        return text_column
    matches = [column for column in columns if names_text(column, text_column)]
    if len(matches) == 1:
        return matches[0]
    if text_column is None and len(columns) == 1:
        return columns[0]
    raise _no_column(columns, name, text_column, "more than one" if matches else "no")


def _no_column(
    columns: Sequence[str], name: str, text_column: str | None, problem: str
) -> InputError:
    listed = ", ".join(repr(column[:60]) for column in columns[:50])
    return InputError(
        f"{name} has {problem} column called {text_column or 'text'!r}. "
        f"Choose the text with `text_column=`. The columns are: {listed}."
    )


def choose_path(records: list[dict[str, Any]], name: str, text_column: str | None) -> list[str]:
    """Finds the way to the text: a column, followed by any keys that lead into it."""
    columns = list(dict.fromkeys(key for record in records for key in record))
    if not any(names_text(column, text_column) for column in columns):
        if text_column and "." in text_column:
            path, found = text_column.split("."), list[Any]()
            take(records, path, found)
            if not found:
                raise _no_column(paths_in(records), name, text_column, "no")
            return [choose_text_column(columns, name, path[0]), *path[1:]]
        chats = [key for key in columns if any(is_chat(record.get(key)) for record in records)]
        is_clear = len(chats) == 1 or set(chats) == set(_CHAT_COLUMNS)
        said = chats[0] if is_clear else said_in(records[0])
        if said and not text_column:
            log.info("Reading the messages in %r of %s.", said, name)
            return [said]
        if len(columns) > 1 or text_column:  # The error will list the nested fields too.
            columns = list(dict.fromkeys(columns + paths_in(records)))
    column = choose_text_column(columns, name, text_column)
    if not names_text(column, text_column):
        log.info("Reading the only column of %s, headed %r.", name, column[:40])
    return [column]


def take_text(cells: dict[str, Any], path: list[str], number: int, name: str) -> str | None:
    """Takes the text out of the cells. A blank line keeps the texts of one record apart."""
    column = path[0]
    if column in _CHAT_COLUMNS and column not in cells:  # Both forms may share a file.
        column = next((key for key in _CHAT_COLUMNS if is_chat(cells.get(key))), column)
    cell = cells.pop(column, None)
    are_messages = isinstance(cell, list) and (not cell or is_chat(cell))
    if len(path) == 1 and not are_messages:
        return _text(cell, number, name)
    found: list[Any] = []
    if rest := take(cell, path[1:], found):
        cells[column] = rest
    texts = filter(None, (_text(one, number, name) for one in found))
    return _text("\n\n".join(texts) or None, number, name)


def _text(cell: object, number: int, name: str) -> str | None:
    if isinstance(cell, bytes):
        try:
            cell = cell.decode()
        except UnicodeError:
            raise InputError(
                f"The text in row {number:,} of {name} is binary data that is not UTF-8. "
                "Convert it, or give `text_column=` another column."
            ) from None
    if isinstance(cell, str):
        if len(cell) > MAX_LINE_LENGTH:
            raise too_long(f"The text in row {number:,} of {name}")
        return cell
    if cell is None or cell != cell:  # NaN is how a data frame says that nothing is there.
        return None
    if isinstance(cell, list | dict):
        raise InputError(
            f"The text in row {number:,} of {name} is of type {type(cell).__name__}, not a "
            "string. Give `text_column=` another column, or a path such as messages.content."
        )
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
