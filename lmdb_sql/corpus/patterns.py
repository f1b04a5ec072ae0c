"""DuckDB's regular expressions and lower case, in Python.

The two know different versions of Unicode, and fold case differently. So DuckDB is asked which
characters each class of a pattern matches, and Python gets a pattern that lists them.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import duckdb

from lmdb_sql.templates import WORDLIKE, chained, render

# Asking about all of Unicode takes half a second, so a text gets only as much as it needs.
_ASCII, _BASIC_PLANE, _UNICODE = 0x80, 0x10000, 0x110000
_BEYOND_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")
_PARTS = re.compile(r"\[(?:\\.|[^]\\])+]|\\[xp]\{\w+}|\\.|\{[\d,]+}|\(\?[im]?:|.", re.DOTALL)
# In order, with the character before the surrogates in place of each.
_SIGNS = "select chr(if(code >> 11 = 27, 55295, code::int)) as sign from range($end) as t(code)"


def _reach(text: str) -> int:
    if text.isascii():
        return _ASCII
    return _UNICODE if _BEYOND_BASIC_PLANE.search(text) else _BASIC_PLANE


def compiled(pattern: str, text: str) -> re.Pattern[str]:
    """A pattern of RE2 that does to this text what it does in DuckDB."""
    return _translated(pattern, _reach(text))


def lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_lower_case(_reach(text)))


def is_wordlike(token: str) -> bool:
    """As `_lmdb.is_wordlike`."""
    if token.isascii():
        return token.isalnum() or any(map(str.isalnum, token))
    return token.isalpha() or bool(compiled(f"[{WORDLIKE}]", token).search(token))


def _ask(query: str, **values: object) -> list[Any]:
    with duckdb.connect(config={"threads": 1}) as connection:
        return connection.execute(chained({"signs": _SIGNS}, query), values).fetchall()


@cache
def _lower_case(end: int) -> dict[int, str]:
    select = "select unicode(sign), lower(sign) from signs where lower(sign) <> sign"
    return dict(_ask(select, end=end))


def _parts(pattern: str) -> Iterator[tuple[str, bool]]:
    """Each as Python writes it, or as a class that DuckDB must spell out."""
    flags = [""]
    for part in _PARTS.findall(pattern):
        if part.startswith("("):
            flags.append(flags[-1] + part)
            part = part.replace("i", "")
        elif part == ")":
            flags.pop()
        elif part == "$" and "m" not in flags[-1]:
            part = r"\Z"
        is_class = part.startswith(("[", r"\x", r"\p", r"\s")) or (
            part.isalpha() and "i" in flags[-1]
        )
        yield (f"(?i:{part})" if is_class and "i" in flags[-1] else part), is_class


@cache
def _translated(pattern: str, end: int) -> re.Pattern[str]:
    parts = list(_parts(pattern))
    classes = [r"\s", *{part for part, is_class in parts if is_class}]
    ranges = _ask(render("tokenizers/class_runs.sql"), classes=classes, end=end)
    spelled = {name: _class_of(runs) for name, runs in ranges}
    return re.compile(
        "".join(spelled[part] if is_class else part for part, is_class in parts), re.A
    )


def _class_of(runs: list[list[int]]) -> str:
    listed = "".join(f"{re.escape(chr(first))}-{re.escape(chr(last))}" for first, last in runs)
    return f"[{listed}]" if runs else r"[^\s\S]"
