"""A shard is written again as it was, less some rows."""

import bz2
import gzip
import json
import lzma
from datetime import datetime

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet
from sharding import GOOD, JUNK


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def unzstd(data):
    return pa.CompressedInputStream(pa.BufferReader(data), "zstd").read()


@pytest.mark.parametrize(
    ("name", "pack", "unpack"),
    [
        ("a.jsonl", bytes, bytes),
        ("c4.json.gz", gzip.compress, gzip.decompress),
        ("a.jsonl.bz2", bz2.compress, bz2.decompress),
        ("a.ndjson.xz", lzma.compress, lzma.decompress),
        ("a.jsonl.zstd", zstd, unzstd),
    ],
)
def test_json_lines_stay_byte_for_byte(run, write, tmp_path, name, pack, unpack):
    kept = (
        f'{{ "n":1.10,"text" : "{GOOD}","x":"\\u00e9é\u2028"}} \r\n',
        f'"{GOOD}"\n',
        f'{{"text":"{GOOD}"}}',
    )
    content = f'{kept[0]}{{"text": "{JUNK}"}}\n\n{kept[1]}{{}}\n{kept[2]}'
    run(write(name, pack(content.encode())), "--max-oov", 0.5, "--rejected", tmp_path / "no")
    assert unpack((tmp_path / "out" / name).read_bytes()) == "".join(kept).encode()
    assert list(map(json.loads, unpack((tmp_path / "no" / name).read_bytes()).splitlines())) == [
        {"text": JUNK, "reason": "max_oov"},
        {"reason": "blank"},
    ]


def test_parquet_keeps_its_schema_and_its_compression(run, tmp_path):
    columns = {"text": [GOOD, JUNK, None], "at": pa.array([1, 2, 3], pa.timestamp("ns", "UTC"))}
    table = pa.table(columns | {"tags": [[1], [], None]}, metadata={"from": "crawl"})
    (tmp_path / "in").mkdir()
    for name, rows in [("rows", table), ("none", table[:0])]:
        parquet.write_table(rows, tmp_path / "in" / f"{name}.parquet", compression="gzip")
    run(tmp_path / "in", "--max-oov", 0.5, "--rejected", tmp_path / "no")
    original, written = (
        parquet.ParquetFile(tmp_path / at / "rows.parquet") for at in ("in", "out")
    )
    assert written.read().equals(original.read()[:1], check_metadata=True)
    assert written.metadata.row_group(0).column(0).compression == "GZIP"
    assert parquet.read_table(tmp_path / "out/none.parquet") == table[:0]
    assert parquet.read_table(tmp_path / "no/rows.parquet")[-1].to_pylist() == ["max_oov", "blank"]


@pytest.mark.parametrize(
    ("name", "kept", "bad", "rejected"),
    [
        (
            "a.csv",
            '\ufeffid;text\r\n1;"w0\nw1"\r\n',
            f"=2;{JUNK}\r\n",
            f"\ufeffid;text;reason\r\n=2;{JUNK};max_oov\r\n",
        ),
        ("a.tsv", f'text\n{GOOD} "w0\n', f"{JUNK}\n", f"text\treason\n{JUNK}\tmax_oov\n"),
        ("head.csv", "id,text\n", "", "id,text,reason\n"),
        ("a.txt", f"{GOOD}\r\n", f"{JUNK}\r\n", f"{JUNK}\tmax_oov\r\n"),
    ],
)
def test_other_rows_stay_as_they_were_written(run, write, tmp_path, name, kept, bad, rejected):
    run(write(name, kept + bad), "--max-oov", 0.5, "--rejected", tmp_path / "no")
    assert [(tmp_path / at / name).read_bytes().decode() for at in ("out", "no")] == [
        kept,
        rejected,
    ]


def test_parquet_keeps_sparks_times(run, tmp_path):
    times = [datetime(9999, 12, 31), datetime(2000, 1, 1), datetime(1500, 2, 3, 4, 5, 6, 7)]
    table, file = pa.table({"text": [GOOD, JUNK, GOOD], "at": times}), tmp_path / "a.parquet"
    parquet.write_table(table, file, use_deprecated_int96_timestamps=True, store_schema=False)
    run(file, "--max-oov", 0.5)
    written = tmp_path / "out/a.parquet"
    assert duckdb.read_parquet(str(written)).fetchall() == [(GOOD, time) for time in times[::2]]
    assert parquet.read_metadata(written).schema[1].physical_type == "INT96"


