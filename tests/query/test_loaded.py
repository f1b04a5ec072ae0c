"""A model in memory. That it gives the store's answers is among the properties."""

import multiprocessing
import os
import pickle
import random
from bisect import bisect_left
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pyarrow as pa
import pytest
from helpers import random_corpus, rows

import lmdb_sql
from lmdb_sql.query import row_cache
from lmdb_sql.store import loading

LINES = [" ".join(words) for words in random_corpus(2, size=400)]
GAPS = """\\data\\
ngram 1=5
ngram 2=1
ngram 3=1
ngram 4=1
\\1-grams:
-1 <s> -0.5
-1 </s>
-1 a -0.25
-1 b -inf
-1 c -0.125
\\2-grams:
-0.3 a c -0.0625
\\3-grams:
-0.2 c a b
\\4-grams:
-0.1 a b c a
\\end\\
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    file = tmp_path_factory.mktemp("loaded") / "store.duckdb"
    with lmdb_sql.connect(file) as store:
        store.import_texts(LINES)
        store.train(order=4)
    return file


def answers(model):
    scores = model.score_many(LINES[:40], bos=False).to_pylist()
    return model.prob("w1", "W0"), model.next_words("w0 w1"), model.generate(seed=1), scores


@pytest.mark.slow
def test_it_outlives_the_store_and_holds_no_lock(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b"])
        model = store.train(smoothing="mle")
        loaded = lmdb_sql.load(path)
        store.import_texts(["a c"])
        store.train(smoothing="mle")
        assert (model.prob("b", "a"), loaded.prob("b", "a")) == (0.5, 1)
    assert loaded.perplexity_of_files(__file__).tokens > 100
    with lmdb_sql.connect(path, wait=0) as store:
        store.remove(model="main")
    assert (loaded.name, loaded.order, loaded.ngram_counts) == ("main", 3, [4, 3, 2])


@pytest.mark.parametrize("method", ["fork", "spawn"] if os.name == "posix" else ["spawn"])
def test_workers_get_the_same_answers(trained, method):
    model = lmdb_sql.load(trained)
    expected = answers(model)
    assert answers(pickle.loads(pickle.dumps(model))) == expected
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(model.prob, ["w1", "W0"]).get(100) == expected[0]


def test_threads_share_it_while_its_cache_overflows(trained, monkeypatch):
    model = lmdb_sql.load(trained)
    expected = answers(model)
    monkeypatch.setattr(row_cache, "MOST_ROWS", 100)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, [model] * 12)) == [expected] * 12


def test_parts_of_any_size_give_the_same_arrays(trained, monkeypatch):
    expected = answers(lmdb_sql.load(trained))
    monkeypatch.setattr(loading, "_ROWS_AT_ONCE", 97)
    assert answers(lmdb_sql.load(trained)) == expected


def test_a_model_that_would_not_fit_is_refused_but_still_answers(trained, monkeypatch):
    expected = answers(lmdb_sql.load(trained))
    monkeypatch.setattr(loading, "_BYTES_PER_WORD", 10**7)
    with lmdb_sql.connect(trained, read_only=True, memory_limit="100MB") as store:
        with pytest.raises(lmdb_sql.UsageError, match=r"needs 280 MB.*memory limit"):
            store.model().load()
        assert answers(store.model()) == expected


@pytest.mark.slow
def test_rows_that_only_lead_on_change_no_answer(store, write):
    model = store.import_arpa(write("gaps.arpa", GAPS))
    assert (model.ngram_counts, len(store.sql("from lm_main.ngrams"))) == ([6, 1, 1, 1], 9)
    loaded = model.load()
    questions = [("a", "c"), ("b", "c a"), ("c", "a b"), ("a", "a b c"), ("b", "a c a")]
    logs = [answer.log10_prob for answer in loaded.prob_many(*zip(*questions, strict=True))]
    assert logs == [-1.125, -0.2, float("-inf"), -0.1, -0.2]
    rng = random.Random(1)
    texts = [" ".join(rng.choices("abc", [3, 1, 3], k=5)) for _ in range(60)]
    in_sql = rows(store, "select lm_main.score(unnest) from unnest(?)", [texts])
    assert sorted(loaded.score_many(texts)["log10_prob"].to_pylist()) == sorted(
        *[[s for (s,) in in_sql]]
    )
    for context in ["a", "c", "a b", "c a"]:
        assert loaded.next_words(context) == rows(store, "from lm_main.next_words(?)", [context])
    assert all(check.ok for check in store.check())


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "stupid-backoff", "add-k"])
@pytest.mark.parametrize("temperature", [1, 0.4])
@pytest.mark.slow
def test_draws_follow_the_distribution_with_its_backed_off_words(store, smoothing, temperature):
    store.import_texts(LINES[:60])
    model = store.train(smoothing=smoothing).load()
    weights = {one.word: one.prob ** (1 / temperature) for one in model.next_words("<s> w2", 99)}
    drawn = model.generate("w2", count=3000, seed=1, max_words=1, temperature=temperature)
    shares = Counter([*text.split(), "</s>"][1] for text in drawn)
    for word, weight in weights.items():
        prob = weight / sum(weights.values())
        assert abs(shares[word] - 3000 * prob) <= 1 + 4 * (3000 * prob * (1 - prob)) ** 0.5, word


@pytest.mark.slow
def test_a_long_line_is_scored_alike_by_the_macro(trained):
    text = ". ".join(LINES * 15) + " " + " ".join(LINES)
    with lmdb_sql.connect(trained, read_only=True, memory_limit="500MB") as store:
        assert len(text.split()) > 32768
        assert rows(store, "select lm_main.score(?)", [text]) == [
            (store.model().load().score(text),)
        ]


@pytest.mark.parametrize("top_p", [0.3, 0.8])
def test_top_p_draws_the_fewest_words_that_hold_it(trained, top_p):
    model = lmdb_sql.load(trained)
    words = model.next_words("<s> w9", 99)
    masses = list(accumulate(one.prob for one in words))
    nucleus = words[: bisect_left(masses, top_p * masses[-1]) + 1]
    drawn = model.generate("w9", count=600, seed=1, max_words=1, top_p=top_p)
    assert {[*text.split(), "</s>"][1] for text in drawn} == {one.word for one in nucleus}


@pytest.mark.parametrize("odd", ["", "\r", "\f", "\v", "</s>"])
@pytest.mark.slow
def test_many_texts_are_split_as_one_is(store, odd):
    rng = random.Random(4)
    parts = ["a", "b", "é", "<unk>", " ", " ", "\t", "\n", "\xa0", "\x1c", "\x85", "\ud83d", odd]
    texts = ["".join(rng.choices(parts, k=rng.choice([0, 1, 3, 60]))) for _ in range(1500)]
    store.import_texts(texts[:200], tokenizer="whitespace")
    model = store.train().load()
    few_at_a_time = [model.score_many(texts[at : at + 100]) for at in range(0, 1500, 100)]
    assert model.score_many(texts) == pa.concat_tables(few_at_a_time)
    assert model.perplexity(texts).sentences == store.model().perplexity(texts).sentences


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.slow
def test_threads_and_parts_change_no_score(trained, monkeypatch, threads):
    model = lmdb_sql.load(trained)
    expected = model.score_many([*LINES, None, ""])
    monkeypatch.setattr("lmdb_sql.query.scoring._TOKENS_AT_ONCE", 100)
    assert model.score_many([*LINES, None, ""], threads=threads) == expected


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "chars"])
@pytest.mark.slow
def test_compiled_code_finds_the_tokens_that_sql_does(store, tokenizer):
    rng = random.Random(5)
    parts = ["a", "b.", "É", "<unk>", "<s>", "</s>", " ", " ", " ", "\t", "\n", "\r", "\0", "\x1f"]
    texts = ["".join(rng.choices(parts, k=rng.choice([0, 1, 3, 12]))) for _ in range(400)]
    store.import_texts(texts[:200], tokenizer=tokenizer)
    model = store.train().load()
    for bos, eos in [(True, True), (False, False)]:
        select = "select lm_main.score(t, bos := $bos, eos := $eos)"
        in_order = "from unnest($texts) with ordinality as u(t, place) order by place"
        in_sql = rows(store, f"{select} {in_order}", {"texts": texts, "bos": bos, "eos": eos})
        many = model.score_many(texts, bos=bos, eos=eos)["log10_prob"].to_pylist()
        assert [(score,) for score in many] == in_sql
        assert [model.score(text, bos=bos, eos=eos) for text in texts] == many


@pytest.mark.slow
def test_a_busy_model_loads_itself(trained):
    with lmdb_sql.connect(trained, read_only=True) as store:
        model = store.model()
        first = model.prob("w1", "w0")
        assert not model.backend.predictor.lookup().data.is_compiled
        assert {model.prob("w1", "w0") for _ in range(300)} == {first}
        assert model.backend.predictor.lookup().data.is_compiled
