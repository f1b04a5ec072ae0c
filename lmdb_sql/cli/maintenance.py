"""The commands that look after a store."""

import os
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.flag_names import with_flag_names
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import StoreArgument, store_command
from lmdb_sql.cli.terminal import progress_bar, say, size
from lmdb_sql.core.errors import StoreError, UsageError
from lmdb_sql.core.reporting import counted
from lmdb_sql.core.results import Check, Removal


@store_command()
@click.option("--model", metavar="NAME", help="Remove this model.")
@click.option("--corpus", metavar="NAME", help="Remove this corpus, or some of it:")
@click.option("--source", metavar="FILE", help="only what came from this file or folder,")
@click.option("--sheet", metavar="NAME", help="or from this sheet of that file,")
@click.option("--where", metavar="SQL", help="only the documents that meet this condition.")
@click.option("--keep-models", is_flag=True, help="Leave the models of those documents stale.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(store: StoreArgument, yes: bool, **what: Any) -> None:
    """Remove a model, a corpus or some documents.

    The models of removed documents are made again without them. The models of a whole corpus stay.
    `compact` then takes the text out of the file's bytes.

    \b
    Example:
      lmdb-sql remove books.duckdb --corpus main --source moby_dick.txt
    """
    with store.write() as opened, ExitStack() as stack:
        # The bar would draw over the question, so it starts with the first step.
        bar = cache(lambda: stack.enter_context(progress_bar()))
        removed = opened.remove(
            confirm=None if yes else _ask, progress=lambda *step: bar()(*step), **what
        )
    if removed is None:
        raise UsageError("Nothing was removed. Answer y, or give --yes.")
    is_gone = removed.documents or removed.kind != "documents"
    say(f"Removed {_described(removed)}.")
    if removed.remade_models:
        say(f"Made again without that text: {', '.join(removed.remade_models)}.")
    if is_gone and removed.kept_models:
        say("`lmdb-sql compact` takes the rest out of the file's bytes.")
    elif is_gone:
        say("`lmdb-sql compact` takes it out of the file's bytes.")


def _ask(going: Removal) -> bool:
    click.echo(f"Remove {_described(going)}? [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        click.echo(err=True)
    return answer.strip().lower() in ("y", "yes")


def _described(going: Removal) -> str:
    if going.kind == "model":
        return f"the model {going.name}"
    amount = f"{counted(going.documents, 'document')} ({counted(going.words, 'word')})"
    if going.kind == "corpus":
        return f"the corpus {going.name}, with its {amount}"
    models = ", ".join(going.removed_models)
    emptied = f", and the models that have no text left: {models}" if models else ""
    return f"{amount} from the corpus {going.name}{emptied}"


@store_command()
def compact(store: StoreArgument) -> None:
    """Give back the space of what was removed.

    The store is copied, so its disk needs that much room for a moment.

    \b
    Example:
      lmdb-sql compact books.duckdb
    """
    with store.write() as opened:
        before, after = opened.compact()
    say(f"Compacted {store.path.name} from {size(before)} to {size(after)}.")


@store_command()
@click.argument("file")
def backup(store: StoreArgument, file: str) -> None:
    """Copy the store to a new file, and check the copy.

    \b
    Example:
      lmdb-sql backup books.duckdb monday.duckdb
    """
    if file == "-" or file.endswith(os.sep):
        raise UsageError(f"A backup is a file, which {file} is not. Name a new file.")
    with store.read() as opened:
        opened.backup(file)
    written = size(Path(file).expanduser().stat().st_size)
    say(f"Copied {store.path.name} to {file} ({written}), and checked the copy.")


@store_command()
@parameters.output_options
def check(store: StoreArgument, output: Output) -> None:
    """Verify that the tables agree and distributions sum to 1.

    Of a model file, it verifies the checksums.

    \b
    Example:
      lmdb-sql check books.duckdb
    """
    from lmdb_sql.store.opening import Kind, kind_of

    if kind_of(store.path) is Kind.MODEL_FILE:
        lmdb_sql.load(store.path).backend.suspect_damage()
        checks = [Check(store.path.name, "every array has its checksum", True, "")]
    else:
        with store.read() as opened:
            checks = opened.check()
    ctx = click.get_current_context().find_root()
    output.rows(
        Check._fields, [one._replace(detail=with_flag_names(one.detail, ctx)) for one in checks]
    )
    if failed := sum(not one.ok for one in checks):
        raise StoreError(
            f"{counted(failed, 'check')} failed. Train a damaged model again, and restore a "
            "damaged corpus from a copy of the store or from its files."
        )


@store_command()
@click.option("--model", metavar="NAME", help="Also write this external model's files anew.")
def upgrade(store: StoreArgument, model: str | None) -> None:
    """Bring a store of an older release up to date.

    Every command that writes does this by itself, except to the files of external models.

    \b
    Example:
      lmdb-sql upgrade books.duckdb
    """
    with store.write() as opened:
        if model is not None:
            opened.upgrade(model)
    say(f"{store.path.name} has the current format.")
