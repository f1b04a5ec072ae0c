"""`filter` and `import` find the same files in a folder."""

import os

import pyarrow as pa
import pytest
from helpers import sentences
from pyarrow import parquet
from sharding import GOOD, shards


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda odd: odd.symlink_to("gone"), "is a broken link"),
        (lambda odd: odd.symlink_to(odd), "is a broken link"),
        (lambda odd: odd.symlink_to(os.devnull), "is a pipe, a socket or a device"),
        (os.mkfifo, "is a pipe, a socket or a device"),
    ],
)
@pytest.mark.slow
def test_what_is_no_regular_file_is_named(cli, run, write, tmp_path, make, fault):
    folder, new = shards(write, 1), tmp_path / "new.duckdb"
    make(odd := folder / "1.jsonl")
    assert f"{odd} {fault}" in run(folder, "--max-oov", 1, status=1).stderr
    assert f"{odd} {fault}" in cli.error("import", new, folder)
    assert not (tmp_path / "out").exists()


def test_a_sound_link_is_read_and_a_hidden_one_is_left_out(run, write, tmp_path):
    folder = shards(write, 1)
    (folder / "1.jsonl").symlink_to(write("elsewhere.jsonl", '"w0"'))
    (folder / ".#0.jsonl").symlink_to("the lock of an editor")
    run(folder, "--max-oov", 1)
    assert sorted(os.listdir(tmp_path / "out")) == [".lmdb-sql", "0.jsonl", "1.jsonl"]


@pytest.fixture
def from_spark(write):
    folder, table = write("in/_SUCCESS", "").parent, pa.table({"text": [GOOD]})
    parquet.write_table(table, folder / "part-0.parquet")
    return folder


def test_a_failed_run_does_not_look_finished(run, write, tmp_path, from_spark):
    write("in/part-1.parquet", "cut")
    assert "1 shard; 1 finished" in run(from_spark, "--max-oov", 1, status=1).stderr
    assert sorted(os.listdir(tmp_path / "out")) == [".lmdb-sql", "part-0.parquet"]


@pytest.mark.slow
def test_the_bookkeeping_of_spark_is_no_text(run, store, write, tmp_path, from_spark):
    for name in ("_metadata", "_common_metadata"):
        parquet.write_metadata(pa.schema({"text": pa.string()}), from_spark / name)
    for name in ("_started_12", "_committed_12", "_spark_metadata/0", "_temporary/0/part-1.txt"):
        write(f"in/{name}", name)
    write("in/_posts/_index.txt", "w1")
    assert f"Skipped {from_spark / '_temporary'}" in run(from_spark, "--max-oov", 1).stderr
    assert sorted(os.listdir(tmp_path / "out")) == [".lmdb-sql", "_posts", "part-0.parquet"]
    store.import_files(from_spark)
    assert sentences(store) == [GOOD, "w1"]
