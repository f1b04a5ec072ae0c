"""`books` on separate executor processes, some of which die."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from pytest import approx

import lmdb_sql

# At order 5, each model takes minutes.
ORDER = 5 if os.environ.get("LMDB_SQL_SPARK") else 2
MASTER = "local-cluster[2,1,2048]"


@pytest.fixture(scope="module")
def books(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("cluster") / "books.duckdb"
    with lmdb_sql.connect(path) as store:
        store.import_files(shared / "data/corpora/books.train.txt.gz", tokenizer="whitespace")
        store.train(model="near", order=ORDER)
    return path


@pytest.fixture
def start(shared, books, quick):
    def train(model, *options):
        text = shared / "data/corpora/books.train.txt.gz"
        command = [sys.executable, "-m", "lmdb_sql", "train", books, "--model", model, *options]
        command += ["--engine", "spark", "--master", MASTER, "--work-dir", books.with_name(model)]
        command += ["--input", text, "--tokenizer", "whitespace", "--order", str(ORDER)]
        command += [f"--conf={name}={value}" for name, value in quick.items()]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)

    return train


@pytest.fixture
def verify(shared, books, differences):
    def model_is_right(name):
        models = map(json.loads, (shared / "reference/models.jsonl").read_text().splitlines())
        [expected] = [
            row
            for row in models
            if (row["corpus"], row["order"], row.get("prune")) == ("books", ORDER, None)
        ]
        with lmdb_sql.connect(books, read_only=True, allow_path=books.with_name(name)) as store:
            assert differences(store, name, "near") == (0, approx(0, abs=1e-6))
            found = store.model(name).perplexity_of_files(shared / "data/corpora/books.test.txt.gz")
        assert found.perplexity == approx(expected["perplexity"], rel=1e-4)

    return model_is_right


def wait_until_writing(process, work, step):
    while not any(work.glob(f"*/{step}/_temporary/0/_temporary/*")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)


def is_executor(process):
    """Spark also starts programs that end at once, and may be gone by now."""
    try:
        return any("CoarseGrainedExecutorBackend" in part for part in process.cmdline())
    except psutil.NoSuchProcess:
        return False


def test_killing_an_executor_changes_nothing(start, verify, books):
    with start("copied") as process:
        wait_until_writing(process, books.with_name("copied"), f"counts_{ORDER}")
        children = psutil.Process(process.pid).children(recursive=True)
        executors = [one for one in children if is_executor(one)]
        assert len(executors) == 2
        executors[0].kill()
        assert "Trained" in process.communicate()[1]
    verify("copied")


def test_a_killed_driver_resumes(start, verify, books):
    before, work = books.read_bytes(), books.with_name("external")
    with start("external", "--external") as process:
        wait_until_writing(process, work, f"probabilities_{ORDER}")
        os.killpg(process.pid, signal.SIGKILL)
    assert books.read_bytes() == before
    with start("external", "--external") as process:
        # Six steps come once and three for each order, of which the last was not finished.
        assert f"Resuming: {6 + 3 * ORDER - 1} of" in process.communicate()[1]
    verify("external")


def test_scores_equal_those_of_score_many(shared, books, quick):
    from lmdb_sql.spark import score
    from lmdb_sql.spark.cluster import started

    with gzip.open(shared / "data/corpora/books.test.txt.gz", "rt") as file:
        lines = file.read().splitlines()
    with (
        started(MASTER, quick) as spark,
        lmdb_sql.connect(books, read_only=True, allow_path=books.parent) as store,
    ):
        frame = spark.createDataFrame(list(enumerate(lines)), "id int, text string")
        for name in store.sql("select name from models")["name"].to_pylist():
            model = store.model(name)
            found = score(frame, model, "text").orderBy("id").drop("id").toArrow()
            assert found.to_pylist() == model.score_many(lines).to_pylist()
