"""A shard is written again as it was, less some rows."""

import bz2
import gzip
import json
import lzma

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
