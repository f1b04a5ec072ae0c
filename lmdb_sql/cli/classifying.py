"""The command that asks all members of a group at once."""

from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import say
from lmdb_sql.core.reporting import counted, log


@store_command()
@parameters.text_options("Classify", "labels")
@click.option("--column-prefix", help="For the new columns.  [default: predicted_, if need be]")
@click.option("--all", is_flag=True, help="A row for every label, likeliest first.")
@click.option("--uniform", is_flag=True, help="Take all labels as equally common.")
@click.option("--explain", is_flag=True, help="Add the words that decided.")
@parameters.model_option
@parameters.reading_options
@parameters.output_options
def classify(
    store: StoreArgument,
    texts: tuple[str, ...],
    files: tuple[str, ...],
    file: str | None,
    column_prefix: str | None,
    model: str | None,
    reading: dict[str, Any],
    output: Output,
    **how: Any,
) -> None:
    """Say which label a text is most like.

    The model must have been trained with --by. If a file has that field, the accuracy and the
    confusions are reported.

    \b
    Example:
      lmdb-sql classify reviews.duckdb "a dull, overlong film" --explain
      lmdb-sql classify reviews.duckdb --file new.csv --output labelled.csv
    """
    texts, files = parameters.texts_or_files("classify", texts, files, file, column_prefix)
    with store.models() as opened:
        if model is None and opened.store:
            groups = opened.store.sql(
                "select name from main.models where json_exists(options, 'by')"
            )
            model = groups["name"][0].as_py() if len(groups) == 1 else None
        group = opened.find(Asked(model))
        if file:
            options = {"column_prefix": column_prefix, "raw": output.raw, **how, **reading}
            rows = lmdb_sql.jobs.classify_file(group, files, file, **options)
            say(f"Wrote {counted(rows, 'row')} to {file}.")
        elif files:
            output.tables(group.classify_files(files, **how, **reading))
        else:
            table = group.classify_many(texts, **how)
            output.tables([table])
            if table["label"].null_count:
                log.warning("A text without a word that the model knows gets no label.")
