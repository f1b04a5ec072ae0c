"""The server, as a client and as a writer beside it see it."""

import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from serving import eventually, serving

import lmdb_sql
from lmdb_sql.db.reader_leases import reader_lease

TEXT = "We sat on the bank of the river. We sat on the mat. Ann saw <b>the</b> River Thames."


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("served") / "store.duckdb"
    with lmdb_sql.connect(file) as store:
        store.import_table(pa.table({"text": [TEXT], "kind": ["story"]}))
        store.train()
        store.train(model="counts", smoothing="mle")
        store.train(model="kinds", by="kind", order=3)
    return file


@pytest.fixture(scope="module")
def client(path):
    before = path.read_bytes()
    with serving(path) as served:
        served.ask("find", phrase="the")
        assert (path.read_bytes(), [*path.parent.iterdir()]) == (before, [path])
        yield served


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("prob", {"word": "river", "context": "of the"}),
        ("next_words", {"context": "on the", "k": 2, "temperature": 2}),
        ("complete", {"text": "Zed sat on the b"}),
        ("complete", {"text": "Zed sat. " * 300 + "z", "cache": True}),
        ("complete", {"text": "We s", "words": 3}),
        ("fill", {"text": "We ___ on the ___."}),
        ("correct", {"text": "We sat on teh mat.", "caution": 0}),
        ("correct_many", {"texts": ["We sat on teh mat."], "caution": 0}),
        ("score", {"text": "We sat.", "eos": False}),
        ("explain", {"text": "Zed sat. Zed sat.", "cache": True}),
        ("generate", {"prompt": "We", "count": 2, "seed": 1}),
        ("generate", {"seed": 1, "original": True}),
    ],
)
def test_each_method_answers_as_in_python(client, path, method, arguments):
    with lmdb_sql.connect(path, read_only=True) as store:
        expected = getattr(store.model("main"), method)(**arguments)
    if isinstance(expected, pa.Table):
        expected = expected.to_pylist()
    elif isinstance(expected, list):
        expected = [row if isinstance(row, str) else row._asdict() for row in expected]
    assert client.ask(method, "MAIN", **arguments) == (200, {"result": expected})


def test_a_group_classifies_and_answers_for_a_label(client):
    assert client.models()["kinds"]["labels"] == ["story"]
    found = {"text": "We sat", "label": "story", "prob": 1, "words": None}
    assert client.ask("classify", "kinds", text="We sat") == (200, {"result": [found]})
    assert client.ask("score", "kinds", text="We", label="story") == client.ask("score", text="We")
    assert client.ask("score", "kinds", text="We")[0] == 400
    assert client.ask("score", "kinds", text="We", label="poem")[0] == 404


def test_the_models_their_lines_and_the_description(client):
    assert client.models()["counts"]["smoothing"] == "mle"
    assert client.ask("score", "counts", text="zebra") == (200, {"result": None})
    [hit] = client.ask("find", phrase="river thames", width=0)[1]["result"]
    assert hit["match"] == "River Thames"
    described = client.send("GET", "/openapi.json")[1]
    assert len(described["paths"]) == 12
    assert "ngram_count" in described["components"]["schemas"]["Factor"]["properties"]


@pytest.mark.parametrize(
    ("method", "body", "status", "message"),
    [
        ("prob", {"word": "two words"}, 400, "is not one word"),
        ("prob", {"word": "\ud83d"}, 4, "word"),
        ("prob", {}, 422, "`word`: Field required"),
        ("complete", {"text": "a", "k": 0}, 422, "`k`"),
        ("complete", {"text": "a", "k": "5"}, 422, "`k`"),
        ("complete", {"text": "a" * 50_001}, 422, "at most 50000"),
        ("complete", {"text": "a", "cache_weights": [1]}, 400, "`cache_weights` takes 13"),
        ("generate", {"temperature": -1}, 400, "`temperature` must be"),
        ("generate", {"temperature": float("nan")}, 422, "finite"),
        ("generate", {"count": 100, "sentences": 2}, 422, "at most 10,000"),
        ("find", {"phrase": "a", "where": "true"}, 422, "`where`"),
        ("find", {"phrase": "*"}, 400, "besides *"),
        ("score", ["a"], 422, "JSON object"),
        ("sql", {"query": "from tokens"}, 404, "Not Found"),
    ],
)
def test_bad_input(client, method, body, status, message):
    found, answer = client.send("POST", f"/api/models/main/{method}", json.dumps(body))
    assert str(found).startswith(str(status))
    assert message in answer["error"]


