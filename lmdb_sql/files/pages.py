"""HTML for notebooks and for `explain_html`. The template escapes all text, and has no script."""

import math
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from lmdb_sql.core.results import Factor, NextWord
from lmdb_sql.files.scales import MOST_BITS, shown_prob

if TYPE_CHECKING:
    import pyarrow as pa

Alternatives = list[tuple[str, float]]
_ROWS_SHOWN = 25


class NextWords(list[NextWord]):
    """A list that a notebook shows as bars. `rest` is the probability of all other words, and
    `context` has the tokens that the model used.
    """

    def __init__(
        self, words: Iterable[NextWord], sums_to_one: bool = True, context: Iterable[str] = ()
    ) -> None:
        super().__init__(words)
        self.context = list(context)
        self.rest = max(0, 1 - math.fsum(word.prob for word in self)) if sums_to_one else None

    def _repr_html_(self) -> str:
        widest = max([self.rest or 0, *(word.prob for word in self)]) or 1
        return str(_template().bars(self, widest))


class Explanation(list[Factor]):
    """A list that a notebook shows as text, shaded by surprisal."""

    def _repr_html_(self) -> str:
        return str(_template().shaded(self, [[] for _ in self]))


def show_tables_in_notebook() -> None:
    """Arrow's tables have no HTML of their own, and their class can take none."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell:
        import pyarrow as pa

        formatter = shell.display_formatter.formatters["text/html"]
        if pa.Table not in formatter:
            formatter.for_type(pa.Table, _table)


def _table(table: "pa.Table") -> str:
    from lmdb_sql.files.arrow_tables import python_rows

    head = table[:_ROWS_SHOWN].rename_columns(list(map(str, range(table.num_columns))))
    rows = [row.values() for row in python_rows(head)]
    return str(_template().table(table.column_names, rows, len(table)))


@cache
def _template() -> Any:
    import jinja2  # Only a notebook or a page waits for it.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lmdb_sql.files", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prob=shown_prob, shade=_shade)
    return environment.get_template("pages.html", globals={"MOST_BITS": MOST_BITS}).module


def _shade(bits: float | None) -> str:
    share = 1 if bits is None else max(0, min(bits / MOST_BITS, 1))
    return f"rgba(235, 104, 52, {0.85 * share**1.5:.2f})"


def page(model: str, factors: list[Factor], alternatives: list[Alternatives]) -> str:
    bits = math.fsum(math.inf if f.surprisal_bits is None else f.surprisal_bits for f in factors)
    return str(_template().page(model, factors, alternatives, bits))
