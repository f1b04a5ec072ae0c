"""Writes notices, progress and summaries to standard error, and makes text safe for a terminal."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from lmdb_sql.cli.flag_names import with_flag_names
from lmdb_sql.core.reporting import Progress, log, no_progress

# Control characters, and those that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str, keep: str = "") -> str:
    """Spells out what a terminal would obey instead of showing."""
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    # sys.stderr is looked up each time: a progress bar swaps it, to print above itself.
    print(printable(message, keep="\n"), file=sys.stderr)


@contextmanager
def show_notices(ctx: click.Context) -> Iterator[None]:
    class Notices(logging.Handler):
        last = ""

        def emit(self, record: logging.LogRecord) -> None:
            if (message := record.getMessage()) != self.last:
                say(f"Note: {with_flag_names(message, ctx)}")
            self.last = message

    handler, level = Notices(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda step, done: bar.update(task, description=printable(step), completed=done)


def size(number_of_bytes: int) -> str:
    return f"{number_of_bytes / 1e6:,.1f} MB"