def test_bad_requests(client):
    route = "/api/models/main/prob"
    assert client.ask("prob", "other", word="a") == (
        404,
        {"error": "There is no model other. The store has: counts, kinds, main."},
    )
    assert client.send("POST", route, "{")[0] == 422
    assert client.send("POST", route, b'{"word": "\xff"}')[0] // 100 == 4
    assert client.send("POST", route, **{"Content-Length": str(2**20 + 1)})[0] == 413
    assert client.send("POST", route, iter([b"{}"]))[0] == 411
    # A form on another site can send only such types without asking first.
    assert client.send("POST", route, '{"word": "a"}', **{"Content-Type": "text/plain"})[0] == 422


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:80", 200),
        ("[::1]:80", 200),
        ("evil.example", 400),
        ("localhost.example", 400),
        ("[", 400),
    ],
)
def test_on_loopback_it_answers_only_to_its_own_name(client, host, status):
    assert client.send("GET", "/api/models", Host=host)[0] == status


@pytest.mark.slow
def test_writers_run_beside_it_and_their_models_are_picked_up(client, path):
    stop = threading.Event()

    def keep_querying(method, **arguments):
        statuses = set()
        while not stop.is_set():
            statuses.add(client.ask(method, **arguments)[0])
        return statuses

    with ThreadPoolExecutor() as pool:
        completing = pool.submit(keep_querying, "complete", text="We s")
        finding = pool.submit(keep_querying, "find", phrase="the")
        try:
            for _ in range(10):
                time.sleep(0.05)
                lmdb_sql.connect(path, wait=0).close()
            with lmdb_sql.connect(path, wait=0) as store:
                assert client.ask("find", phrase="the")[0] == 503
                store.import_texts(["We swam. We swam. We swam."])
                store.train()
                store.remove(model="counts")
                store.compact()
                store.train(model="new", order=1)
            eventually(lambda: list(client.models()) == ["kinds", "main", "new"])
            assert client.ask("complete", text="We s")[1]["result"][0]["word"] == "swam"
        finally:
            stop.set()
    assert (completing.result(), finding.result() - {503}) == ({200}, {200})


@pytest.mark.slow
def test_a_writer_outwaits_a_visit_but_no_other_reader(tmp_path):
    file = tmp_path / "store.duckdb"
    lmdb_sql.connect(file).close()
    program = "import sys, lmdb_sql as l; c = l.connect; print(flush=True); c(sys.argv[1], wait=0)"
    command = [sys.executable, "-c", program, file]
    with reader_lease(file), lmdb_sql.connect(file, read_only=True):
        writer = subprocess.Popen(command, stdout=subprocess.PIPE)
        writer.stdout.readline()
        time.sleep(0.3)
    assert (writer.communicate(), writer.returncode)[1] == 0
    with lmdb_sql.connect(file, read_only=True):
        assert b"is in use" in subprocess.run(command, capture_output=True).stderr


@pytest.mark.slow
def test_what_keeps_it_from_starting(cli, tmp_path):
    assert "There is no store" in cli.error("serve", tmp_path / "none.duckdb", "--port", 0)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli.error("serve", tmp_path / "none.duckdb", "--port", taken.getsockname()[1])
    assert "Give another --port" in said
