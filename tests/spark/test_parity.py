"""Spark gives the models and the scores that DuckDB does."""

import gzip
import json
import os
import random
import re
import textwrap
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import random_corpus, rows
from pyarrow import parquet
from pytest import approx

import lmdb_sql
from lmdb_sql import spark as on_spark
from lmdb_sql.core.smoothers import SMOOTHERS
from lmdb_sql.db.derived import install_all
from lmdb_sql.spark.cluster import started

# `started` silences this too, but pytest forgets that after the first test.
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

LINES = [" ".join(words) for words in random_corpus(4, size=300, vocabulary=60)]
TEXTS = [*LINES[:5], "", None, "W0 zebra. W1!"]
SAME = (0, approx(0, abs=1e-6))
KINDS = [
    {"smoothing": "katz", "prune": "0,1", "max_vocab": 30},
    *({"smoothing": name, "min_count": 9} for name in SMOOTHERS),
    {"order": 1, "vocab_file": "words.txt"},
    {"order": 4, "prune": "0,0,1"},
]
FEW = [KINDS[0], *random.Random(0).sample(KINDS[1:], 3)]


@pytest.fixture(scope="module")
def spark(quick):
    with started("local[2]", quick) as session:
        yield session


def stop_at(step):
    def progress(doing, _):
        if doing == step:
            raise KeyboardInterrupt

    return progress


def test_without_java_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(lmdb_sql.UsageError, match="Java 17"), started("local", {}):
        pass


def test_an_external_model_from_all_formats(spark, differences, cli, path, write, caplog):
    folder, work = path.with_name("input"), path.with_name("it's work")
    prose = [textwrap.fill(". ".join(LINES[at : at + 20]) + ".", 60) for at in range(0, 100, 20)]
    write("input/a [1] é%20.txt", "\ufeff" + "\n\n".join(prose).replace("\n", "\r\n"))
    write("input/b.txt.gz", gzip.compress("\n".join(LINES[100:200]).encode()))
    write("input/c.jsonl", "\n".join(json.dumps({"id": 1, "Text": text}) for text in TEXTS))
    parquet.write_table(pa.table({"body": LINES[200:]}), folder / "d.parquet")
    mine = write("it's work/mine.txt", "mine")
    with lmdb_sql.connect(path, allow_path=work) as store:
        options = {"work_dir": work, "model": "far", "external": True}
        with pytest.raises(KeyboardInterrupt):
            on_spark.train(store, spark, folder, progress=stop_at("Counting 2-grams"), **options)
        assert rows(store, "from models") == []
        [marker] = work.glob("*/sentences/_DONE")
        with caplog.at_level("INFO"):
            far = on_spark.train(store, spark, folder, **options)
        assert "Resuming: 5 of" in caplog.text
        assert (marker.exists(), mine.read_text()) == (False, "mine")

        store.import_files(folder)
        near = store.train(model="near")
        assert differences(store, "far", "near") == SAME
        sizes = {row["name"]: row["file_bytes"] for row in store.info().to_pylist()}
        far.compile(compiled := path.with_name("far.lm"))
        assert 0 <= sizes["far"] - compiled.stat().st_size < 300
        assert (far.is_stale, all(check.ok for check in store.check())) == (False, True)
        for context in ("", "w0", "<s> w1"):
            assert far.next_words(context) == near.next_words(context)
        frame = spark.createDataFrame(list(enumerate(TEXTS)), "id int, body string")
        expected = [list(row.values()) for row in near.score_many(TEXTS).to_pylist()]
        for model in (far, near):
            scored = on_spark.score(frame, model, "body").orderBy("id").collect()
            assert [list(row)[1:] for row in scored] == expected

    assert f'--allow-path "{work}"' in cli.error("next", path, "--model", "far")
    cli("next", path, "--model", "far", "--allow-path", work)
    assert "is external" in cli.error("check", path)
    work.rename(path.with_name("moved"))
    assert "move its folder back" in cli.error("next", path, "--model", "far")
    path.with_name("moved").rename(work)
    next(work.glob("*/stored_2/part-*")).unlink()
    assert "missing" in cli.error("next", path, "w0", "--model", "far", "--allow-path", work)
    # Neither an upgrade nor the other commands that write need the files.
    with lmdb_sql.connect(path) as store:
        with store.database.writing() as session, session.transaction():
            install_all(session)
        store.compact()
        store.remove(model="far")


