"""What is checked of every request before it is read, and the form of every refusal."""

import ipaddress
import json
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from lmdb_sql.server.bodies import MOST_BYTES


def refusal(status: int, message: str) -> Response:
    headers = {"Retry-After": "1"} if status == 503 else None
    return Response(json.dumps({"error": message}), status, headers, "application/json")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, host: str, is_local: bool) -> None:
        self._app, self._host, self._is_local = app, host.lower(), is_local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        # Any web page can point a name of its own at this machine, and would then read the corpus.
        if self._is_local and not self._is_ours(headers.get("host", "")):
            return refusal(400, f"This server answers only as {self._host} or localhost.")
        if "transfer-encoding" in headers:
            return refusal(411, "Give the body a Content-Length.")
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return refusal(413, f"A body can have at most {MOST_BYTES:,} bytes.")
        return None

    def _is_ours(self, header: str) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{header}").hostname or ""
            return name == self._host or is_loopback(name)
        return False
