"""Renders the files of `schema/`. Templates receive names and repetition, never users' values."""

import re
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from lmdb_sql.core import entities, scripts
from lmdb_sql.core.constants import (
    BLANK,
    BLANK_IN_WORD,
    BLANK_TOKEN,
    BOS,
    EOS,
    IMPOSSIBLE,
    JOINS_LEFT,
    JOINS_RIGHT,
    LITERAL_STAR,
    PAD,
    PAIRED,
    RARE,
    ROOT,
    UNK,
    WORDLIKE,
)
from lmdb_sql.core.options import MAX_ORDER

if TYPE_CHECKING:
    import jinja2


def quote(name: str, sign: str = '"') -> str:
    """The one way in which a name enters SQL. Spark's sign is the backtick."""
    return sign + name.replace(sign, 2 * sign) + sign


def literal(value: object) -> str:
    """For the paths in a view, which can take no parameters."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return quote(str(value), "'")


class Columns(list[str]):
    def __str__(self) -> str:
        return ", ".join(self)


def context_key(n: int, is_group: bool = False) -> Columns:
    """The columns of the context of an n-gram, nearest word first. In a group, the member is the
    farthest part of every context; only the uniform distribution of order 0 is shared.
    """
    words = [f"prev_{distance}" for distance in range(1, n)]
    return Columns(words + ["member_id"] * (is_group and n > 0))


def ngram_key(n: int, table: str | None = None, is_group: bool = False) -> Columns:
    names = ["word_id", *context_key(n, is_group)]
    return Columns(f"{table}.{name}" if table else name for name in names)


def keys(is_group: bool) -> dict[str, Any]:
    """The names by which the same steps estimate one model, or all members of a group at once."""
    return {
        "is_group": is_group,
        "context_key": partial(context_key, is_group=is_group),
        "ngram_key": partial(ngram_key, is_group=is_group),
    }


def first_word(n: int) -> str:
    return ngram_key(n)[-1]


def between(loop: Any, separator: str) -> str:
    return "" if loop.last else separator


def matching(left: str, left_key: list[str | None], right: str, right_key: list[str]) -> str:
    """A join condition that pairs two keys column by column. `None` stands for padding."""
    pairs = [
        f"{f'{left}.{ours}' if ours else PAD} = {right}.{theirs}"
        for ours, theirs in zip(left_key, right_key, strict=True)
    ]
    return " and ".join(pairs) or "true"


GLOBALS: dict[str, Any] = {
    # Discounts are estimated for each member and order, and again for short fragments.
    "discount_key": "member_id, n, for_fragments",
    "PAD": PAD,
    "BOS": BOS,
    "EOS": EOS,
    "UNK": UNK,
    "ROOT": ROOT,
    "IMPOSSIBLE": IMPOSSIBLE,
    "RARE": RARE,
    "LITERAL_STAR": LITERAL_STAR,
    "BLANK": BLANK,
    "BLANK_IN_WORD": literal(BLANK_IN_WORD),
    "BLANK_TOKEN": BLANK_TOKEN,
    "WORDLIKE": WORDLIKE,
    "JOINS_LEFT": literal(JOINS_LEFT),
    "JOINS_RIGHT": literal(JOINS_RIGHT),
    "PAIRED": literal(PAIRED),
    "scripts": scripts,
    "entities": entities,
    "MAX_ORDER": MAX_ORDER,
    "context_key": context_key,
    "ngram_key": ngram_key,
    "first_word": first_word,
    "between": between,
    "matching": matching,
}


@cache
def _source(name: str) -> str:
    text = files("lmdb_sql.schema").joinpath(name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^\s*--.*$", "", text)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # Questions call the store's macros, and should not wait for this import.

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source), undefined=jinja2.StrictUndefined
    )
    environment.globals.update(GLOBALS)
    return environment


def definitions_in(file: str, /, **names: object) -> dict[str, str]:
    """The strings that a file sets, as SQL reads them between quotes."""
    module = vars(_environment().get_template(file).make_module(names))
    return {name: text.replace("''", "'") for name, text in module.items() if isinstance(text, str)}


def render(file: str, /, **names: object) -> str:
    text = _source(file)
    return _environment().get_template(file).render(names) if "{" in text else text


def chained(steps: dict[str, str], last: str) -> str:
    """One select from several, each of which reads those before it by their names."""
    named = ", ".join(f"{name} as ({select})" for name, select in steps.items())
    return f"with {named} select * from ({last})" if steps else last