@pytest.mark.parametrize("settings", KINDS if os.environ.get("LMDB_SQL_SPARK") else FEW, ids=str)
def test_a_copied_model(spark, differences, store, write, tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    file = write("text.txt", "\n".join([*LINES, "<s> w1 <unk> </s> w2 </s>"]))
    write("words.txt", "w0\nw1\nunseen")
    settings = {"order": 2} | settings
    far = on_spark.train(store, spark, file, work_dir="work", tokenizer="whitespace", **settings)
    assert list((tmp_path / "work").iterdir()) == []
    store.import_files(file, tokenizer="whitespace")
    near = store.train(model="near", **settings)
    assert differences(store, "main", "near") == SAME
    assert far.next_words("w1", 99) == near.next_words("w1", 99)
    assert rows(store, "select count(distinct (ngrams, fallback_orders)) from models") == [(1,)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("latin.txt", b"caf\xe9", "latin.txt is not UTF-8"),
        ("blank.txt", "\n \n", "no text"),
        ("rows.jsonl", '{"a": "x", "b": "y"}', "`text_column=`"),
        ("rows.jsonl", '"a"\n{"text": {"x": 1}}', "row 2 of .*rows.jsonl is of type dict"),
        ("rows.json", '[\n"a"\n]', "rows.json is not valid JSON at line 1"),
        ("rows.csv", "text\na", "Spark cannot read"),
    ],
)
def test_bad_input(spark, store, write, tmp_path, name, content, message):
    with pytest.raises(lmdb_sql.Error, match=message):
        on_spark.train(store, spark, write(name, content), work_dir=tmp_path / "work")


def test_any_dataframe_is_scored(spark, store):
    store.import_texts(LINES)
    model = store.train()
    frame = spark.sql("select 1 id, 2 id, 3 `a.b`, cast(x'ff20' || x'7730' as string) `the text`")
    scored = on_spark.score(frame, model, "The Text", column_prefix="lm_").drop("the text")
    assert scored.columns[:4] == ["id", "id", "a.b", "lm_log10_prob"]
    assert list(scored.first())[:4] == [1, 2, 3, model.score("\ufffd w0")]


def test_the_documented_filter(spark, store):
    store.import_texts(["We sat on the bank."])
    rows = [(1, "We sat."), (2, "xq zv"), (3, None)]
    names = {
        "spark": spark,
        "rules": lmdb_sql.jobs.Filter(store.train(), max_oov=0.5),
        "__name__": "__main__",
    }
    names["pages"] = spark.createDataFrame(rows, "id int, text string")
    docs = (Path(__file__).parents[2] / "docs/filtering.md").read_text("utf-8")
    exec(re.search(r"```py\n(.*?)```", docs, re.DOTALL)[1], names)
    assert list(map(tuple, names["clean"].collect())) == rows[:1]


@pytest.mark.parametrize("smoothing", SMOOTHERS if os.environ.get("LMDB_SQL_SPARK") else ["katz"])
def test_weights_equal_repetition(spark, differences, store, write, tmp_path, smoothing):
    table = [{"text": line, "n": number % 4} for number, line in enumerate(LINES)]
    write("input/a.jsonl", "\n".join(map(json.dumps, table[:150])))
    parquet.write_table(pa.Table.from_pylist(table[150:]), tmp_path / "input/b.parquet")
    options = {"order": 2, "smoothing": smoothing}
    store.import_texts([row["text"] for row in table for _ in range(row["n"])])
    store.train(**options)
    options |= {"work_dir": tmp_path / "work", "model": "weighted", "weight_column": "n"}
    on_spark.train(store, spark, tmp_path / "input", **options)
    assert differences(store, "main", "weighted") == SAME
    bad = write("bad.jsonl", '{"text": "a", "n": -1}')
    with pytest.raises(lmdb_sql.InputError, match=r"Row 1 of .* has '-1' in 'n'"):
        on_spark.train(store, spark, bad, replace=True, **options)
