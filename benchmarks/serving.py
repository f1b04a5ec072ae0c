"""`complete` over HTTP from eight clients, beside an empty FastAPI route."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from statistics import median

from building import Setup
from measuring import ours, row
from questions import keystrokes

CLIENTS = 8
EMPTY = """
import fastapi, sys, uvicorn
app = fastapi.FastAPI()
@app.post("/api/models/main/complete")
async def nothing(): return {}
uvicorn.run(app, port=int(sys.argv[-1]), log_level="warning")
"""


@contextmanager
def _server(*arguments: object) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, *map(str, arguments), "--port", str(port)]) as process:
        try:
            while True:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield port
        finally:
            process.terminate()


async def _client(port: int, texts: Iterator[str], is_over: Callable[[], bool]) -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = "POST /api/models/main/complete HTTP/1.1\r\nHost: localhost\r\n"
    head += "Content-Type: application/json\r\nContent-Length"
    answered = 0
    while not is_over():
        body = json.dumps({"text": next(texts)})
        writer.write(f"{head}: {len(body)}\r\n\r\n{body}".encode())
        headers = await reader.readuntil(b"\r\n\r\n")
        if not headers.startswith(b"HTTP/1.1 200"):
            sys.exit(f"A request failed: {headers!r}")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", headers)[0]))
        answered += 1
    writer.close()
    return answered


def _answered(port: int, texts: Iterator[str], is_over: Callable[[], bool]) -> int:
    async def run() -> list[int]:
        return await asyncio.gather(*(_client(port, texts, is_over) for _ in range(CLIENTS)))

    return sum(asyncio.run(run()))


def _seconds_each(port: int, texts: Iterator[str], seconds: float) -> float:
    end = time.monotonic() + seconds
    return seconds / _answered(port, texts, lambda: time.monotonic() > end)


def serve(setup: Setup) -> None:
    texts = cycle(keystrokes(setup, 1000))
    with _server("-m", "lmdb_sql", "serve", setup.store) as port, _server("-c", EMPTY) as empty:
        _seconds_each(port, texts, 5)  # It loads the model first.
        pairs = [
            [
                _seconds_each(one, cycle(["a"]) if one == empty else texts, 2)
                for one in (port, empty)
            ]
            for _ in range(3)
        ]
        mine, theirs = map(median, zip(*pairs, strict=True))
        row("`complete` over HTTP, for each request", mine, "an empty route", theirs)
        with ThreadPoolExecutor() as pool:
            training = pool.submit(ours, "train", setup.store, "--order", setup.order, "--wait", 0)
            answered = _answered(port, texts, training.done)
            training.result()
        answered += round(10 / _seconds_each(port, texts, 10))  # While it loads the new model.
        print(
            f"{answered:,} requests, none failed, while the model was trained again",
            file=sys.stderr,
        )
