"""Python strings as passages, each like the row of a table that has no other column."""

from collections.abc import Iterable, Iterator
from typing import Any

from lmdb_sql.core.errors import UsageError
from lmdb_sql.text.passages import MAX_LINE_LENGTH, Passages, too_long

_RUN_CHARACTERS = 2**18


def read_strings(texts: Any) -> Iterator[Passages]:
    """Takes one string, or any iterable of them: a list, a file or a table's column."""
    if (
        hasattr(texts, "columns")
        or isinstance(texts, bytes | dict)
        or not isinstance(texts, Iterable)
    ):
        raise UsageError(
            f"Expected strings, in a list or one column, but got {type(texts).__name__}."
        )
    if (  # No text needs a closer look.
        type(texts) is list
        and set(map(type, texts)) == {str}
        and max(map(len, texts)) < _RUN_CHARACTERS // 16
    ):
        yield from (_passages(texts[at : at + 1000], at) for at in range(0, len(texts), 1000))
        return
    run: list[str | None] = []
    size = done = 0
    for text in [texts] if isinstance(texts, str) else texts:
        if not isinstance(text, str):
            text = _string_or_none(text, done + len(run) + 1)
        run.append(text)
        size += len(text or "") + 1
        if size > _RUN_CHARACTERS:
            if len(text or "") > MAX_LINE_LENGTH:
                raise too_long(f"Text {done + len(run):,}")
            yield _passages(run, done)
            run, size, done = [], 0, done + len(run)
    if run:
        yield _passages(run, done)


def _passages(run: list[str | None], done: int) -> Passages:
    return Passages(run, list(range(done + 1, done + len(run) + 1)))


def _string_or_none(value: Any, number: int) -> str | None:
    if hasattr(value, "as_py"):
        value = value.as_py()
    if value is None or isinstance(value, str):
        return value
    if str(value) in ("nan", "<NA>"):  # How pandas says that nothing is there.
        return None
    raise UsageError(f"Text {number:,} is of type {type(value).__name__}, not a string.")


def whole_characters(text: str) -> str:
    """Joins pairs of surrogates, and replaces those that stand alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
