"""Listens, and keeps the models current meanwhile."""

import socket
import threading
from collections.abc import Callable
from pathlib import Path

import uvicorn

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.db.failures import patiently
from lmdb_sql.db.settings import Settings
from lmdb_sql.server.app import app_for
from lmdb_sql.server.guard import Guard, is_loopback
from lmdb_sql.server.registry import ModelRegistry


def serve(
    path: Path, settings: Settings, host: str, port: int, ready: Callable[[str], None]
) -> None:
    """Serves until Ctrl-C. `ready` is given the address once the models are loaded."""
    registry, stop = ModelRegistry(path.resolve(), settings), threading.Event()
    with _listening(host, port) as listener:
        patiently(registry.refresh, settings.wait)
        address, port = listener.getsockname()[:2]
        if not (is_local := is_loopback(address)):
            log.warning("Whoever can reach %s can ask the models and read their corpora.", host)
        app = Guard(app_for(registry), host, is_local)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
        watcher = threading.Thread(target=registry.watch, args=[stop])
        watcher.start()
        try:
            ready(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
            server.run([listener])
        finally:
            stop.set()
            watcher.join()


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another `port=` or "
            "`host=`."
        ) from None
    # Without this, a small answer waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
