"""The command that serves a store."""

from contextlib import suppress

import click

from lmdb_sql.cli.parameters import StoreArgument, store_command
from lmdb_sql.cli.terminal import say


@store_command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
def serve(store: StoreArgument, host: str, port: int) -> None:
    """Serve the models over HTTP, with a page to type into.

    Other commands may write to the store meanwhile. A new model is picked up by itself.
    STORE may also be a model file or an ARPA file, which is read again when it is replaced.

    \b
    Example:
      lmdb-sql serve books.duckdb
    """
    from lmdb_sql.db.settings import Settings
    from lmdb_sql.server import running

    def ready(address: str) -> None:
        say(f"Serving {store.path.name} at {address} until Ctrl-C.")

    with suppress(KeyboardInterrupt):
        running.serve(store.path, Settings.of(**store.settings), host, port, ready)
