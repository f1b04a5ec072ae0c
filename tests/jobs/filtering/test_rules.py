"""Which rows pass, and why the others do not."""

import json
import math
import pickle
import shlex
import textwrap

import pytest
from pytest import approx
from sharding import GOOD, JUNK, LEAK, LOOP, records, shards

import lmdb_sql
from lmdb_sql import jobs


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
    verdicts = rules.judge(texts).to_pylist()
    assert [{"reason": None} | row for row in rows] == [
        {"text": text} | row for text, row in zip(texts, verdicts, strict=True)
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


def test_a_row_is_scored_by_the_member_of_its_own_label(file):
    group = lmdb_sql.load(file, "kinds")
    scored = jobs.Filter(group, max_perplexity={"a": 99}).judge(
        [GOOD] * 4, ["a", "b=c", "new", None]
    )
    assert scored["log10_prob"].to_pylist() == [
        *(group.member(one).score(GOOD) for one in group.labels),
        None,
        None,
    ]
    assert scored["reason"].to_pylist() == [None, "max_perplexity", "label", "label"]


@pytest.mark.slow
def test_what_would_silently_pass_or_fail_is_pointed_out(run, write):
    rows = write("a.jsonl", '{"text": "w0", "lang": "a"}')
    assert "has no 'kind'" in run(rows, "--keep", 50, model="kinds", status=1).stderr
    test = write("test.csv", "question,answer\na,b\n")
    assert "with --exclude-column" in run(rows, "--exclude", test, status=1).stderr
    prose = textwrap.fill("The ship sailed far out to sea, and then it came home to port. " * 9, 70)
    assert "each line is scored alone" in run(write("a.txt", prose), "--max-oov", 1).stderr
