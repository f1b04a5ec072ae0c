"""The commands of whole jobs."""

from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import progress_bar, say
from lmdb_sql.core.options import MEASURES
from lmdb_sql.core.reporting import counted

_top_option = click.option("--top", default=20, metavar="N", help="How many.")
_min_count_option = click.option(
    "--min-count", default=5, metavar="N", help="Leave out rarer ones."
)
_all_option = click.option("--all", is_flag=True, help="Include punctuation.")


@store_command()
@click.option("--test", metavar="FILE", help="Held-out text.  [default: a tenth of the corpus]")
@click.option("--max-order", default=8, metavar="N", help="The highest order to try.")
@parameters.plot_option
@parameters.reading_options
@parameters.corpus_job_options
def study(
    store: StoreArgument, plot: str | None, reading: dict[str, Any], output: Output, **options: Any
) -> None:
    """Find how much context a corpus can support.

    \b
    Example:
      lmdb-sql study books.duckdb --test held_out.txt --plot study.png
    """
    with store.read() as opened, progress_bar() as progress:
        target = parameters.plot_target(plot, opened.database, options["test"])
        table = lmdb_sql.jobs.study(opened, progress=progress, **options, **reading)
    if target:
        from lmdb_sql.files.plots import plot_study

        plot_study(table, target)
    output.tables([table])
    order = table["is_recommended"].to_pylist().index(True) + 1
    more = " A higher --max-order may do better." if order == len(table) else ""
    say(f"Recommended: --order {order}, the lowest within 1% of the best perplexity.{more}")


