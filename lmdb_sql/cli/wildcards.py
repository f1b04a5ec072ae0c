"""Expands `~` and wildcards in paths on Windows, whose shells leave that to the program.

Click would do it to every argument, and so change texts, SQL and URLs too.
"""

import glob
import os
import re
import sys
from typing import Any

import click

_PATH_METAVARS = {"FILE", "FOLDER", "INPUT", "PATH", "STORE"}


def expand_paths(ctx: click.Context) -> None:
    """Expands the parameters that the command's help calls FILE, FOLDER and the like."""
    if sys.platform == "win32":
        for parameter in filter(_takes_paths, ctx.command.params):
            if value := ctx.params.get(name := str(parameter.name)):
                ctx.params[name] = _expanded_value(value, ctx, parameter)


def _takes_paths(parameter: click.Parameter) -> bool:
    return (parameter.metavar or parameter.human_readable_name).strip("[].") in _PATH_METAVARS


def _expanded_value(value: Any, ctx: click.Context, parameter: click.Parameter) -> object:
    if isinstance(value, tuple):
        return tuple(path for pattern in value for path in _matches(pattern))
    first, *others = _matches(str(value))
    if others:
        raise click.BadParameter(
            f"{value} matches {len(others) + 1} files. Give only one.", ctx, parameter
        )
    return type(value)(first)


def _matches(pattern: str) -> list[str]:
    """A pattern that matches nothing stays, so that the command can say what is missing."""
    if re.match(r"~($|[/\\])", pattern):
        pattern = os.path.expanduser(pattern)
    if not re.search("[*?]", pattern):
        return [pattern]
    # Windows forbids * and ? in names, but brackets are ordinary characters there.
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]