def test_parquet_keeps_its_views(run, tmp_path):
    view = pa.string_view()
    kinds = {
        "text": ([GOOD, JUNK, GOOD], view),
        "raw": ([b"a", b"b", None], pa.binary_view()),
        "tags": ([["a"], [], ["b", None]], pa.list_(view)),
        "post": ([{"by": ["a"]}, None, {"by": None}], pa.struct({"by": pa.large_list(view)})),
        "json": (["1", "[]", None], pa.json_(view)),
        "pairs": ([[("a", "b")], [], None], pa.map_(view, view)),
    }
    file = tmp_path / "a.parquet"
    parquet.write_table(pa.table({name: pa.array(*kind) for name, kind in kinds.items()}), file)
    run(file, "--max-oov", 0.5)
    original, written = parquet.read_table(file), parquet.read_table(tmp_path / "out/a.parquet")
    assert (written.schema, written.to_pylist()) == (original.schema, original.to_pylist()[::2])


def test_each_column_of_parquet_keeps_its_codec(run, tmp_path):
    table = pa.table({"id": [1], "tags": [["a"]], "text": [GOOD], "n": [2]})
    codecs = {"id": "none", "tags.list.item": "gzip", "text": "zstd", "n": "lz4"}
    file = tmp_path / "a.parquet"
    parquet.write_table(table, file, compression=codecs, use_compliant_nested_type=False)
    run(file, "--max-oov", 0.5, "--scores")
    group = parquet.read_metadata(tmp_path / "out/a.parquet").row_group(0)
    found = [group.column(place).compression for place in range(4)]
    assert found == ["UNCOMPRESSED", "GZIP", "ZSTD", "LZ4"]


@pytest.mark.parametrize("size", [0, 2500])
@pytest.mark.parametrize("codec", ["uncompressed", "lz4"])
def test_parquet_keeps_its_intervals(run, tmp_path, size, codec):
    select = (
        "select if(n % 3 = 1, $junk, $good) as text, to_months(n::int) + to_seconds(n) as span, "
        "[span] as spans from range($size) as numbers(n)"
    )
    table = duckdb.sql(select, params={"junk": JUNK, "good": GOOD, "size": size})
    table.write_parquet(str(tmp_path / "a.parquet"), compression=codec)
    run(tmp_path / "a.parquet", "--max-oov", 0.5, "--rejected", tmp_path / "no")
    kept, rejected = (duckdb.read_parquet(str(tmp_path / at / "a.parquet")) for at in ("out", "no"))
    assert kept.types == table.types
    assert kept.fetchall() == [row for row in table.fetchall() if row[0] == GOOD]
    assert rejected.fetchall() == [(*row, "max_oov") for row in table.fetchall() if row[0] == JUNK]


def test_unquoted_tsv_gets_no_quotes(run, write, tmp_path):
    file = write("a.tsv", f'id\ttext\n"1\t"{JUNK}" he said\n')
    run(file, "--input-format", "unquoted-tsv", "--max-oov", 0.1, "--rejected", tmp_path / "no")
    expected = f'id\ttext\treason\n"1\t"{JUNK}" he said\tmax_oov\n'
    assert (tmp_path / "no/a.tsv").read_text() == expected


@pytest.mark.parametrize(
    ("start", "options"), [("__label__x", []), ("utt0", ["--input-format", "kaldi"])]
)
def test_labels_and_ids_are_kept_but_not_scored(run, write, tmp_path, start, options):
    good, junk = f"{start}1 {GOOD}\r\n", f"{start}2 {JUNK}"
    run(write("a.txt", f"{good}{junk}\n"), *options, "--max-oov", 0, "--rejected", tmp_path / "no")
    assert (tmp_path / "out/a.txt").read_bytes() == good.encode()
    assert (tmp_path / "no/a.txt").read_text() == f"{junk}\tmax_oov\n"


def test_ids_are_not_scored_as_words(run, write):
    file = write("a.txt", f"utt01 {GOOD}\nutt02 {GOOD}\n")
    assert "--input-format kaldi" in run(file, "--max-oov", 0, status=1).stderr
