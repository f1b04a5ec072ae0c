"""The API's messages as the command line has them: with its flags and its commands.

They are reworded here, so that the API needs to know nothing of the command line.
"""

import re

import click

from lmdb_sql.core.errors import PARAMETER

_PHRASES = {
    r"^Say which (\w+)\.": r"Say which \1 with --\1.",
    r" is not a store\.$": " is not a store. The store comes first, then any input files.",
    r"`read_only=False`": "--write",
    r"`lmdb_sql\.connect\((.+)\)`": r"`lmdb-sql upgrade \1`",
    r"`store\.upgrade\('(\w+)'\)`": r"`lmdb-sql upgrade STORE --model \1`",
    r"`store\.import_files\(\)`": "`lmdb-sql import`",
    r"`store\.import_query\(\)`": "`lmdb-sql import --from`",
    r"`store\.import_arpa\(\)`": "`lmdb-sql import-arpa`",
    r"`model\.next_words\(\)`": "`lmdb-sql next`",
    r"`jobs\.explain_files\(\)`": "`lmdb-sql explain --file`",
    r"`(?:store|model|jobs)\.(\w+)\(\)`": r"`lmdb-sql \1`",
}


def with_flag_names(message: str, ctx: click.Context) -> str:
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
        value = re.sub(r"^'([\w./-]+)'$", r"\1", value)
        return flags[name] if value in ("", "True") else f"{flags[name]} {value}"

    for phrase, ours in _PHRASES.items():
        message = re.sub(phrase, ours, message)
    return PARAMETER.sub(as_flag, message)
