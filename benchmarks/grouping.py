"""A group of many labels, beside one model of the same text."""

import shutil

import pyarrow as pa
from building import Setup
from measuring import medians, ours, row, size

import lmdb_sql

_MANY, _FEW, _ORDER = 1000, 11, 3


def group(setup: Setup) -> None:
    lines = setup.to_score.read_text(encoding="utf-8").splitlines()
    labels = {f"of_{count}": [at % count for at in range(len(lines))] for count in (_MANY, _FEW)}
    text = setup.folder / "labelled.duckdb"
    with lmdb_sql.connect(text) as store:
        store.import_table(pa.table({"text": lines} | labels), tokenizer="whitespace")
        store.compact()

    def train(name: str, *options: str) -> object:
        file = shutil.copy(text, setup.folder / f"{name}.duckdb")
        return ours("train", file, "--order", _ORDER, *options)

    def model_size(name: str) -> int:
        with lmdb_sql.connect(setup.folder / f"{name}.duckdb") as store:
            return store.compact()[1] - text.stat().st_size

    many, one = medians(
        range(setup.repeats), lambda _: train("many", "--by", f"of_{_MANY}"), lambda _: train("one")
    )
    row(f"`train --by`, {_MANY:,} labels", many, "one model", one)
    row("The same, in the file", model_size("many"), "one model", model_size("one"), size)

    train("few", "--by", f"of_{_FEW}")
    texts = setup.test.read_text(encoding="utf-8").splitlines()
    with lmdb_sql.connect(setup.folder / "few.duckdb", read_only=True) as store:
        loaded = store.model().load()
        times = medians(
            [texts] * 5,
            lambda given: store.model().classify_many(given),
            lambda given: store.model(label=0).score_many(given),
            loaded.classify_many,
            loaded.member(0).score_many,
        )
    row(f"`classify_many` among {_FEW} labels", times[0], "`score_many` under one", times[1])
    row("The same, loaded", times[2], "`score_many` under one", times[3])
