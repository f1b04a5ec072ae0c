"""The commands that judge a word by the words on both sides of it."""

from typing import TYPE_CHECKING, Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import say
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.results import Completion

if TYPE_CHECKING:
    import pyarrow as pa


@store_command(has_limits=False)
@click.argument("text")
@click.option("-k", default=5, metavar="N", help="How many answers.")
@parameters.asked_options
@parameters.output_options
def fill(store: StoreArgument, text: str, k: int, model: Asked, output: Output) -> None:
    """Show the likeliest words for a blank.

    A blank is two or more underscores, or [MASK]. Several blanks are filled together.

    \b
    Example:
      lmdb-sql fill books.duckdb "he stood on the ___ of the ship"
    """
    with store.model(model) as asked:
        answers = asked.fill(parameters.text_or_stdin(text), k)
    if not answers:
        log.warning("No word of the model fits there. A kneser-ney model always has one.")
    output.rows(Completion._fields, answers)


@store_command()
@parameters.text_options("Correct", "corrections")
@click.option("--caution", default=1.0, metavar="C", help="From 0 to 10. More changes fewer words.")
@click.option("--column-prefix", default="", show_default=False, help="For the new columns.")
@parameters.asked_options
@parameters.reading_options
@parameters.output_options
def correct(
    store: StoreArgument,
    texts: tuple[str, ...],
    files: tuple[str, ...],
    file: str | None,
    caution: float,
    column_prefix: str,
    model: Asked,
    reading: dict[str, Any],
    output: Output,
) -> None:
    """Correct the spelling of texts.

    It mends misspelt words, words that do not fit, missing accents, and words that were joined or
    split. All else stays as it is.

    \b
    Example:
      lmdb-sql correct books.duckdb "Teh whale swam away form the ship."
      lmdb-sql correct books.duckdb --file queries.csv --output corrected.csv
      lmdb-sql correct books.duckdb --file letter.txt --output corrected.txt
    """
    from lmdb_sql.store import corrections
    from lmdb_sql.text.passages import ReadOptions
    from lmdb_sql.text.strings import read_strings

    texts, files = parameters.texts_or_files("correct", texts, files, file, column_prefix)
    with store.model(model) as asked:
        if file:
            options = {"caution": caution, "column_prefix": column_prefix, **reading}
            rows = lmdb_sql.jobs.correct_file(asked, files, file, raw=output.raw, **options)
            say(f"Wrote {counted(rows, 'row')} to {file}.")
            return
        backend = asked.backend
        runs = backend.passages(files, ReadOptions.of(reading)) if files else read_strings(texts)
        tables = corrections.tables(backend, runs, caution)
        output.tables(map(_readable, tables) if output.form == "table" else tables)


def _readable(table: "pa.Table") -> "pa.Table":
    from lmdb_sql.text.arrow import strings

    changes = [
        ", ".join("{old} → {new} ({prob:.0%})".format(**change) for change in row or [])
        for row in table["changes"].to_pylist()
    ]
    return table.set_column(2, "changes", strings(changes))
