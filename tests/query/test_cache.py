"""A model mixed with the document so far."""

import json
import math
import re

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from helpers import random_corpus
from oracle import KneserNey, with_cache
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.core.templates import render
from lmdb_sql.query import cache

TRAINING = random_corpus(1, vocabulary=20)
ORACLE = KneserNey(TRAINING, 3)
# Longer than the widest window, and with words that the model lacks.
DOCUMENT = [["once", "<unk>"], *random_corpus(2, size=800, vocabulary=30), ["once", "<unk>", "w1"]]
WEIGHTS = [weight / 91 for weight in range(13, 0, -1)]


@pytest.fixture(scope="module")
def stored():
    with lmdb_sql.connect() as store:
        store.import_texts(map(" ".join, TRAINING), tokenizer="whitespace")
        yield store.train()


@pytest.fixture(params=["stored", "loaded"])
def model(request, stored, monkeypatch):
    monkeypatch.setattr("lmdb_sql.store.stored.LOADING", float("inf"))
    return stored.load() if request.param == "loaded" else stored


def text_of(sentences):
    return "\n".join(map(" ".join, sentences))


def expected_score(sentences, number):
    words = sentences[number]
    return sum(
        math.log10(with_cache(ORACLE, WEIGHTS, [*sentences[:number], words[:at]], word))
        for at, word in enumerate([*words, "</s>"])
    )


@pytest.mark.slow
def test_each_line_of_a_file_remembers_those_before_it(model, write, monkeypatch):
    monkeypatch.setattr("lmdb_sql.text.batches.BATCH_TOKENS", 2000)
    monkeypatch.setattr("lmdb_sql.store.document_cache._TOKENS_AT_ONCE", 1500)
    file = write("document.txt", text_of(DOCUMENT))
    tables = model.score_files(file, cache_weights=WEIGHTS)
    scores = [score for table in tables for score in table["log10_prob"].to_pylist()]
    for number in [0, 1, 2, *range(3, len(DOCUMENT), 57), len(DOCUMENT) - 1]:
        assert scores[number] == approx(expected_score(DOCUMENT, number), rel=1e-6), number


def test_every_kind_of_query_agrees(stored, write, tmp_path):
    sentences, how = DOCUMENT[:30], {"cache_weights": WEIGHTS}
    text, total = text_of(sentences), sum(expected_score(sentences, at) for at in range(30))
    file = write("document.txt", text.replace("\n", "\n\n"))
    assert stored.score(text, **how) == approx(total)
    assert sum(factor.log10_prob for factor in stored.explain(text, **how)) == approx(total)
    assert stored.perplexity([text], **how) == approx(stored.perplexity_of_files(file, **how))
    assert stored.perplexity([text], **how)[:3] == stored.perplexity([text])[:3]
    [rows] = jobs.explain_files(stored, write("plain.txt", text), **how)
    assert sum(rows["surprisal_bits"].to_pylist()) == approx(-total / math.log10(2))
    jobs.score_file(stored, write("rows.json", json.dumps([text])), tmp_path / "o.json", **how)
    assert json.loads((tmp_path / "o.json").read_text())[0]["log10_prob"] == approx(total)


@pytest.mark.parametrize("sizes", [[1], [2, 1, 3], [5300, 1, 2, 400]])
def test_python_gives_the_parts_that_sql_defines(sizes):
    rng, size = np.random.default_rng(0), sum(sizes)
    words = rng.zipf(1.5, size) % min(size, 300)
    columns = {
        "document": np.repeat(np.arange(len(sizes)), sizes),
        "word": words,
        "prob": rng.random(size),
        "is_new": words % 3 == 0,
    }
    select = render("query/cache/parts.sql", windows=cache.WINDOWS, widest=cache.SIZES[-1])
    with duckdb.connect() as connection:
        connection.register("_lm_stream", pa.table(columns | {"place": np.arange(size)}))
        expected = connection.sql(f"select probs from ({select}) order by place").fetchall()
    assert cache.parts(*columns.values()).T.tolist() == [probs for (probs,) in expected]


