"""Workers share their models, and do not each get a copy."""

import json
import pickle
import threading

import pytest

import lmdb_sql
from lmdb_sql.jobs import filter_workers
from lmdb_sql.query import scoring
from lmdb_sql.query.lookup import ModelData


@pytest.fixture
def shard(write):
    texts = [f"w{n % 9} w{n % 4} w{n % 7}" for n in range(40)]
    return write("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))


@pytest.fixture
def no_copies(monkeypatch):
    monkeypatch.setattr(ModelData, "__reduce__", lambda self: pytest.fail("A model was copied."))


@pytest.mark.slow
def test_spawned_workers_map_a_file(file, shard, tmp_path, monkeypatch, no_copies):
    group = lmdb_sql.load(file, "kinds")
    rules = lmdb_sql.jobs.Filter(group.member("a"), against=group.member("b=c"))
    rules.run(shard, tmp_path / "one", keep=50, scores=True, threads=1)
    monkeypatch.setattr(filter_workers, "START_METHOD", "spawn")
    rules.run(shard, tmp_path / "two", keep=50, scores=True, threads=2)
    one, two = ((tmp_path / name / "in.jsonl").read_text() for name in ("one", "two"))
    assert one == two != ""


@pytest.mark.slow
def test_a_used_filter_pickles_a_model_file_as_its_path(file, tmp_path, no_copies):
    lmdb_sql.load(file, "main").compile(tmp_path / "main.lm")
    rules = lmdb_sql.jobs.Filter(lmdb_sql.load(tmp_path / "main.lm"), max_perplexity=9)
    expected = rules.judge(["w1 w2"])
    assert pickle.loads(pickle.dumps(rules)).judge(["w1 w2"]) == expected


@pytest.mark.slow
def test_a_worker_scores_on_one_thread(file, shard, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "_TOKENS_AT_ONCE", 5)
    rules = lmdb_sql.jobs.Filter(lmdb_sql.load(file, "main", threads=4))
    threads, tokens_of = set(), scoring.tokens_of

    def noting_the_thread(*given):
        threads.add(threading.current_thread())
        return tokens_of(*given)

    monkeypatch.setattr(scoring, "tokens_of", noting_the_thread)
    rules.run(shard, tmp_path / "out", keep=50, threads=1)
    assert threads == {threading.current_thread()}
