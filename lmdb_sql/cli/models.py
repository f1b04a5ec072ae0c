"""The commands that make a model from others, and move models in and out."""

import os
import tempfile
from pathlib import Path
from typing import Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.building import report_model
from lmdb_sql.cli.command import Decorator
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import progress_bar, say, size
from lmdb_sql.core.errors import UsageError

_into_option = click.option("--into", required=True, metavar="NAME", help="The new model.")
_encoding_option = click.option("--encoding", default="utf-8", metavar="NAME", help="Of the input.")
_replace_option = click.option("--replace", is_flag=True, help="Overwrite a model of that name.")


@store_command()
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@_into_option
@click.option("--weights", metavar="W,W", help="One for each model, such as 0.7,0.3.")
@click.option("--tune", metavar="FILE", help="Find the weights that fit this held-out text best.")
@_replace_option
@parameters.reading_options
def mix(store: StoreArgument, models: list[str], reading: dict[str, Any], **options: Any) -> None:
    """Mix models into one.

    \b
    Example:
      lmdb-sql mix lm.duckdb books speeches --into both --tune held_out.txt
    """
    with store.write() as opened:
        report_model("Made", opened.mix(models, **options, **reading))


@store_command()
@parameters.model_option
@_into_option
@click.option(
    "--entropy",
    type=float,
    metavar="T",
    help="Drop each n-gram whose loss raises the model's perplexity by less than this share.",
)
@click.option("--max-size", metavar="SIZE", help="Or fit the model file to a size, such as 50MB.")
@_replace_option
def prune(store: StoreArgument, **options: Any) -> None:
    """Make a smaller model from one, by relative entropy.

    \b
    Example:
      lmdb-sql prune books.duckdb --model books --into small --entropy 1e-6
    """
    with store.write() as opened:
        report_model("Made", opened.prune(**options))


@store_command("compile", has_tokenizer=True)
@click.argument("file")
@parameters.model_option
def compile_(store: StoreArgument, file: str, model: str | None) -> None:
    """Write one model as a file that opens at once.

    The file has no corpus. Every command that asks a model takes it in place of STORE. STORE may
    also be an ARPA file. Import a KenLM binary into a store first.

    \b
    Example:
      lmdb-sql compile books.duckdb books.lm
    """
    with store.models() as models:
        source = models.store.model(model) if models.store else models.find(Asked(model))
        source.compile(file)
    say(f"Wrote the model {source.name} to {file} ({size(os.path.getsize(file))}).")


@store_command("import-arpa")
@click.argument("file")
@click.option("--model", metavar="NAME", default="main", help="The name to give it.")
@click.option("--tokenizer", metavar="NAME", default="whitespace", help="Splits what is asked.")
@click.option("--keep-case", is_flag=True, help="With the tokenizer words, do not lower-case.")
@_encoding_option
@_replace_option
def import_arpa(store: StoreArgument, file: str, **options: Any) -> None:
    """Read a model from an ARPA file or a KenLM binary.

    The store is created if need be. A probing binary has only hashes of its n-grams, and recovering
    them takes time that grows with the square of the vocabulary.

    \b
    Example:
      lmdb-sql import-arpa lm.duckdb 3gram.arpa.gz --model speech
    """
    with store.write_or_create() as opened:
        with progress_bar() as progress:
            model = opened.import_arpa(file, progress=progress, **options)
        report_model("Read", model)


@store_command("export-arpa")
@click.argument("file")
@parameters.asked_options
def export_arpa(store: StoreArgument, file: str, model: Asked) -> None:
    """Write a model as an ARPA file.

    FILE is compressed if it ends in .gz, .bz2, .xz or .zst, and - is standard output.

    \b
    Example:
      lmdb-sql export-arpa books.duckdb books.arpa
    """
    from lmdb_sql.core.records import warn_if_stale

    with store.read() as opened:
        exported = opened.model(model.model, label=model.label)
        warn_if_stale(exported.backend.record)
        exported.export_arpa(file)
        say(f"Wrote the model {exported.name} to {'standard output' if file == '-' else file}.")


class _LikeLmplz(parameters.WithLists):
    """As in `lmplz`, any beginning of a flag that fits no other stands for it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = [flag for option in self.get_params(ctx) for flag in option.opts]

        def in_full(argument: str) -> str:
            start, equals, value = argument.partition("=")
            fitting = [flag for flag in flags if start.startswith("--") and flag.startswith(start)]
            return fitting[0] + equals + value if len(fitting) == 1 else argument

        return super().parse_args(ctx, list(map(in_full, args)))


def _ignored(flag: str, **kind: Any) -> Decorator:
    return click.option(flag, expose_value=False, help="Accepted, and without effect.", **kind)


def _refused(flag: str, reason: str, **kind: Any) -> Decorator:
    def refuse(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            raise UsageError(f"estimate does not take lmplz's {flag}: {reason}. Leave it out.")

    return click.option(flag, expose_value=False, hidden=True, callback=refuse, **kind)


@click.command(cls=_LikeLmplz)
@click.option("-o", "--order", type=int, required=True, metavar="N", help="The order.")
@click.option("--text", default="-", metavar="FILE", help="Tokenised text, a sentence a line.")
@click.option("--arpa", default="-", metavar="FILE", help="Where the model goes.")
@click.option("--prune", metavar="N N ...", help="For each order, the highest count to drop.")
@click.option("--limit_vocab_file", metavar="FILE", help="Prune the n-grams with other words.")
@click.option("--skip_symbols", is_flag=True, help="Read <s>, </s> and <unk> as spaces.")
@click.option(
    "--interpolate_unigrams",
    type=bool,
    is_flag=False,
    flag_value="1",
    default="1",
    metavar="[0|1]",
    help="With 0, all that the unigrams leave goes to <unk>.",
)
@click.option("--vocab_pad", default=0, metavar="N", help="Interpolate with at least N words.")
@click.option(
    "--discount_fallback",
    metavar="[D D D]",
    help="For an order whose counts give no discounts. Always on.  [default: 0.5 1 1.5]",
)
@click.option("-S", "--memory", metavar="SIZE", help="Such as 4G or 50%.")
@click.option("-T", "--temp_prefix", type=click.Path(path_type=Path), metavar="FOLDER")
@_encoding_option
@_ignored("--vocab_estimate", type=int, metavar="N")
@_ignored("--block_count", type=int, metavar="N")
@_ignored("--minimum_block", metavar="SIZE")
@_ignored("--sort_block", metavar="SIZE")
@_ignored("--renumber", is_flag=True)
@_ignored("--verbose_header", is_flag=True)
@_refused("--intermediate", "it writes ARPA, and none of KenLM's binary files")
@_refused("--collapse_values", "it keeps probabilities and back-off weights apart", is_flag=True)
def estimate(memory: str | None, temp_prefix: Path | None, **flags: Any) -> None:
    """Stand in for KenLM's lmplz: text in, ARPA out.

    \b
    Example:
      lmdb-sql estimate -o 3 --prune 0 0 1 < corpus.txt > lm.arpa
    """
    from lmdb_sql.jobs.estimating import estimate_arpa, memory_limit

    folder = temp_prefix and (temp_prefix if temp_prefix.is_dir() else temp_prefix.parent)
    if folder and not folder.is_dir():
        raise UsageError(f"--temp_prefix must be in a folder that exists, unlike {folder}.")
    with tempfile.TemporaryDirectory(prefix="lmdb-sql-", dir=folder) as name, progress_bar() as bar:
        estimate_arpa(Path(name), memory and memory_limit(memory), bar, **flags)
