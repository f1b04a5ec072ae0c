"""Expands `~` and wildcards in paths on Windows, whose shells leave that to the program.

Click would do it to every argument, and so change texts, SQL and URLs too.
"""

import functools
import glob
import os
import re
import sys
from pathlib import Path
from typing import Any

import click

_PATH_METAVARS = {"FILE", "FOLDER", "INPUT", "PATH", "STORE"}


def expanding_paths(command: click.Command) -> click.Command:
    """Makes a command expand the parameters that its help calls FILE, FOLDER and the like."""
    callback = command.callback
    assert callback is not None

    @functools.wraps(callback)
    def run(**values: Any) -> Any:
        if sys.platform == "win32":
            for parameter in filter(_takes_paths, command.params):
                if value := values.get(name := str(parameter.name)):
                    values[name] = _expanded_value(value, parameter)
        return callback(**values)

    command.callback = run
    return command


def _takes_paths(parameter: click.Parameter) -> bool:
    return (parameter.metavar or parameter.human_readable_name).strip("[].") in _PATH_METAVARS


def _expanded_value(value: str | Path | tuple[str, ...], parameter: click.Parameter) -> object:
    if isinstance(value, tuple):
        return tuple(path for pattern in value for path in _matches(pattern))
    first, *others = _matches(str(value))
    if others:
        raise click.BadParameter(
            f"{value} matches {len(others) + 1} files. Give only one.", param=parameter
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
