"""Plots as PNG or SVG, through matplotlib."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.files.pages import NextWords
from lmdb_sql.files.scales import shown_prob
from lmdb_sql.files.table_writers import output_format
from lmdb_sql.files.writing import Target, whole_file

MOST_BARS = 50
_MOST_LABELS, _MOST_CUT_OFFS = 40, 12
_BLUE, _ORANGE, _GREY = "#2a78d6", "#eb6834", "#b5b5b0"
_STYLE = {
    "text.parse_math": False,  # $ is a word like any other.
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}


def check_plot(file: str) -> str:
    """Returns the format. A long job calls this first, so that it does not fail at its end."""
    if not find_spec("matplotlib"):
        raise UsageError(
            "Plots need matplotlib. Install lmdb-sql with the extra `plot`, or run "
            "`pip install matplotlib`."
        )
    if not Path(file).absolute().parent.is_dir():
        raise UsageError(f"Cannot write {file}. Name a file in a folder that exists.")
    return output_format(file, ["png", "svg"])


@contextmanager
def _figure(file: Target, width: float, height: float) -> Iterator[Any]:
    form = check_plot(file)
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as complaints:  # type: ignore[arg-type]
        figure = Figure((width, height), dpi=130, layout="constrained")
        yield figure
        with whole_file(file) as sink:
            figure.savefig(sink, format=form)
    if form == "png" and any("Glyph" in str(complaint.message) for complaint in complaints):
        log.warning("The plot's font lacks some of these characters. An SVG file shows them.")


def _label(text: object, most: int = 30) -> str:
    shown = "".join(sign if sign.isprintable() else "�" for sign in str(text))
    return shown if len(shown) <= most else f"…{shown[-most:]}"


def plot_next_words(words: NextWords, file: Target, context: str = "") -> None:
    shown = NextWords(words[:MOST_BARS], words.rest is not None)
    labels, probs = [_label(word.word) for word in shown], [word.prob for word in shown]
    with _figure(file, 7, 1.3 + 0.3 * len(shown)) as figure:
        axes = figure.subplots()
        drawn = axes.barh(range(len(shown)), probs, color=_BLUE, tick_label=labels)
        axes.bar_label(drawn, list(map(shown_prob, probs)), padding=3)
        axes.invert_yaxis()
        axes.margins(x=0.12, y=0.02)
        axes.set_title(f"After “{_label(context, 60)}”" if context else "With no context")
        # The rest would dwarf the bars, so it stands in the label.
        rest = f"probability (all other words: {shown_prob(round(shown.rest or 0, 6))})"
        axes.set_xlabel("score" if shown.rest is None else rest)


def plot_study(table: pa.Table, file: Target) -> None:
    columns = table.to_pydict()
    orders, perplexities = columns["order"], columns["perplexity"]
    chosen = columns["is_recommended"].index(True)
    with _figure(file, 9, 3.6) as figure:
        left, right = figure.subplots(1, 2)
        left.plot(orders, perplexities, "o-", color=_BLUE)
        left.annotate(
            f"recommended: {perplexities[chosen]:.1f}",
            (orders[chosen], perplexities[chosen]),
            (0, 35),
            textcoords="offset points",
            ha="center",
            arrowprops={"arrowstyle": "->", "shrinkB": 5},
        )
        left.set(title="Perplexity", ylim=(0, None))
        for name, colour in [("ngram", _ORANGE), ("context", _BLUE)]:
            rates = [100 * rate for rate in columns[f"unseen_{name}_rate"]]
            right.plot(orders, rates, "o-", color=colour, label=name.replace("ngram", "n-gram"))
        right.set(title="Test tokens never seen with their…", ylabel="%", ylim=(-2, 102))
        right.legend(loc="upper left")
        for axes in (left, right):
            axes.set(xlabel="order", xticks=orders[:: 1 + len(orders) // 17])
            axes.grid(axis="y", color=_GREY, alpha=0.4)


def plot_trend(table: pa.Table, file: Target) -> None:
    field = table.column_names[1]
    values = list(dict.fromkeys(table[field].to_pylist()))
    try:
        places, style = list(map(float, values)), ".-"
    except ValueError:
        places, style = list(map(float, range(len(values)))), "o"
    phrases = list(dict.fromkeys(table["phrase"].to_pylist()))
    rates = table["per_million"].to_pylist()
    with _figure(file, 9, 4.2) as figure:
        axes = figure.subplots()
        lines = [
            axes.plot(places, rates[at * len(values) : (at + 1) * len(values)], style)[0]
            for at in range(len(phrases))
        ]
        if style == "o":
            step = 1 + len(values) // _MOST_LABELS
            labels = [_label(value, 20) for value in values[::step]]
            axes.set_xticks(places[::step], labels, rotation=45, ha="right")
        axes.set(xlabel=_label(field), ylabel="per million tokens", ylim=(0, None))
        axes.grid(axis="y", color=_GREY, alpha=0.4)
        figure.legend(lines, list(map(_label, phrases)), loc="outside upper left", ncols=5)


def plot_filtered(bins: pa.Table, cut_offs: dict[Any, float], is_ratio: bool, file: Target) -> None:
    """`cut_offs` has an entry for each label. A single model's label is empty."""
    low, high, kept, rejected = (column.to_numpy() for column in bins.columns)
    with _figure(file, 8, 3.8) as figure:
        from matplotlib import ticker

        axes = figure.subplots()
        axes.bar(low, kept, high - low, align="edge", color=_BLUE, label="kept")
        axes.bar(low, rejected, high - low, kept, align="edge", color=_GREY, label="rejected")
        for place, (label, cut_off) in enumerate(list(cut_offs.items())[:_MOST_CUT_OFFS]):
            name = f"cut-off{label and ' of '}{_label(label)}: {cut_off:g}"
            axes.axvline(cut_off, color=f"C{place + 1}", label=name)
        axes.set(xlabel="log10_ratio" if is_ratio else "adjusted_perplexity", ylabel="rows")
        if len(low) and not is_ratio:
            axes.set_xscale("log")
            if high[-1] < 1000 * low[0]:
                axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:,g}")
            axes.xaxis.set_minor_formatter(ticker.NullFormatter())
        figure.legend(loc="outside right upper")
