"""A real server for a test, on a free port of this machine."""

import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection


class Client:
    def __init__(self, port):
        self.port, self.address = port, f"http://127.0.0.1:{port}/"

    def send(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(method, path, body, {"Content-Type": "application/json", **headers})
        with connection.getresponse() as response:
            content = response.read()
        connection.close()
        return response.status, json.loads(content, parse_constant=lambda name: 1 / 0)

    def ask(self, method, model="main", **arguments):
        return self.send("POST", f"/api/models/{model}/{method}", json.dumps(arguments))

    def models(self):
        return {row["name"]: row for row in self.send("GET", "/api/models")[1]["result"]}


@contextmanager
def serving(path, port=0):
    with subprocess.Popen(
        [sys.executable, "-m", "lmdb_sql", "serve", path, "--port", str(port)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield Client(int(re.search(r":(\d+)/", process.stderr.readline())[1]))
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[1]
        assert (process.returncode, "Traceback" in said) == (0, False), said


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
