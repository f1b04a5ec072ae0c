"""The table format of `next`, `explain` and `find`: bars, the chain rule and a concordance."""

import math
import os
import sys
from typing import Any

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lmdb_sql.cli.output import shown
from lmdb_sql.core.results import Factor
from lmdb_sql.files.pages import NextWords
from lmdb_sql.files.scales import MOST_BITS, shown_prob

_BAR_WIDTH = 24
_PARTIAL_BLOCKS = " ▏▎▍▌▋▊▉"


def _bar(share: float, width: int, style: str) -> Text:
    whole, part = divmod(round(max(0, min(share, 1)) * width * 8), 8)
    return Text("█" * whole + _PARTIAL_BLOCKS[part].strip(), style)


def _table(left: list[str], right: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in left:
        table.add_column(title, overflow="fold")
    for title in right:
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column("", overflow="crop")
    return table


def _print(table: Table) -> None:
    console = Console() if sys.stdout.isatty() else Console(width=10_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def draw_next_words(words: NextWords) -> None:
    table = _table(["word"], ["prob", "log10_prob", "matched_order"])
    rest = words.rest or 0
    for word in words:
        table.add_row(
            Text(shown(word.word), "bold"),
            shown_prob(word.prob),
            f"{word.log10_prob:.3f}",
            str(word.matched_order),
            _bar(word.prob / max(rest, words[0].prob), _BAR_WIDTH, "cyan"),
        )
    bar = _bar(rest / max(rest, words[0].prob), _BAR_WIDTH, "")
    if words.rest is not None:
        table.add_row("(all other words)", shown_prob(round(rest, 6)), "", "", bar, style="dim")
    _print(table)


def draw_chain_rule(factors: list[Factor], order: int, bos: bool = True) -> None:
    has_counts = any(factor.ngram_count is not None for factor in factors)
    table = _table(["", "factor"], ["count"] * has_counts + ["prob", "log10", "order", "bits"])
    known = int(bos)
    has_backed_off = False
    for factor in factors:
        backs_off = 0 < factor.matched_order < min(known + 1, order)
        has_backed_off |= backs_off
        known = 1 if factor.word == "</s>" else known + 1
        term = Text.assemble("P(", (shown(factor.word), "bold"))
        if factor.is_oov:
            term.append(" = <unk>", "yellow")
        term.append(f" | {shown(factor.context)})" if factor.context else ")")
        bits = math.inf if factor.surprisal_bits is None else factor.surprisal_bits
        table.add_row(
            "×" if factor.position > 1 else "",
            term,
            *[_shown_counts(factor)] * has_counts,
            shown_prob(factor.prob),
            "" if factor.log10_prob is None else f"{factor.log10_prob:.3f}",
            f"{'↓ ' if backs_off else ''}{factor.matched_order}",
            f"{bits:.1f}",
            _bar(bits / MOST_BITS, _BAR_WIDTH // 2, "magenta"),
        )
    total = math.fsum(-math.inf if f.log10_prob is None else f.log10_prob for f in factors)
    fits_a_float = abs(total) < 300 or total == -math.inf
    product = shown_prob(10**total) if fits_a_float else f"1e{total:.0f}"
    table.add_section()
    bits = 0 - total * math.log2(10)
    table.add_row(
        "=", "P(text)", *[""] * has_counts, product, f"{total:.3f}", "", f"{bits:.1f}", style="bold"
    )
    _print(table)
    if has_backed_off:
        print(
            "\n↓ Backed off: never seen after more context. The factor includes the cost of that."
        )


def _shown_counts(factor: Factor) -> str:
    seen = factor.ngram_count
    return "" if seen is None else f"{seen:,} of {factor.context_count:,}"


def draw_concordance(hits: list[dict[str, Any]]) -> None:
    """Lines up the matches in one column. In a terminal, the words around them are cut to fit."""
    places = [
        shown(os.path.basename(hit["source"]))
        + (f":{hit['source_row']}" if hit["source_row"] else "")
        for hit in hits
    ]
    before, matches, after = (
        [shown(" ".join(hit[part].split())) for hit in hits]
        for part in ("before", "match", "after")
    )
    left, middle, right, last = (
        max(map(cell_len, part)) for part in (before, matches, after, places)
    )
    emphasis = "{}"
    if sys.stdout.isatty():
        room = max(10, (Console().width - middle - last - 6) // 2)
        left, right, emphasis = min(left, room), min(right, room), "\x1b[1m{}\x1b[0m"
    for start, match, end, place in zip(before, matches, after, places, strict=True):
        while cell_len(start) > left:
            start = start[1:]
        start = " " * (left - cell_len(start)) + start
        match = emphasis.format(set_cell_size(match, middle))
        print(start, match, set_cell_size(end, right), place, sep="  ")
