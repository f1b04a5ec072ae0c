"""The table format of `next` and `explain`: bars, and the chain rule."""

import math
import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lmdb_sql.cli.output import shown
from lmdb_sql.results import Factor, NextWord

_BAR_WIDTH = 24
_PARTIAL_BLOCKS = " ▏▎▍▌▋▊▉"
# A factor this surprising fills its bar: about one in a million.
_MOST_BITS = 20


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


def draw_next_words(words: list[NextWord], has_rest: bool = True) -> None:
    table = _table(["word"], ["prob", "log10_prob", "matched_order"])
    rest = max(0, 1 - math.fsum(word.prob for word in words)) * has_rest
    for word in words:
        table.add_row(
            Text(shown(word.word), "bold"),
            _prob(word.prob),
            f"{word.log10_prob:.3f}",
            str(word.matched_order),
            _bar(word.prob / max(rest, words[0].prob), _BAR_WIDTH, "cyan"),
        )
    bar = _bar(rest / max(rest, words[0].prob), _BAR_WIDTH, "")
    if has_rest:
        table.add_row("(all other words)", _prob(round(rest, 6)), "", "", bar, style="dim")
    _print(table)


def _prob(prob: float | None) -> str:
    if prob is None:
        return "none"
    return f"{prob:.4f}" if prob >= 1e-3 or prob == 0 else f"{prob:.1e}"


def draw_chain_rule(factors: list[Factor], order: int, bos: bool = True) -> None:
    table = _table(["", "factor"], ["prob", "log10", "order", "bits"])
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
            _prob(factor.prob),
            "" if factor.log10_prob is None else f"{factor.log10_prob:.3f}",
            f"{'↓ ' if backs_off else ''}{factor.matched_order}",
            f"{bits:.1f}",
            _bar(bits / _MOST_BITS, _BAR_WIDTH // 2, "magenta"),
        )
    total = math.fsum(-math.inf if f.log10_prob is None else f.log10_prob for f in factors)
    product = _prob(10**total) if total > -300 or total == -math.inf else f"1e{total:.0f}"
    table.add_section()
    bits = 0 - total * math.log2(10)
    table.add_row("=", "P(text)", product, f"{total:.3f}", "", f"{bits:.1f}", style="bold")
    _print(table)
    if has_backed_off:
        print(
            "\n↓ Backed off: never seen after more context. The factor includes the cost of that."
        )
