"""The commands that look into a store."""

from typing import Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import StoreArgument, store_command
from lmdb_sql.cli.terminal import printable, size


@store_command(has_limits=False)
@parameters.output_options
def info(store: StoreArgument, output: Output) -> None:
    """List the corpora and the models.

    file_bytes is the size of the model file that compile would write.

    \b
    Example:
      lmdb-sql info books.duckdb
    """
    with store.read() as opened:
        table = opened.info()
    if output.form != "table":
        output.tables([table])
        return
    print(f"{printable(store.path.name)}, {size(store.path.stat().st_size)}")
    for kind, columns in [
        ("corpus", ["tokenizer", "keep_case", "documents", "sentences", "words"]),
        ("model", ["corpus", "order", "smoothing", "ngrams", "is_stale", "file_bytes"]),
    ]:
        rows = [row for row in table.to_pylist() if row["kind"] == kind]
        print("" if rows else f"\nNo {kind}.")
        if rows:
            output.rows([kind, *columns], [[row[c] for c in ["name", *columns]] for row in rows])


@store_command(has_limits=False)
@click.argument("phrase")
@parameters.corpus_option
@parameters.where_option
@parameters.output_options
def count(store: StoreArgument, phrase: str, output: Output, **options: Any) -> None:
    """Count a phrase of any length in a corpus. * is any one word.

    \b
    Example:
      lmdb-sql count books.duckdb "the white whale"
    """
    with store.read() as opened:
        output.rows(["phrase", "count"], [[phrase, opened.count(phrase, **options)]])


@store_command()
@click.option("-n", default=2, metavar="N", help="The length of the n-grams.")
@click.option("--top", type=int, metavar="N", help="How many.  [default: 20; all with --output]")
@click.option("--output", "file", metavar="FILE", help="Write a table, or SRILM's .counts.")
@click.option("--all", is_flag=True, help="Include those with markers or punctuation.")
@click.option("--by", metavar="FIELD", help="List them for each value of a field or expression.")
@parameters.per_option
@parameters.corpus_option
@parameters.where_option
@parameters.output_options
def ngrams(
    store: StoreArgument, output: Output, top: int | None, file: str | None, **options: Any
) -> None:
    """List the commonest n-grams of a corpus.

    \b
    Example:
      lmdb-sql ngrams books.duckdb -n 3 --top 10
      lmdb-sql ngrams tweets.duckdb --by created --per month
    """
    with store.read() as opened:
        if file is None:
            output.tables([opened.ngrams(top=20 if top is None else top, **options)])
        else:
            opened.export_ngrams(file, top=top, raw=output.raw, **options)


@store_command()
@click.argument("query")
@click.option("--write", is_flag=True, help="Let the query change the store.")
@parameters.output_options
def sql(store: StoreArgument, query: str, write: bool, output: Output) -> None:
    """Run SQL on the store.

    QUERY is - to read it from standard input.

    \b
    Example:
      lmdb-sql sql books.duckdb "from bigram_counts order by count desc limit 5"
    """
    query = parameters.text_or_stdin(query)
    with store.write() if write else store.read() as opened:
        output.tables([opened.sql(query)])
