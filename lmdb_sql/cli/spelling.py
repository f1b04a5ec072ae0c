"""The API's messages as the command line has them: with its flags and its commands."""

import re

import click

from lmdb_sql.errors import PARAMETER

_METHOD = re.compile(r"`(?:store|model|jobs)\.(\w+)\(\)`")
_COMMANDS = {"import_files": "import", "explain_files": "explain --file"}
_PHRASES = {
    "`lmdb_sql.connect(read_only=False)`": "`lmdb-sql upgrade STORE`",
    "`read_only=False`": "--write",
}


def spelled(message: str, ctx: click.Context) -> str:
    """`ctx` is that of the group. The flags of the command that is running come first."""
    assert isinstance(ctx.command, click.Group)
    commands = sorted(ctx.command.commands.items(), key=lambda x: x[0] == ctx.invoked_subcommand)
    flags = {
        flag.lstrip("-").replace("-", "_"): flag
        for _, command in commands
        for option in command.params
        for flag in option.opts
        if flag.startswith("-")
    }

    def as_flag(mention: re.Match[str]) -> str:
        name, value = mention.groups()
        if name not in flags:
            return mention[0]
        return flags[name] if value in ("", "True") else f"{flags[name]} {_unquoted(value)}"

    for phrase, ours in _PHRASES.items():
        message = message.replace(phrase, ours)
    message = _METHOD.sub(lambda call: f"`lmdb-sql {_COMMANDS.get(call[1], call[1])}`", message)
    return PARAMETER.sub(as_flag, message)


def _unquoted(value: str) -> str:
    return re.sub(r"^'([\w./-]+)'$", r"\1", value)