@store_command(has_tokenizer=True)
@click.argument("file")
@click.option("--tune", metavar="FILE", help="Find both weights on these lists with references.")
@click.option("--alpha", type=float, metavar="A", help="The weight of ln P(text).")
@click.option("--beta", type=float, metavar="B", help="The bonus for each word.  [default: 0]")
@click.option("--best", is_flag=True, help="Only the first of each list.")
@click.option("--list-size", type=int, metavar="N", help="Without ids, each N rows are a list.")
@click.option("--id-column", metavar="NAME", help="[default: id]")
@click.option("--score-column", metavar="NAME", help="[default: score or am_score]")
@click.option("--reference-column", metavar="NAME", help="[default: reference or output]")
@parameters.asked_options
@parameters.reading_options
@parameters.output_options
def rescore(
    store: StoreArgument,
    best: bool,
    model: Asked,
    reading: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """Rank a speech recogniser's n-best lists again.

    The rank is by acoustic score + A · ln P(text) + B · words. FILE is a table with a row for each
    hypothesis or for each list, or a Moses list; higher scores are better. Without --tune or
    --alpha, the weights are cross-validated on FILE, which then needs 20 lists with references.

    \b
    Example:
      lmdb-sql rescore flights.duckdb test.json --tune dev.json --best
    """
    import pyarrow.compute as pc

    from lmdb_sql.jobs.error_rates import name_of_rate

    with store.model(model) as asked:
        result = lmdb_sql.jobs.rescore(asked, **options, **reading)
    output.tables([result.ranked.filter(pc.field("rank") == 1) if best else result.ranked])
    weights = f"--alpha {result.alpha:.6g} --beta {result.beta:.6g}"
    is_cross_validated = options["alpha"] is None and options["tune"] is None
    if is_cross_validated:
        say(f"Ranked each list with weights tuned on others. For new lists, give {weights}.")
    else:
        say(f"Ranked with {weights}.")
    if result.wer_before is not None:
        say(
            f"{name_of_rate(result.ranked['reference'])}: {result.wer_before:.2%} before, "
            f"{result.wer_after:.2%} after{' (held out)' if is_cross_validated else ''}, "
            f"{result.wer_oracle:.2%} for the oracle."
        )


@store_command()
@_top_option
@click.option("--order", default=3, metavar="N", help="Of the models that score.")
@parameters.corpus_job_options
def outliers(store: StoreArgument, output: Output, **options: Any) -> None:
    """Find the junk in a corpus.

    Each row of a table, and each sentence of a text file, is scored by a model that never saw it.

    \b
    Example:
      lmdb-sql outliers shop.duckdb --top 10
    """
    with store.read() as opened, progress_bar() as progress:
        table = lmdb_sql.jobs.outliers(opened, progress=progress, **options)
    output.tables([table])


@store_command()
@click.argument("phrase")
@click.option("--width", default=5, metavar="N", help="How many words to show on each side.")
@click.option("--limit", type=int, metavar="N", help="Only the first N hits.")
@parameters.corpus_job_options
def find(store: StoreArgument, output: Output, **options: Any) -> None:
    """Show where a phrase occurs. * is any one word.

    \b
    Example:
      lmdb-sql find books.duckdb "bank of the *"
    """
    with store.read() as opened:
        hits = lmdb_sql.jobs.find(opened, **options)
    if output.form != "table":
        output.tables([hits])
    elif len(hits):
        from lmdb_sql.cli.pictures import draw_concordance

        draw_concordance(hits.to_pylist())
    more = ", up to the --limit" if len(hits) == options["limit"] else ""
    say(f"{counted(len(hits), 'hit')}{more}.")


@store_command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@click.option("-n", default=13, metavar="N", help="The length of the n-grams.")
@click.option("--exact", is_flag=True, help="Match the corpus's tokens, punctuation included.")
@click.option("--documents", is_flag=True, help="List every document that holds an item instead.")
@parameters.reading_options
@parameters.corpus_job_options
def overlap(store: StoreArgument, reading: dict[str, Any], output: Output, **options: Any) -> None:
    """Find how much of a test set is in a corpus.

    Words are matched without regard to case, punctuation or markup.

    \b
    Example:
      lmdb-sql overlap books.duckdb test.jsonl --format csv
    """
    with store.read() as opened:
        table = lmdb_sql.jobs.overlap_of_files(opened, **options, **reading)
    output.tables([table])
    if options["documents"]:
        say(f"Found items in {counted(len(table), 'document')}.")
        return
    items = [item for item in table.select(["share", "tokens"]).to_pylist() if item["tokens"]]
    long = [item["share"] for item in items if item["tokens"] >= options["n"]]
    short = [item["share"] for item in items if item["tokens"] < options["n"]]
    say(
        f"The corpus has {options['n']}-grams of {sum(map(bool, long)):,} of "
        f"{counted(len(long), 'item')}, and the whole of {short.count(1):,} of "
        f"{len(short):,} shorter ones."
    )


@store_command()
@click.option("--by", type=click.Choice(MEASURES), default=MEASURES[0], help="What to rank by.")
@_top_option
@_min_count_option
@_all_option
@parameters.corpus_job_options
def collocations(store: StoreArgument, output: Output, **options: Any) -> None:
    """List the pairs of words that belong together.

    \b
    Example:
      lmdb-sql collocations books.duckdb --by pmi
    """
    with store.read() as opened:
        output.tables([lmdb_sql.jobs.collocations(opened, **options)])


@store_command()
@click.option(
    "--against", metavar="NAME", help="[default: the other corpus, or with --where the rest]"
)
@click.option("--by", metavar="FIELD", help="Set each value of a field or expression apart.")
@parameters.per_option
@click.option("-n", default=1, metavar="N", help="The length of the phrases.")
@_top_option
@_min_count_option
@_all_option
@parameters.corpus_job_options
def keywords(store: StoreArgument, output: Output, **options: Any) -> None:
    """List the words that set a corpus, or each group of documents, apart.

    \b
    Example:
      lmdb-sql keywords books.duckdb --corpus speeches --against books
      lmdb-sql keywords tweets.duckdb --by created --per week -n 2
    """
    with store.read() as opened:
        output.tables([lmdb_sql.jobs.keywords(opened, **options)])


@store_command()
@click.argument("phrases", nargs=-1, required=True, metavar="PHRASE...")
@click.option("--by", required=True, metavar="FIELD", help="A field, or an SQL expression.")
@parameters.per_option
@parameters.plot_option
@parameters.corpus_job_options
def trend(store: StoreArgument, plot: str | None, output: Output, **options: Any) -> None:
    """Show how common phrases are, by year or any other field.

    \b
    Example:
      lmdb-sql trend speeches.duckdb freedom liberty --by year --plot trend.png
    """
    with store.read() as opened:
        target = parameters.plot_target(plot, opened.database)
        table = lmdb_sql.jobs.trend(opened, **options)
    if target:
        from lmdb_sql.files.plots import plot_trend

        plot_trend(table, target)
    output.tables([table])
