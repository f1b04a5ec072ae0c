"""The command that cleans a training set."""

import shlex
from collections.abc import Mapping
from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.command import Decorator, option_under, time_taken
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import progress_bar, say
from lmdb_sql.core.reporting import counted

_rule = option_under("Rules")
_OF_MODEL = ["max_perplexity", "min_perplexity", "max_oov", "min_ratio"]


def _limit(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    """Reads one number, or LABEL=NUMBER for each label."""
    pairs = (one.rpartition("=") for one in given)
    limits = {label: click.FLOAT(number, option, context) for label, _, number in pairs}
    if len(limits) < len(given) or ("" in limits and len(limits) > 1):
        raise click.BadParameter("Give one number, or LABEL=NUMBER once for each label.")
    return limits.get("", limits or None)


def _limit_option(flag: str, metavar: str, text: str) -> Decorator:
    return _rule(flag, multiple=True, metavar=metavar, callback=_limit, help=text)


@store_command("filter", has_tokenizer=True)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--output", "folder", required=True, metavar="FOLDER", help="For the rows that pass.")
@click.option("--rejected", metavar="FOLDER", help="For the others, each with its reason.")
@click.option("--scores", is_flag=True, help="Add the scores to the rows.")
@click.option("--column-prefix", default="", show_default=False, help="For the new columns.")
@_rule("--keep", type=float, metavar="PERCENT", help="The best share, by one cut-off for all.")
@_limit_option("--max-perplexity", "P", "Of the adjusted perplexity. LABEL=P is for one label.")
@_limit_option("--min-perplexity", "P", "The same, from below.")
@_limit_option("--max-oov", "SHARE", "Of unknown words, from 0 to 1.")
@_rule("--max-repeated", type=float, metavar="SHARE", help="Of 5-grams that a row has used before.")
@_limit_option("--min-ratio", "R", "With --against, of log10_ratio.")
@_rule("--exclude", multiple=True, metavar="FILE", help="Drop the rows that hold one of its items.")
@_rule("--exclude-column", metavar="NAME", help="The column of that file that has the items.")
@_rule("-n", default=13, metavar="N", help="So many words of an item in a row count as it.")
@parameters.asked_options
@parameters.against_options
@parameters.plot_option
@parameters.reading_options
@parameters.output_options
def filter_(
    store: StoreArgument,
    inputs: tuple[str, ...],
    folder: str,
    plot: str | None,
    model: Asked,
    against: Asked,
    reading: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """Write shards again with only the rows that pass.

    An INPUT is JSON Lines, Parquet, CSV, TSV or lines of text, or a folder of those. With
    --against, --keep ranks by the ratio. Run again, it skips the shards that are finished.

    \b
    Example:
      lmdb-sql filter books.duckdb shards/ --output clean --keep 80 --max-repeated 0.5
      lmdb-sql filter books.duckdb shards/ --output clean --exclude test.jsonl
    """
    how = {name: options.pop(name) for name in ("keep", "scores", "rejected", "column_prefix")}
    asks_model = [plot, how["keep"], *model, *against, *map(options.get, _OF_MODEL)]
    with store.models() as opened:
        asked, database = None, opened.store.database if opened.store else None
        target = parameters.plot_target(plot, database, store.path, *inputs)
        if any(one is not None for one in asks_model) or (
            how["scores"] and (opened.store is None or opened.store.sql("from main.models"))
        ):
            asked = opened.find(model)
            options["against"] = opened.rival_of(asked, against)
        rules = lmdb_sql.jobs.Filter(asked, **options)
    with progress_bar() as progress:
        how |= {"threads": store.settings["threads"], "progress": progress}
        result = rules.run(inputs, folder, **how, **reading)
    output.tables([result.rules])
    earlier = f" {result.skipped:,} more had been finished before." if result.skipped else ""
    say(f"Wrote {counted(result.written, 'shard')} to {folder} in {time_taken()}.{earlier}")
    cut_offs = result.cut_off if isinstance(result.cut_off, Mapping) else {"": result.cut_off}
    if how["keep"]:
        flag = "--min-ratio" if any(against) else "--max-perplexity"
        given = (f"{label}={limit}" if label else str(limit) for label, limit in cut_offs.items())
        say(f"The cut-off: {' '.join(f'{flag} {shlex.quote(one)}' for one in given)}")
    if target:
        from lmdb_sql.files.plots import plot_filtered

        lines = {label: limit for label, limit in cut_offs.items() if limit is not None}
        plot_filtered(result.distribution, lines, any(against), target)
