"""The commands that make a model: import, train and refresh."""

from typing import TYPE_CHECKING, Any

import click

from lmdb_sql.cli import cluster, parameters
from lmdb_sql.cli.command import option_under, time_taken
from lmdb_sql.cli.parameters import StoreArgument, store_command
from lmdb_sql.cli.terminal import progress_bar, say
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MAX_ORDER
from lmdb_sql.core.reporting import counted
from lmdb_sql.core.smoothers import SMOOTHERS

if TYPE_CHECKING:
    from lmdb_sql import Model

_database_option = option_under("From a database")


@store_command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--corpus", metavar="NAME", help="[default: the only one, or a new one called main]")
@click.option(
    "--tokenizer",
    metavar="NAME",
    help="words, whitespace, chars, hf:NAME_OR_PATH or sp:FILE. A corpus keeps its first.  "
    "[default: words]",
)
@click.option("--keep-case", is_flag=True, default=None, help="Do not lower-case words.")
@click.option("--id-column", metavar="NAME", help="Add only new rows, and replace changed ones.")
@click.option("--weight-column", metavar="NAME", help="Says how many times each row counts.")
@_database_option("--from", "source", metavar="SOURCE", help="A DuckDB file, or a SQLAlchemy URL.")
@_database_option("--query", metavar="SQL", help="The rows to take from it.")
@_database_option("--name", metavar="NAME", help="Queries of the same name share their ids.")
@parameters.reading_options
@click.option("--replace", is_flag=True, help="Read a known file anew, in place of its old text.")
@click.option("--append", is_flag=True, help="Add text beside the old, even if it looks alike.")
def import_(
    store: StoreArgument,
    files: tuple[str, ...],
    source: str | None,
    query: str | None,
    name: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Add text to a corpus, creating the store if need be.

    A FILE is text, HTML, Markdown, SRT, WebVTT, CoNLL-U, CSV, TSV, xlsx, JSON, JSON Lines or
    Parquet, plain or compressed; a folder of them; or - for standard input.

    \b
    Example:
      lmdb-sql import books.duckdb moby_dick.txt
      lmdb-sql import shop.duckdb reviews.csv --text-column body
      lmdb-sql import shop.duckdb --from sqlite:///shop.db --query "select * from notes"
    """
    if (source is None) != bool(files) or (source is None) != (query is None) or (name and files):
        raise UsageError("Give either files, or --from and --query, perhaps with --name.")
    with store.write_or_create() as opened, progress_bar() as progress:
        if source is None or query is None:
            summary = opened.import_files(files, progress=progress, **options, **reading)
        else:
            options |= {key: reading[key] for key in ("text_column", "lines")}
            summary = opened.import_query(source, query, name=name, progress=progress, **options)
    if not summary.documents:
        say(f"No text was added to the corpus {summary.corpus}.")
        return
    say(
        f"Imported {counted(summary.documents, 'document')} into the corpus {summary.corpus} in "
        f"{time_taken()}: {counted(summary.sentences, 'sentence')}, "
        f"{counted(summary.words, 'word')}, {summary.new_words:,} new to its vocabulary."
    )


@store_command(cls=parameters.WithLists)
@parameters.corpus_option
@click.option("--model", metavar="NAME", help="[default: the name of the corpus]")
@click.option(
    "--order",
    type=int,
    metavar="N",
    help=f"The longest n-gram, from 1 to {MAX_ORDER}.  [default: 3; with --by, the best]",
)
@click.option("--by", metavar="FIELD", help="A member for each value of this field, or of source.")
@click.option("--smoothing", type=click.Choice(list(SMOOTHERS)), default="kneser-ney")
@click.option("--k", type=float, metavar="K", help="What add-k adds to each count.  [default: 1]")
@click.option("--prune", metavar="N,N", help="For each order, the highest count to drop: 0,0,1.")
@click.option("--min-count", type=int, metavar="N", help="Rarer words become <unk>.")
@click.option("--max-vocab", type=int, metavar="N", help="Keep only the N commonest words.")
@click.option("--vocab-file", metavar="FILE", help="The vocabulary exactly, a word on each line.")
@parameters.where_option
@click.option("--replace", is_flag=True, help="Overwrite a model that has other settings.")
@cluster.options
def train(store: StoreArgument, on_spark: dict[str, Any], **options: Any) -> None:
    """Estimate a model from a corpus.

    With --by, it is a group: a member for each value of a field, over one vocabulary.

    \b
    Example:
      lmdb-sql train books.duckdb --order 5 --model long
      lmdb-sql train reviews.duckdb --by label
      lmdb-sql train web.duckdb --engine spark --master yarn --input pages/ --work-dir work
    """
    if cluster.is_chosen(on_spark):
        with cluster.training(store, on_spark, options) as model:
            report_model("Trained", model)
        return
    with store.write() as opened:
        with progress_bar() as progress:
            model = opened.train(progress=progress, **options)
        report_model("Trained", model)


@store_command()
def refresh(store: StoreArgument) -> None:
    """Bring every stale model up to date.

    Each is made again with its own settings: first those that were trained, then the mixes and
    prunings that were made from them.

    \b
    Example:
      lmdb-sql refresh books.duckdb
    """
    with store.write() as opened, progress_bar() as progress:
        names = opened.refresh(progress=progress)
    if names:
        say(f"Refreshed {', '.join(names)} in {time_taken()}.")
    else:
        say("No model was refreshed.")


def report_model(verb: str, model: "Model") -> None:
    sizes = model.ngram_counts
    by_order = ", ".join(f"{size:,}" for size in sizes)
    labels = f", {counted(len(model.labels), 'label')}" if model.labels else ""
    say(
        f"{verb} the model {model.name} ({model.smoothing}, order {model.order}{labels}) in "
        f"{time_taken()}: {counted(sum(sizes), 'n-gram')} ({by_order})."
    )