@pytest.mark.slow
def test_the_cache_starts_empty_at_each_document(model, write):
    text = text_of(DOCUMENT[:9])
    alone = model.score(text, cache=True)
    assert alone != approx(model.score(text))
    scores = model.score_many([text, None, "", text], cache=True)["log10_prob"].to_pylist()
    assert scores == [approx(alone), None, approx(model.score("")), approx(alone)]
    files = [write(name, text) for name in ("a.txt", "b.txt")]
    assert model.perplexity_of_files(files, cache=True).log10_prob == approx(2 * alone)
    assert model.score("", bos=False, eos=False, cache=True) == 0
    assert len(model.score_many([], cache=True)) == 0


def test_the_next_token_has_a_distribution(stored):
    text = text_of(DOCUMENT[:12])
    words = {*ORACLE.vocabulary, *text.split()} - {"</s>"}
    scores = stored.score_many([text, *(f"{text} {word}" for word in words)], eos=False, cache=True)
    before, *after = scores["log10_prob"].to_pylist()
    after.append(stored.score(text, cache=True))
    assert sum(10 ** (score - before) for score in after) == approx(1, rel=1e-5)


@pytest.mark.parametrize("size", [0, 1, 3, 40, len(DOCUMENT)])
@pytest.mark.parametrize("prefix", ["", "w2", "o"])
def test_completions_equal_brute_force(model, size, prefix):
    sentences = DOCUMENT[:size] or [[]]
    words = {*ORACLE.vocabulary, *(word for words in sentences for word in words)}
    fits = [word for word in words if word.startswith(prefix) and word[0] != "<"]
    probs = {word: with_cache(ORACLE, WEIGHTS, sentences, word) for word in fits}
    best = sorted(filter(probs.get, probs), key=lambda word: (-round(probs[word], 12), word))[:4]
    expected = [(word, approx(probs[word] / sum(probs.values()), rel=1e-5)) for word in best]
    assert model.complete(f"{text_of(sentences)} {prefix}", 4, cache_weights=WEIGHTS) == expected


@pytest.mark.slow
def test_a_word_that_only_the_text_has_is_offered_as_it_was_typed(store):
    store.import_texts(["We saw the whale."])
    model = store.train()
    assert model.complete("We saw McQueen. Then mc") == []
    assert model.complete("We saw McQueen. Then mc", cache=True) == [("McQueen", 1)]
    assert model.complete("Quince is a quince. We saw qu", cache=True) == [("quince", 1)]


@pytest.mark.slow
def test_tuning_prints_weights_that_no_others_beat(cli, path, write):
    cli("import", path, "-", "--tokenizer", "whitespace", stdin=text_of(TRAINING))
    cli("train", path)
    file = write("document.txt", text_of(DOCUMENT[:200]))
    said = cli("perplexity", path, file, "--cache", "--tune", file, "--format", "json")
    [weights] = re.findall(r"--cache-weights (\S+)", said.stderr)
    [tuned] = json.loads(said.stdout)
    assert cli.rows("perplexity", path, file, "--cache", "--cache-weights", weights) == [tuned]
    for others in (["--cache"], ["--cache-weights", ",".join(map(str, WEIGHTS))], []):
        assert cli.rows("perplexity", path, file, *others)[0]["perplexity"] > tuned["perplexity"]
    assert "goes with --cache" in cli.error("perplexity", path, file, "--tune", file)
    assert "13 numbers" in cli.error("score", path, "w1", "--cache-weights", "0.5,0.5")
    assert "every line is blank" in cli.error(
        "perplexity", path, file, "--cache", "--tune", write("e", " ")
    )
    cli("train", path, "--smoothing", "mle", "--replace")
    assert "whole distribution" in cli.error("explain", path, "w1", "--cache")


def test_moby_dick_learns_persuasion(shared, store, write):
    prose = shared / "data/prose"
    store.import_files(prose / "melville-moby_dick.txt")
    model = store.train(order=5)
    paragraphs = re.split(r"\n\s*\n", (prose / "austen-persuasion.txt").read_text())
    half = len(paragraphs) // 2
    first, second = (
        write("1.txt", "\n\n".join(paragraphs[:half])),
        write("2.txt", "\n\n".join(paragraphs[half:])),
    )
    plain, default, tuned = (
        model.perplexity_of_files(second, **how).perplexity_without_oov
        for how in ({}, {"cache": True}, {"cache_weights": model.tune_cache(first)})
    )
    assert (plain == approx(216, abs=3), default <= 180, tuned <= 160) == (True, True, True)
