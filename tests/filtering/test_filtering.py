import bz2
import gzip
import json
import lzma
import math
import os
import pickle
import shlex
import textwrap
import time
from contextlib import suppress
from random import Random

import psutil
import pyarrow as pa
import pytest
from helpers import random_corpus
from pyarrow import parquet
from pytest import approx
from serving import eventually
from victim import Victim

import lmdb_sql
from lmdb_sql import jobs

GOOD, JUNK, LOOP = "w0 w1 w0", "xq zv kk", "w0 w0 " * 20
LEAK = "one two three four five six seven eight nine"


def fill(store):
    for name, seed in [("main", 1), ("other", 2)]:
        texts = [" ".join(words) for words in random_corpus(seed)]
        kinds = ["a" if len(text) > 15 else "b=c" for text in texts]
        store.import_table(pa.table({"text": texts, "kind": kinds}), corpus=name)
        store.train(name, order=2, max_vocab=20)
    store.train("main", model="kinds", by="kind", order=2)


@pytest.fixture
def file(made_once, path):
    return made_once(path, fill)


@pytest.fixture
def run(cli, file, tmp_path):
    def filtered(*arguments, status=0, output="out", model="main", threads=1):
        given = "--output", tmp_path / output, "--threads", threads, "--format", "json"
        return cli(
            "filter", file, *arguments, *given, *["--model", model] * bool(model), status=status
        )

    return filtered


