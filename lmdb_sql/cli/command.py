"""What all commands share: the layout of their help, and what happens before they run."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from lmdb_sql.cli.wildcards import expand_paths

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]
_STARTED = "lmdb_sql.started"


class SectionOption(click.Option):
    def __init__(self, *flags: Any, section: str, **attributes: Any) -> None:
        super().__init__(*flags, **attributes)
        self.section = section


def option_under(section: str) -> Callable[..., Decorator]:
    return partial(click.option, cls=SectionOption, section=section)


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        ctx.meta[_STARTED] = time.monotonic()
        expand_paths(ctx)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Lists the command's own options first, and the shared ones apart under headings."""
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list, Options=[])
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections[getattr(option, "section", "Options")].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def time_taken() -> str:
    """Says for how long the current command has run."""
    return f"{time.monotonic() - click.get_current_context().meta[_STARTED]:.1f} s"
