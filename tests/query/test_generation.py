from collections import Counter

import pytest

import lmdb_sql

pytestmark = pytest.mark.every_case


@pytest.fixture(scope="module")
def model():
    with lmdb_sql.connect() as store:
        store.import_texts(["go left"] * 6 + ["go right"] * 3 + ["go home"])
        yield store.train(order=2, smoothing="mle")


def shares(model, **sampling):
    counts = Counter(model.generate("Go", tokens=True, count=1000, seed=1, **sampling))
    return {text: count / 1000 for text, count in counts.items()}


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({}, {"go left": 0.6, "go right": 0.3, "go home": 0.1}),
        ({"temperature": 0.5}, {"go left": 36 / 46, "go right": 9 / 46, "go home": 1 / 46}),
        ({"temperature": 0}, {"go left": 1}),
        ({"top_k": 2}, {"go left": 2 / 3, "go right": 1 / 3}),
        ({"top_p": 0.7}, {"go left": 2 / 3, "go right": 1 / 3}),
        ({"top_p": 0.5}, {"go left": 1}),
    ],
)
def test_draws_follow_the_distribution(model, sampling, expected):
    assert shares(model, **sampling) == pytest.approx(expected, abs=0.045)  # Three sigma.


def test_a_seed_repeats_whatever_the_count(model):
    assert model.generate(count=20, seed=7)[:5] == model.generate(count=5, seed=7)
    assert model.generate(seed=7) == model.generate(count=1, seed=7)[0]
    assert model.generate(count=20, seed=7) != model.generate(count=20, seed=8)


def test_max_words_counts_beyond_the_prompt(model):
    assert model.generate(max_words=1) == "go"


@pytest.mark.parametrize(
    "bad", [{"prompt": "unseen"}, {"top_p": 0}, {"temperature": -1}, {"count": 0}, {"top_k": 0}]
)
def test_refusals(model, bad):
    with pytest.raises(lmdb_sql.UsageError):
        model.generate(**bad)


@pytest.mark.parametrize(
    ("temperature", "expected"),
    [(0.5, [36 / 46, 9 / 46, 1 / 46]), (0, [1]), (1e-9, [1]), (1e9, [1 / 3] * 3)],
)
def test_next_words_at_a_temperature_are_as_generate_draws_them(model, temperature, expected):
    found = model.next_words("go", temperature=temperature)
    assert [word.prob for word in found] == pytest.approx(expected)
    assert [10**word.log10_prob for word in found] == pytest.approx(expected)


def test_each_context_may_have_its_own_prefix(model):
    found = model.next_words_many(["go", "go"], prefix=["R", "h"])
    assert [[word.word for word in words] for words in found] == [["right"], ["home"]]
    with pytest.raises(lmdb_sql.UsageError, match="a prefix for each context"):
        model.next_words_many(["go", "go"], prefix=["r"])
