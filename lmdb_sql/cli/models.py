"""The commands that make a model from others, and move models in and out."""

import re
import tempfile
import time
from pathlib import Path
from typing import Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.building import report_model
from lmdb_sql.cli.parameters import StoreArgument
from lmdb_sql.cli.terminal import progress_bar, say
from lmdb_sql.errors import UsageError

_into_option = click.option("--into", required=True, metavar="NAME", help="The new model.")
_encoding_option = click.option("--encoding", default="utf-8", metavar="NAME", help="Of the input.")
_replace_option = click.option("--replace", is_flag=True, help="Overwrite a model of that name.")


@click.command()
@parameters.store_argument
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@_into_option
@click.option("--weights", metavar="W,W", help="One for each model, such as 0.7,0.3.")
@click.option("--tune", metavar="FILE", help="Find the weights that fit this held-out text best.")
@_replace_option
@parameters.reading_options
@parameters.resource_options
def mix(store: StoreArgument, models: list[str], reading: dict[str, Any], **options: Any) -> None:
    """Mix models into one.

    \b
    Example:
      lmdb-sql mix lm.duckdb books speeches --into both --tune held_out.txt
    """
    started = time.monotonic()
    with store.write() as opened:
        report_model("Made", opened.mix(models, **options, **reading), started)


@click.command()
@parameters.store_argument
@parameters.model_option
@_into_option
@click.option(
    "--entropy",
    type=float,
    required=True,
    metavar="T",
    help="Drop each n-gram whose loss raises the model's perplexity by less than this share.",
)
@_replace_option
@parameters.resource_options
def prune(store: StoreArgument, **options: Any) -> None:
    """Make a smaller model from one, by relative entropy.

    \b
    Example:
      lmdb-sql prune books.duckdb --model books --into small --entropy 1e-6
    """
    started = time.monotonic()
    with store.write() as opened:
        report_model("Made", opened.prune(**options), started)


@click.command("import-arpa")
@parameters.store_argument
@click.argument("file")
@click.option("--model", metavar="NAME", default="main", help="The name to give it.")
@click.option("--tokenizer", metavar="NAME", default="whitespace", help="Splits what is asked.")
@click.option("--keep-case", is_flag=True, help="With the tokenizer words, do not lower-case.")
@_encoding_option
@_replace_option
@parameters.resource_options
def import_arpa(store: StoreArgument, file: str, **options: Any) -> None:
    """Read a model from an ARPA file, creating the store if need be.

    \b
    Example:
      lmdb-sql import-arpa lm.duckdb 3gram.arpa.gz --model speech
    """
    started = time.monotonic()
    with store.write_or_create() as opened:
        with progress_bar() as progress:
            model = opened.import_arpa(file, progress=progress, **options)
        report_model("Read", model, started)


@click.command("export-arpa")
@parameters.store_argument
@click.argument("file")
@parameters.model_option
@parameters.resource_options
def export_arpa(store: StoreArgument, file: str, model: str | None) -> None:
    """Write a model as an ARPA file.

    FILE is compressed if it ends in .gz, .bz2, .xz or .zst, and - is standard output.

    \b
    Example:
      lmdb-sql export-arpa books.duckdb books.arpa
    """
    with store.model(model) as exported:
        exported.export_arpa(file)
        say(f"Wrote the model {exported.name} to {'standard output' if file == '-' else file}.")


@click.command(cls=parameters.WithLists)
@click.option("-o", "--order", type=int, required=True, metavar="N", help="The order.")
@click.option("--text", default="-", metavar="FILE", help="Tokenised text, a sentence a line.")
@click.option("--arpa", default="-", metavar="FILE", help="Where the model goes.")
@click.option("--prune", metavar="N N ...", help="For each order, the highest count to drop.")
@click.option("-S", "--memory", metavar="SIZE", help="Such as 4G or 50%.")
@click.option("-T", "--temp_prefix", type=click.Path(path_type=Path), metavar="FOLDER")
@click.option("--discount_fallback", metavar="", help="Always on: 0.5, 1 and 1.5, with a notice.")
@_encoding_option
def estimate(
    memory: str | None, temp_prefix: Path | None, discount_fallback: str | None, **options: Any
) -> None:
    """Stand in for KenLM's lmplz: text in, ARPA out.

    \b
    Example:
      lmdb-sql estimate -o 3 --prune 0 0 1 < corpus.txt > lm.arpa
    """
    from lmdb_sql.arpa.lmplz import estimate_arpa, memory_limit

    if not re.fullmatch(r"\s*(0?\.5 1(\.0)? 1\.5)?", discount_fallback or ""):
        raise UsageError("The fallback discounts are always 0.5, 1 and 1.5. Leave the values out.")
    folder = temp_prefix and (temp_prefix if temp_prefix.is_dir() else temp_prefix.parent)
    with tempfile.TemporaryDirectory(prefix="lmdb-sql-", dir=folder) as name, progress_bar() as bar:
        estimate_arpa(Path(name), memory and memory_limit(memory), progress=bar, **options)
