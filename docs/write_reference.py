"""Writes the reference at the end of cli.md from the commands' own help."""

from pathlib import Path

import click

from lmdb_sql.cli import cli

PAGE = Path(__file__).with_name("cli.md")
HEADING = "## Reference\n"


def current_page() -> str:
    parts = [PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + HEADING]
    parts.append("This section is written by `make docs`.\n")
    for name, command in cli.commands.items():
        context = click.Context(
            command, info_name=f"lmdb-sql {name}", terminal_width=100, **cli.context_settings
        )
        parts.append(f"### {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
