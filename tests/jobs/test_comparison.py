import json
import math

import pytest
from pytest import approx

import lmdb_sql

TEST = ["a b c", "d a zebra b"]


def fill(store):
    store.import_texts(["a b c", "a b", "c a"], corpus="one", tokenizer="whitespace")
    store.import_texts(["a d b", "d d b a"], corpus="two", tokenizer="whitespace")
    store.import_texts(["a b"], corpus="letters", tokenizer="chars")
    for corpus in ("one", "two", "letters"):
        store.train(corpus)


@pytest.fixture
def file(made_once, path):
    return made_once(path, fill)


@pytest.mark.parametrize("cache", [[], ["--cache"]])
def test_each_model_has_its_own_row_and_one_over_the_common_tokens(cli, file, write, cache):
    test = write("test.txt", "\n\n".join(TEST))
    rows = cli.rows("perplexity", file, test, "--model", "one", "--model", "two", *cache)
    for name, row in zip(["one", "two"], rows, strict=True):
        [alone] = cli.rows("perplexity", file, test, "--model", name, *cache)
        factors = cli.rows("explain", file, "\n".join(TEST), "--model", name, *cache)
        common = [one["log10_prob"] for one in factors if one["word"] in ("a", "b", "</s>")]
        expected = 10 ** (-math.fsum(common) / 6)
        assert row == approx({"model": name, **alone, "perplexity_common": expected})


def test_the_ratio_is_per_token(cli, file, write, tmp_path):
    known = ["a b", "b a a"]
    ours, theirs = (cli.rows("score", file, *known, "--model", name) for name in ("one", "two"))
    expected = [
        approx(a | {"log10_ratio": (a["log10_prob"] - b["log10_prob"]) / a["tokens"]})
        for a, b in zip(ours, theirs, strict=True)
    ]
    both = "--model", "one", "--against", "two"
    assert cli.rows("score", file, *known, *both) == expected
    output = tmp_path / "out.csv"
    cli("score", file, "--file", write("test.txt", "a b"), "--output", output, *both)
    assert output.read_text().startswith("text,log10_prob,tokens,oov,perplexity,log10_ratio")


def test_the_ratio_is_that_of_filter_and_gibberish_has_none(cli, file, write, tmp_path):
    texts, both = [*TEST, "qq zz a", "--"], ("--model", "one", "--against", "two")
    given = write("texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    ratios = [row["log10_ratio"] for row in cli.rows("score", file, "--file", given, *both)]
    assert [ratio is None for ratio in ratios] == [False, False, True, True]
    output = tmp_path / "kept"
    cli("filter", file, given, "--output", output, "--scores", *both)
    lines = (output / "texts.jsonl").read_text().splitlines()
    kept = {row["text"]: row for row in map(json.loads, lines)}
    assert ratios[:3] == approx([kept[text]["log10_ratio"] for text in texts[:3]])


def test_different_tokenizers_are_refused(cli, file, write):
    test = write("test.txt", "a b")
    for command, rival in [(["perplexity", test], "--model"), (["score", "a"], "--against")]:
        error = cli.error(command[0], file, command[1], "--model", "one", rival, "letters")
        assert "one (whitespace) and letters (chars) have different tokenizers" in error


@pytest.mark.slow
def test_members_are_compared_by_their_labels(cli, path, write):
    cli("import", path, write("rows.csv", "kind,text\nx,a b c\ny,d b a\n"))
    cli("train", path, "--by", "kind")
    rows = cli.rows("perplexity", path, write("test.txt", "c c"), "--label", "x", "--label", "y")
    assert [row["label"] for row in rows] == ["x", "y"]
    [row] = cli.rows("score", path, "c c", "--label", "x", "--against-label", "y")
    assert row["log10_ratio"] == approx(math.log10(rows[1]["perplexity"] / rows[0]["perplexity"]))
    with lmdb_sql.connect(path) as store, pytest.raises(lmdb_sql.UsageError, match="a model"):
        store.model(label="x").score_many(["a"], against="y")
