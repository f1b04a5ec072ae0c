"""The command line. Commands import the API when they run, so that `--help` is instant."""

import atexit
import gc
import io
import logging
import signal
import sys
import threading
from collections import Counter
from typing import Any

import click

from lmdb_sql.cli import (
    building,
    demo,
    exploring,
    filtering,
    jobs,
    maintenance,
    models,
    scoring,
    serving,
    texts,
    words,
)
from lmdb_sql.cli.flag_names import with_flag_names
from lmdb_sql.cli.parameters import WRITERS
from lmdb_sql.cli.terminal import printable, say, show_notices
from lmdb_sql.core.errors import Error

SECTIONS = {
    "Build a model": [demo.demo, building.import_, building.train, building.refresh],
    "Ask it": [
        words.fill,
        words.next_,
        words.complete,
        texts.correct,
        words.prob,
        texts.score,
        scoring.explain,
        scoring.perplexity,
        texts.classify,
        words.generate,
        serving.serve,
    ],
    "Look into a store": [exploring.info, exploring.count, exploring.ngrams, exploring.sql],
    "Explore a corpus": [jobs.find, jobs.collocations, jobs.keywords, jobs.trend],
    "Whole jobs": [jobs.study, jobs.rescore, jobs.outliers, jobs.overlap, filtering.filter_],
    "Combine and exchange models": [
        models.mix,
        models.prune,
        models.compile_,
        models.import_arpa,
        models.export_arpa,
        models.estimate,
    ],
    "Look after a store": [
        maintenance.remove,
        maintenance.compact,
        maintenance.backup,
        maintenance.check,
        maintenance.upgrade,
    ],
}


_interrupted = threading.Event()


def _interrupt(*signal_and_frame: object) -> None:
    _interrupted.set()
    logging.disable()  # Libraries would log the interrupt, with a traceback.
    # The module is not imported here: until it is loaded, no statement can be running.
    getattr(sys.modules.get("lmdb_sql.db.shared_connection"), "interrupt_all", list)()
    raise KeyboardInterrupt


def _refuse_repeats(ctx: click.Context, arguments: list[str]) -> None:
    """Click would keep the last value, and drop a first --where without a word."""
    *_, given = ctx.command.make_parser(ctx).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise click.UsageError(f"{option.opts[-1]} takes one value, but is given twice.", ctx)


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{one.name:{width}}", one.get_short_help_str(70)) for one in commands]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command:
            _refuse_repeats(click.Context(command, ctx, name, resilient_parsing=True), arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with show_notices(ctx):
                try:
                    return super().invoke(ctx)
                except Exception:
                    if _interrupted.is_set():  # Libraries turn it into errors of their own.
                        raise KeyboardInterrupt from None
                    raise
        except BrokenPipeError:
            raise  # This happens after `| head`, and click then leaves quietly.
        except (Error, OSError) as error:
            raise click.ClickException(
                printable(with_flag_names(str(error), ctx), keep="\n")
            ) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Give less text at once.") from None
        except KeyboardInterrupt:
            if any(store.database.has_saved for store in ctx.meta.get(WRITERS, [])):
                say("Interrupted, but the change was already saved.")
            else:
                say("Interrupted. A change that was not finished is undone.")
            ctx.exit(130)


@click.group(
    cls=Commands,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="lmdb-sql")
def cli() -> None:
    """N-gram language models in one DuckDB file, the store.

    \b
    Example:
      lmdb-sql import books.duckdb moby_dick.txt
      lmdb-sql train books.duckdb
      lmdb-sql next books.duckdb "the white"
    """


def main() -> None:
    # Searching the libraries' modules for cycles, as they load and again at exit, takes 0.2 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # SIGTERM is caught too, so that `kill` and `timeout` also leave no temporary files.
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    cli(prog_name="lmdb-sql", windows_expand_args=False)
