"""Prints a row of docs/scaling.md for each text: `python benchmarks/scaling.py TEXT...`.

Each is tokenised text, and gets a model of order 5 on two executors. The bytes are those that
Spark records for its tasks.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from measuring import seconds_of

import lmdb_sql
from lmdb_sql import spark as on_spark
from lmdb_sql.spark.cluster import started

# The same for all texts, so that the skew can be compared.
_PARTITIONS = 16
# Smaller stages hold the statistics of a model, and do not grow with the text.
_LARGE_STAGE_ROWS = 100_000


def measure(text: str, folder: Path) -> str:
    settings = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.executor.memory": "4g",
        "spark.sql.shuffle.partitions": str(_PARTITIONS),
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
    }
    options: dict[str, Any] = {"work_dir": folder, "order": 5, "tokenizer": "whitespace"}
    with lmdb_sql.connect(folder / "store.duckdb", allow_path=folder) as store:
        alone = seconds_of(
            lambda: (store.import_files(text, tokenizer="whitespace"), store.train(order=5))
        )
        tokens = store.sql("select words + sentences from corpora")[0][0].as_py()
        with started("local-cluster[2,1,4096]", settings) as spark:
            seconds = seconds_of(
                lambda: on_spark.train(store, spark, text, model="far", external=True, **options)
            )
        if store.model("far").ngram_counts != store.model("main").ngram_counts:
            sys.exit("The two engines found different n-grams.")
    events = map(json.loads, next(folder.glob("app-*")).read_text().splitlines())
    tasks = [event for event in events if "Task Metrics" in event]
    shuffled = sum(
        t["Task Metrics"]["Shuffle Write Metrics"]["Shuffle Bytes Written"] for t in tasks
    )
    written = sum(task["Task Metrics"]["Output Metrics"]["Bytes Written"] for task in tasks)
    kept = sum(file.stat().st_size for file in folder.glob("*/*/part-*"))
    to_driver = sum(task["Task Metrics"]["Result Size"] for task in tasks)
    stages = defaultdict(list)
    for task in tasks:
        stages[task["Stage ID"]].append(
            task["Task Metrics"]["Shuffle Read Metrics"]["Total Records Read"]
        )
    large = [rows for rows in stages.values() if sum(rows) > _LARGE_STAGE_ROWS]
    cells = [
        Path(text).name,
        f"{tokens / 1e6:.1f}M",
        *(f"{size / tokens:.0f}" for size in (shuffled, written, kept)),
        f"{max(max(rows) / mean(rows) for rows in large):.1f}",
        f"{to_driver / 1e6:.0f} MB",
        f"{seconds:.0f} s",
        f"{seconds / alone:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(
        "| Text | Tokens | Shuffled | Written | Model | Skew | To the driver "
        "| Time | Against DuckDB |\n" + "|---" * 9 + "|"
    )
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(name, Path(scratch)), flush=True)
