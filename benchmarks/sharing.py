"""The private memory of `filter`'s workers, which share one model file. It needs Linux.

Usage: python benchmarks/sharing.py MODEL_FILE TEXT
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from building import Setup
from measuring import row, size

import lmdb_sql
from lmdb_sql.jobs import filter_workers
from lmdb_sql.jobs.filter_folders import Folder
from lmdb_sql.jobs.filter_job import Job, Scoring
from lmdb_sql.jobs.filter_shards import Shard, shards_in
from lmdb_sql.text.passages import ReadOptions

_WORKERS = 8


def _memory_after_scoring(job: Job, shard: Shard, scoring: Scoring) -> int:
    """Runs in a worker. Gives the bytes of memory that it shares with no other process."""
    job.write(shard, scoring)
    model = job.rules.scorer.model
    assert model is not None
    assert model.backend.file is not None
    model.backend.file.verify()  # It reads every page.
    # Waiting for the others gives each worker exactly one shard.
    Path(f"{shard.file.name}.{os.getpid()}.done").touch()
    while len([*Path(shard.file.name).parent.glob("*.done")]) < _WORKERS:
        time.sleep(0.05)
    lines = Path("/proc/self/smaps_rollup").read_text().splitlines()[1:]
    sizes = {name: int(kib) * 1024 for name, kib, _ in map(str.split, lines)}
    return sizes["Private_Clean:"] + sizes["Private_Dirty:"]


def private_bytes(file: Path, text: Path, start_method: str) -> float:
    """The mean over the workers, each of which has filtered a part of the text."""
    filter_workers.START_METHOD = start_method
    lines = text.read_text(encoding="utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{folder}/{place}.txt" for place in range(_WORKERS)]
        for place, name in enumerate(names):
            Path(name).write_text("".join(lines[place::_WORKERS]), encoding="utf-8")
        rules = lmdb_sql.jobs.Filter(lmdb_sql.load(file), max_perplexity=250)._rules
        job = Job(rules, Folder(f"{folder}/kept", "kept"), None, False, "")
        shards = shards_in(names, ReadOptions(lines="unwrapped"))
        with job.output.in_use(), filter_workers.shared(job, _WORKERS) as job:
            outcomes = filter_workers.each_shard(
                job, _memory_after_scoring, shards, _WORKERS, lambda rows: None
            )
            found: list[int] = [outcome.result for outcome in outcomes]
    return sum(found) / _WORKERS


def compare(file: Path, text: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, lmdb_sql.connect() as store:
        store.import_texts(["a b"], tokenizer=lmdb_sql.load(file).tokenizer)
        store.train(order=1, smoothing="witten-bell").compile(tiny := Path(folder, "tiny.lm"))
        for method in ("fork", "spawn"):
            measure = f"Private memory of each of {_WORKERS} workers on {size(file.stat().st_size)}"
            large, small = (private_bytes(one, text, method) for one in (file, tiny))
            row(f"{measure}, under `{method}`", large, "on a model of two words", small, size)


def share_a_model(setup: Setup) -> None:
    compare(setup.model_file, setup.test)


if __name__ == "__main__":
    compare(*map(Path, sys.argv[1:]))
