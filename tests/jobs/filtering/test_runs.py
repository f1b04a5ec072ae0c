"""Reruns, failures and kills lose nothing."""

import gzip
import json
import os
import time
from contextlib import suppress
from random import Random

import psutil
import pytest
from serving import eventually
from sharding import GOOD, JUNK, contents, records, shards
from victim import Victim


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_kept_and_rejected_rows_never_share_a_folder(run, write, tmp_path):
    shard, other = (write(f"{name}.jsonl", f'"{GOOD}"\n"{JUNK}"\n') for name in "ab")
    x, y, rule = tmp_path / "x", tmp_path / "y", ("--max-oov", 0.5)
    run(shard, *rule, "--rejected", y, output="x")
    before = contents(x), contents(y)
    for arguments, output, message in [
        ([shard, "--rejected", x], "y", f"{y} holds the rows that an earlier run rejected"),
        ([other], "y", "give --output another folder"),
        ([shard, "--rejected", x], "z", "run kept. Empty it, or give --rejected another folder"),
    ]:
        assert message in run(*arguments, *rule, output=output, status=1).stderr
    assert (contents(x), contents(y)) == before
    for folder in (x, y):
        (folder / "a.jsonl").unlink()
    run(shard, *rule, "--rejected", x, output="y")
    assert records(y / "a.jsonl") == [GOOD]
    assert [row["text"] for row in records(x / "a.jsonl")] == [JUNK]


def test_a_shard_whose_record_has_no_role_is_written_again(run, write, tmp_path):
    shard = write("a.jsonl", f'"{GOOD}"\n"{JUNK}"\n')
    run(shard, "--max-oov", 0.5, "--rejected", tmp_path / "y", output="x")
    for record in tmp_path.glob("[xy]/.lmdb-sql/*.json"):
        record.with_name("role").unlink(missing_ok=True)
        note = json.loads(record.read_text())
        record.write_text(json.dumps({key: note[key] for key in note.keys() - {"role"}}))
    run(shard, "--max-oov", 0.5, "--rejected", tmp_path / "x", output="y")
    assert records(tmp_path / "y/a.jsonl") == [GOOD]


@pytest.mark.slow
def test_killed_at_random_and_run_again_it_gives_the_same_bytes(file, write, tmp_path):
    folder, rng = shards(write, 12, rows=600), Random(17)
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
    whole.finish()
    seconds, expected = time.monotonic() - begun, contents(tmp_path / "whole")
    for _ in range(int(os.environ.get("LMDB_SQL_KILLS", 5))):
        victim = start("broken")
        time.sleep(rng.uniform(0.1, 0.6) * seconds)
        with suppress(psutil.NoSuchProcess):
            workers = psutil.Process(victim.process.pid).children()
            victim.process.kill()
            eventually(lambda workers=workers: not any(map(is_working, workers)))
        victim.finish()
        for name, content in contents(tmp_path / "broken").items():
            assert ".lmdb-sql" in name.parts or content == expected[name]
    last = start("broken")
    last.finish()
    assert (whole.process.exitcode, last.process.exitcode) == (0, 0)
    assert contents(tmp_path / "broken") == expected


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