def records(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def contents(folder):
    return {
        file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def shards(write, count, rows=40):
    for shard in range(count):
        texts = [" ".join(words) for words in random_corpus(10 + shard, size=rows)]
        lines = (json.dumps({"text": text, "kind": ["a", "b=c"][len(text) % 2]}) for text in texts)
        file = write(f"in/{shard}.jsonl", "\n".join([*lines, '{"text": " - "}\n']))
    return file.parent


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


def test_each_rule_has_its_reason_and_its_row_in_the_summary(run, file, write, tmp_path):
    texts = [GOOD, "", f"**{LEAK.upper()}!**", LOOP, JUNK, "w0", "w19 w18 w17 w16"]
    shard = write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    test = write("test.csv", f"question\n{LEAK}\nw0 w1 w0\n")
    with lmdb_sql.connect(file, read_only=True) as store:
        scored = store.model("main").score_many(texts)
        low = scored["perplexity"][5].as_py() + 1e-6
        limits = {"max_repeated": 0.5, "max_oov": 0.5, "min_perplexity": low, "max_perplexity": 20}
        rules = pickle.loads(pickle.dumps(jobs.Filter(store.model("main"), exclude=test, **limits)))
    flags = [
        part for name, limit in limits.items() for part in (f"--{name.replace('_', '-')}", limit)
    ]
    result = run(shard, *flags, "--exclude", test, "--scores", "--rejected", tmp_path / "no")
    assert "Skipped 1 test item of under 8 words" in result.stderr
    reasons = ["blank", "exclude", *limits]
    rows = records(tmp_path / "out/a.jsonl") + records(tmp_path / "no/a.jsonl")
    assert [row.get("reason") for row in rows] == [None, *reasons]
    judged = rules.judge(texts).to_pylist()
    assert [{"reason": None} | row for row in rows] == [
        {"text": text} | row for text, row in zip(texts, judged, strict=True)
    ]
    assert [row["perplexity"] for row in rows] == approx(scored["perplexity"].to_pylist())
    assert rows[3]["repeated"] == approx(35 / 36)
    summary = json.loads(result.stdout)
    assert [(row["rule"], row["rows_in"], row["rows_out"]) for row in summary] == [
        (reason, 7 - place, 6 - place) for place, reason in enumerate(reasons)
    ]
    assert (summary[2]["words_in"], summary[2]["words_out"], summary[-1]["words_out"]) == (
        51,
        11,
        3,
    )


def test_excluding_needs_no_model(cli, path, write, tmp_path):
    lmdb_sql.connect(path).close()
    words = [f"n{at}" for at in range(20)]
    texts = ["", " ".join(words[2:14]), "x " + ", ".join(words[3:16]), LEAK[:-5], LEAK.title()]
    given = (
        write("a.txt", "\n".join(texts)),
        "--exclude",
        write("test.txt", f"{' '.join(words)}\n{LEAK}"),
    )
    for n, kept in [(13, [0, 1, 3]), (12, [0, 3])]:
        cli("filter", path, *given, "-n", n, "--output", tmp_path / "out")
        assert (tmp_path / "out/a.txt").read_text().splitlines() == [texts[at] for at in kept]


@pytest.mark.parametrize(
    ("model", "more", "threads"),
    [("main", [], 2), ("main", ["--against", "other"], 4), ("kinds", [], 1)],
)
def test_keep_finds_one_cut_off_that_can_be_given_again(run, write, tmp_path, model, more, threads):
    folder, how = shards(write, 3), {"model": model, "threads": threads}
    plot, rejected = tmp_path / "plot.svg", tmp_path / "no"
    said = run(
        folder, "--keep", 60, "--scores", "--rejected", rejected, "--plot", plot, *more, **how
    )
    kept, others = (
        [row for at in range(3) for row in records(tmp_path / name / f"{at}.jsonl")]
        for name in ("out", "no")
    )
    score, sign = ("log10_ratio", -1) if more else ("adjusted_perplexity", 1)
    for kinds in [["a"], ["b=c"]] if model == "kinds" else [["a", "b=c"]]:
        ours, all_ranked = (
            sorted(
                sign * row[score] for row in rows if row[score] is not None and row["kind"] in kinds
            )
            for rows in (kept, kept + others)
        )
        last = all_ranked[math.ceil(0.6 * len(all_ranked)) - 1]
        assert ours == [value for value in all_ranked if value <= last]
    assert "cut-off" in plot.read_text()
    again = shlex.split(said.stderr.partition("The cut-off: ")[2])
    run(folder, "--scores", *again, *more, output="again", **how)
    for at in range(3):
        assert records(tmp_path / f"again/{at}.jsonl") == records(tmp_path / f"out/{at}.jsonl")


def test_a_row_is_judged_by_the_member_of_its_own_label(file):
    group = lmdb_sql.load(file, "kinds")
    judged = jobs.Filter(group, max_perplexity={"a": 99}).judge(
        [GOOD] * 4, ["a", "b=c", "new", None]
    )
    assert judged["log10_prob"].to_pylist() == [
        *(group.member(one).score(GOOD) for one in group.labels),
        None,
        None,
    ]
    assert judged["reason"].to_pylist() == [None, "max_perplexity", "label", "label"]


def test_only_what_has_changed_is_done_again(cli, run, file, write, tmp_path):
    folder = shards(write, 3)

    def written(*rule):
        return int(run(folder, *rule).stderr.partition("Wrote ")[2][0])

    assert [written("--max-perplexity", 20), written("--max-perplexity", 20)] == [3, 0]
    write("in/1.jsonl", f'"{GOOD}"')
    (tmp_path / "out/2.jsonl").write_text("cut")
    assert [written("--max-perplexity", limit) for limit in (20, 21)] == [2, 3]
    assert [written("--keep", share) for share in (50, 50, 60)] == [3, 0, 3]
    cli("train", file, "--corpus", "main", "--order", 2, "--max-vocab", 20)
    assert written("--keep", 60) == 3


@pytest.mark.parametrize("rule", [["--keep", 50], ["--max-oov", 1]])
def test_a_bad_shard_is_named_after_the_others_are_done(run, write, tmp_path, rule):
    folder = shards(write, 3)
    run(folder, *rule)
    write("in/0.jsonl", f'"{GOOD}"\n' * 1500 + "{")
    write("in/3.jsonl.gz", gzip.compress(b'"a"\n' * 99)[:-9])
    write("in/4.jsonl", '"a" "b"')
    write("in/5.json", '["a"]')
    write("in/part-6", '{"text": "a"}')
    earlier = (tmp_path / "out/0.jsonl").read_bytes()
    error = run(folder, *rule, status=1, threads=2).stderr
    assert "Could not filter 5 shards; 2 finished" in error
    for cause in [
        "0.jsonl is not valid JSON at line 1,501",
        "3.jsonl.gz is truncated",
        "more than one record",
        "one JSON list",
        "part-6 looks like JSON Lines",
        "Its earlier output stays",
    ]:
        assert cause in error
    assert sorted(os.listdir(tmp_path / "out")) == [".lmdb-sql", "0.jsonl", "1.jsonl", "2.jsonl"]
    assert (tmp_path / "out/0.jsonl").read_bytes() == earlier


def test_nothing_of_the_users_is_overwritten(run, write, tmp_path):
    folder = shards(write, 1)
    write("mine/0.jsonl", "mine")
    (tmp_path / "link").symlink_to(folder)
    before = contents(tmp_path)
    for inputs, output, message in [
        ([folder], "in/clean", "overlap"),
        ([folder], "link", "overlap"),
        ([folder / "0.jsonl"], "link", "is an input"),
        ([folder], "mine", "is not from a filter"),
        ([folder, tmp_path / "mine"], "out", "would both be written as 0.jsonl"),
        ([folder, "--rejected", tmp_path / "out"], "out", "overlap"),
        ([folder, "--keep", 0.8], "out", "a percentage from 1 to 100"),
    ]:
        assert message in run(*inputs, "--max-oov", 1, output=output, status=1).stderr
    assert contents(tmp_path) == before
    clash = write("clash.jsonl", '{"text": "w0", "tokens": 1}')
    assert "--column-prefix" in run(clash, "--scores", status=1).stderr


def test_another_input_of_the_same_name_is_refused_unless_it_has_only_moved(run, write, tmp_path):
    run(may := write("may/part.jsonl", f'"{GOOD}"'), "--max-oov", 1)
    june = write("june/part.jsonl", f'"{JUNK}"')
    assert f"is from another input, {may}" in run(june, "--max-oov", 1, status=1).stderr
    assert "Wrote 0" in run(may.parent.rename(tmp_path / "moved"), "--max-oov", 1).stderr


def test_what_would_silently_pass_or_fail_is_pointed_out(run, write):
    rows = write("a.jsonl", '{"text": "w0", "lang": "a"}')
    assert "has no 'kind'" in run(rows, "--keep", 50, model="kinds", status=1).stderr
    test = write("test.csv", "question,answer\na,b\n")
    assert "with --exclude-column" in run(rows, "--exclude", test, status=1).stderr
    prose = textwrap.fill("The ship sailed far out to sea, and then it came home to port. " * 9, 70)
    assert "each line is judged alone" in run(write("a.txt", prose), "--max-oov", 1).stderr


def test_killed_at_random_and_run_again_it_gives_the_same_bytes(file, write, tmp_path):
    folder, dice = shards(write, 12, rows=600), Random(17)
    for shard in list(folder.iterdir())[::2]:
        write(f"{shard}.gz", gzip.compress(shard.read_bytes()))

    def start(name):
        places = "--output", tmp_path / name / "out", "--rejected", tmp_path / name / "no"
        victim = Victim(
            tmp_path,
            "filter",
            file,
            folder,
            *places,
            "--model",
            "main",
            "--keep",
            70,
            "--threads",
            2,
        )
        while victim.process.is_alive() and not (tmp_path / name / "no/.lmdb-sql/drafts").exists():
            time.sleep(0.002)
        return victim

    whole, begun = start("whole"), time.monotonic()
    whole.process.join()
    seconds, expected = time.monotonic() - begun, contents(tmp_path / "whole")
    for _ in range(int(os.environ.get("LMDB_SQL_KILLS", 5))):
        victim = start("broken")
        time.sleep(dice.uniform(0.1, 0.6) * seconds)
        with suppress(psutil.NoSuchProcess):
            workers = psutil.Process(victim.process.pid).children()
            victim.process.kill()
            eventually(lambda workers=workers: not any(map(is_working, workers)))
        victim.process.join()
        for name, content in contents(tmp_path / "broken").items():
            assert ".lmdb-sql" in name.parts or content == expected[name]
    last = start("broken")
    last.process.join()
    assert (whole.process.exitcode, last.process.exitcode) == (0, 0)
    assert contents(tmp_path / "broken") == expected


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
