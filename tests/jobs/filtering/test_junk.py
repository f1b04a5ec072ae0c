"""Junk never ranks as good, however much a model gives to <unk>."""

import json
import math
from random import Random

import pytest
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.files.reading import read_files
from lmdb_sql.text.passages import ReadOptions

SETTINGS = [{}, {"smoothing": "katz"}, {"max_vocab": 2000}]


def test_an_unknown_word_is_no_likelier_than_a_rare_one(cli, path):
    cli("import", path, "-", "--tokenizer", "whitespace", stdin="a a a a b b c d e f\n" * 2 + "a b")
    cli("train", path, "--order", 1, "--smoothing", "mle", "--max-vocab", 2)
    # Of 25 tokens, 9 are a, 5 are b, 8 are <unk>, and 3 are </s>.
    texts = "a b", "x y", "", "* * *"
    known, unknown, *blanks = cli.rows("score", path, "--buckets", "50,50", *texts)
    assert known["adjusted_perplexity"] == approx(known["perplexity"])
    assert unknown["perplexity"] == approx(25 / math.cbrt(8 * 8 * 3))
    assert unknown["adjusted_perplexity"] == approx(math.cbrt(1e5 * 1e5 * 25 / 3))
    assert [row["bucket"] for row in (known, unknown, *blanks)] == ["head", "tail", None, None]


@pytest.mark.parametrize(("unknown", "adjusted"), [(-1, -7), (-9, -9)])
@pytest.mark.slow
def test_nor_than_the_rarest_known_one(store, write, unknown, adjusted):
    words = f"-99 <s>\n-1 </s>\n{unknown} <unk>\n-7 rare\n"
    model = store.import_arpa(
        write("a.arpa", f"\\data\\\nngram 1=4\n\n\\1-grams:\n{words}\n\\end\\\n")
    )
    [row] = jobs.Filter(model).judge(["new"]).to_pylist()
    assert row["adjusted_perplexity"] == approx(10 ** ((1 - adjusted) / 2))


@pytest.mark.slow
def test_outliers_are_not_fooled_by_a_corpus_full_of_unk(store):
    rng = Random(1)
    words = ["<unk>"] * 30 + [f"w{rank}" for rank in range(60) for _ in range(30 // (rank + 1) + 1)]
    texts = [" ".join(rng.choices(words, k=30)) for _ in range(200)]
    store.import_texts([*texts, "p q r s t u v w x"], tokenizer="whitespace")
    worst = jobs.outliers(store, top=None).to_pylist()
    assert worst[0]["text"] == "p q r s t u v w x"
    assert worst[0]["perplexity"] == min(row["perplexity"] for row in worst)


def junk_like(paragraph, kind, rng, scripts):
    words = paragraph.split()
    return [
        " ".join("".join(rng.choices("bcdfghjklmnpqrstvwxz", k=len(word) + 1)) for word in words),
        rng.choice(scripts),
        " ".join(rng.sample(words, len(words))),
        " ".join(words[:5] * 200),
        rng.choice(["", " \n"]),
    ][kind]


def test_planted_junk_is_removed(store, shared, tmp_path):
    rng, data = Random(17), shared / "data"

    def paragraphs_of(*files):
        runs = read_files(files, ReadOptions(), None, True)
        return [text for run in runs for text in run.texts if len(text) > 80]

    prose = paragraphs_of(*(data / "prose").glob("[am]*.txt"))
    scripts = paragraphs_of(
        *(file for file in (data / "udhr").glob("*.txt") if "eng" not in file.name)
    )
    rng.shuffle(prose)
    held_out, file = prose[:900], tmp_path / "shard.jsonl"
    rows = [{"text": text} for text in held_out]
    rows += [
        {"text": junk_like(held_out[at], at % 5, rng, scripts), "junk": at % 5} for at in range(100)
    ]
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    store.import_texts(prose[900:])
    for settings in SETTINGS:
        model = store.train(replace=True, **settings)
        jobs.Filter(model, max_repeated=0.5).run(file, tmp_path / "out", keep=80, threads=1)
        kept = list(map(json.loads, (tmp_path / "out/shard.jsonl").read_text().splitlines()))
        junk = [row["junk"] for row in kept if "junk" in row]
        assert len(junk) <= 5
        assert len(kept) > 750


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@pytest.mark.slow
def test_punctuation_does_not_give_gibberish_a_ratio(cli, path, tokenizer):
    with lmdb_sql.connect(path) as store:
        for name, text in [("ours", "Well, “we sow” it, don't we!"), ("theirs", "No, reap it!")]:
            store.import_texts([text], corpus=name, tokenizer=tokenizer)
            store.train(name, order=2)
    texts = ["qz, vvk!", "Да, нет!", "“qz”, “vvk”, we!", "Well, qz don't we!", "Well, qz"]
    found = cli.rows("score", path, *texts, "--model", "ours", "--against", "theirs")
    assert [row["log10_ratio"] is None for row in found] == [True, True, True, False, False]
