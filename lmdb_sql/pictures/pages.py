"""HTML for notebooks and for `explain --html`. The template escapes all text, and has no script."""

import math
from functools import cache
from typing import Any

import jinja2

from lmdb_sql.pictures.scales import MOST_BITS, shown_prob
from lmdb_sql.results import Factor, NextWords

Alternatives = list[tuple[str, float]]


@cache
def _template() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lmdb_sql.pictures", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prob=shown_prob, shade=_shade)
    return environment.get_template("pages.html", globals={"MOST_BITS": MOST_BITS}).module


def _shade(bits: float | None) -> str:
    share = 1 if bits is None else max(0, min(bits / MOST_BITS, 1))
    return f"rgba(235, 104, 52, {0.85 * share**1.5:.2f})"


def bars(words: NextWords) -> str:
    widest = max([words.rest or 0, *(word.prob for word in words)]) or 1
    return str(_template().bars(words, widest))


def shaded(factors: list[Factor]) -> str:
    return str(_template().shaded(factors, [[] for _ in factors]))


def page(model: str, factors: list[Factor], alternatives: list[Alternatives]) -> str:
    bits = math.fsum(math.inf if f.surprisal_bits is None else f.surprisal_bits for f in factors)
    return str(_template().page(model, factors, alternatives, bits))
