import json
import textwrap

import pyarrow as pa
import pytest
from helpers import sentences
from pyarrow import parquet

import lmdb_sql
from lmdb_sql import spark as on_spark
from lmdb_sql.core.tokenizers import tokenizer_named
from lmdb_sql.spark import reading
from lmdb_sql.spark.cluster import started
from lmdb_sql.spark.files import Files

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
PROSE = textwrap.fill("We sow the beans in the long bed once the last frost is over. " * 4, 66)
CHAT = {"messages": [{"role": "user", "content": PROSE}, {"role": "assistant", "content": "good"}]}


@pytest.fixture(scope="module")
def spark(quick):
    with started("local[2]", quick) as session:
        yield session


def read_on_spark(spark, path):
    splitter = reading.Splitter.of(tokenizer_named("words", False), None)
    found = reading.sentences(
        spark, list(Files(spark).named(path.as_uri())), reading.TableOptions(), splitter
    )
    return sorted(" ".join(row.words[1:-1]) for row in found.collect())


@pytest.mark.parametrize("row", [CHAT, {"id": 1, "text": PROSE}], ids=["chat", "cell"])
def test_spark_reads_what_import_reads(spark, store, write, tmp_path, row):
    if row is CHAT:
        write("in/late.txt", "A short line\n" * 4000 + f"\nHello,\n\n{PROSE}\n")
        write("in/book.txt", "Terms\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\nSow now.\n")
    write("in/rows.jsonl", json.dumps(row | {"more": 1}))
    parquet.write_table(pa.Table.from_pylist([row]), tmp_path / "in/rows.parquet")
    store.import_files(tmp_path / "in")
    assert read_on_spark(spark, tmp_path / "in") == sorted(sentences(store))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", "<p>sow", "`input_format='text'`"),
        ("a.jsonl.zstd", "x", "Spark cannot read"),
        ("text", "a-1 SOW\na-2 REAP\n", "Kaldi"),
    ],
)
def test_spark_refuses_the_rest(spark, store, write, tmp_path, name, content, message):
    with pytest.raises(lmdb_sql.Error, match=message):
        on_spark.train(store, spark, write(name, content), work_dir=tmp_path / "work")


def test_spark_leaves_out_fasttexts_labels(spark, write):
    file = write("a.txt", "__label__a sow\n__label__b reap\n")
    assert read_on_spark(spark, file) == ["reap", "sow"]
