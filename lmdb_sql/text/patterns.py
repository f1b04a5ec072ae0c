"""DuckDB's regular expressions and lower case, in Python.

The two know different versions of Unicode. So `tables/unicode.json` records which characters have
each property in DuckDB, and Python gets a pattern that lists them.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from lmdb_sql.core.constants import WORDLIKE

TABLES = Path(__file__).with_name("tables")
# A class is slow to compile if it is large, so a text gets only as much of Unicode as it needs.
_ASCII_END, _BASIC_PLANE_END, UNICODE_END = 0x80, 0x10000, 0x110000
_BEYOND_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")
PARTS = re.compile(r"\[(?:\\.|[^]\\])+]|\\[xp]\{\w+}|\\.|\{[\d,]+}|\(\?m:\$\)|\(\?i?:|.", re.DOTALL)
_ESCAPES = re.compile(r"\\([xp])\{(\w+)}|\\.")


@cache
def table(name: str) -> Any:
    """Reads one of the files that `write_tables.py` writes."""
    return json.loads((TABLES / f"{name}.json").read_bytes())


def compiled(pattern: str, text: str) -> re.Pattern[str]:
    """Compiles a pattern of RE2 to act on this text as in DuckDB. `(?i:` is not supported."""
    if text.isascii():
        return _translated(pattern, _ASCII_END)
    is_basic = not _BEYOND_BASIC_PLANE.search(text)
    return _translated(pattern, _BASIC_PLANE_END if is_basic else UNICODE_END)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(lower_case())


@cache
def lower_case() -> dict[int, int]:
    return str.maketrans(*table("unicode")["lower"])


def is_wordlike(token: str) -> bool:
    """Gives the same answer as the macro `_lmdb.is_wordlike`."""
    if token.isascii():
        return token.isalnum() or any(map(str.isalnum, token))
    return token.isalpha() or bool(compiled(f"[{WORDLIKE}]", token).search(token))


@cache
def _translated(pattern: str, end: int) -> re.Pattern[str]:
    def listed(escape: re.Match[str]) -> str:
        if escape[1] == "x":
            return re.escape(chr(int(escape[2], 16)))
        if escape[1] == "p":
            runs = table("unicode")["properties"][escape[2]]
            # The first run always stays, because a class cannot be empty.
            needed = [run for run in runs if run[0] < end] or runs[:1]
            return "".join("-".join(re.escape(chr(code)) for code in run) for run in needed)
        return r"\t\n\f\r " if escape[0] == r"\s" else escape[0]

    def translated(part: str) -> str:
        if part.startswith((r"\p", r"\s")):
            part = f"[{part}]"
        return r"\Z" if part == "$" else _ESCAPES.sub(listed, part)

    return re.compile("".join(map(translated, PARTS.findall(pattern))), re.ASCII)
