"""Small corpora, with the fractions worked out beside each test."""

import math

import pytest
from helpers import rows
from pytest import approx

import lmdb_sql


@pytest.fixture(scope="module")
def abc():
    with lmdb_sql.connect() as store:
        store.import_texts(["a b", "a b", "a c"], tokenizer="whitespace")
        store.train(model="kn", order=2)
        store.train(model="mle", order=2, smoothing="mle")
        yield store


@pytest.mark.slow
def test_two_thousand_in_a_million(store):
    text = "of the river\n" * 2_000 + "of the sea\n" * 998_000
    store.import_texts([text], tokenizer="whitespace")
    assert store.count("of the") == 1_000_000
    assert store.train(smoothing="mle").prob("river", context="of the") == 0.002


def test_kneser_ney(abc):
    model = abc.model("kn")
    # Continuation counts: a 1, b 1, c 1, </s> 2, of 5. No count is 3, so D = 1/2, 1, 3/2.
    # That leaves (3 * 1/2 + 1) / 5 = 1/2 for the five words a, b, c, </s> and <unk>:
    # b gets (1 - 1/2) / 5 + 1/10 = 1/5, and <unk> gets 1/10.
    assert model.prob("b", "unseen") == approx(1 / 5)
    assert model.prob("unseen", "unseen") == approx(1 / 10)
    # Bigrams have n1 = 2, n2 = 2, n3 = 1, so Y = 1/3, D1 = 1/3, D2 = 2 - 3 * 1/3 * 1/2 = 3/2.
    # After a: b 2, c 1, leaving (3/2 + 1/3) / 3 = 11/18.
    assert model.prob("b", "a") == approx((2 - 3 / 2) / 3 + 11 / 18 * 1 / 5)
    assert model.prob("a", "a") == approx(11 / 18 * 1 / 5)
    assert rows(abc, "select fallback_orders from models where name = 'kn'") == [([1],)]


def test_no_context_uses_raw_counts(abc):
    # a 3, b 2, c 1, </s> 3, of 9. Y = 1/3, D1 = 1/3, D2 = 2 - 3 * 1/3 * 2 = 0: the fallback.
    # That leaves (1/2 + 1 + 2 * 3/2) / 9 = 1/2.
    assert abc.model("kn").prob("a") == approx((3 - 3 / 2) / 9 + 1 / 10)


def test_maximum_likelihood_never_backs_off(abc):
    model = abc.model("mle")
    assert model.prob("b", "a") == 2 / 3
    assert model.prob("a", "a") == 0
    assert model.prob("a", "unseen") is None
    assert model.next_words("unseen") == []
    assert model.score("a b") == approx(math.log10(2 / 3))
    assert model.score("a a") == model.score("unseen a") == -math.inf


@pytest.mark.parametrize("name", ["kn", "mle"])
def test_the_start_marker_is_never_predicted(abc, name):
    assert abc.model(name).prob("<s>", "a") == 0


def test_empty_and_missing_texts(abc):
    model = abc.model("kn")
    assert model.score("") == model.score(" \n") == approx(math.log10(model.prob("</s>", "<s>")))
    assert model.score("", bos=False, eos=False) == 0
    assert model.score(None) is None
    assert model.score_many([None]).to_pylist() == [
        dict.fromkeys(model.score_many([]).column_names)
    ]


def test_markers_are_dropped_only_at_the_ends_of_a_text(abc):
    model = abc.model("kn")
    inner = model.score("a b", bos=False) + model.score("a c", eos=False)
    assert model.score("a b\na c", bos=False, eos=False) == approx(inner)


def test_perplexity_leaves_out_blank_texts_and_can_leave_out_unknown_words(abc):
    model = abc.model("kn")
    result = model.perplexity(["a b\na zebra", "", " ", None])
    known = [f.log10_prob for f in model.explain("a b\na zebra") if not f.is_oov]
    assert result[:3] == (2, 6, 1)
    assert result.perplexity == approx(10 ** (-model.score("a b\na zebra") / 6))
    assert result.perplexity_without_oov == approx(10 ** (-sum(known) / 5))
    with pytest.raises(lmdb_sql.InputError, match="blank"):
        model.perplexity([""])


def test_explain_names_the_context_that_was_used(abc):
    factors = abc.model("kn").explain("a zebra b")
    assert [(f.position, f.word, f.context, f.matched_order, f.is_oov) for f in factors] == [
        (1, "a", "<s>", 2, False),
        (2, "zebra", "", 1, True),
        (3, "b", "", 1, False),
        (4, "</s>", "b", 2, False),
    ]
    assert factors[0].surprisal_bits == approx(-math.log2(factors[0].prob))


@pytest.mark.parametrize(
    ("context", "meaning"),
    [
        ("It rained. We", "<s> we"),
        ("rained\nwe", "<s> we"),
        ("rained </s> we", "<s> we"),
        ("rained <s> we", "<s> we"),
        ("it rained. </s>", "<s>"),
        ("So. It RAINED.", "rained ."),
        ("qwzx we", "<unk> we"),
    ],
)
@pytest.mark.slow
def test_contexts_restart_after_a_sentence_end(store, context, meaning):
    store.import_texts(["It rained. We ran. So we hid. We ran, and it rained."])
    model = store.train()
    expected = model.next_words(meaning)
    assert model.next_words(context) == expected
    assert model.next_words_many([context, "so"])[0] == expected
    assert model.next_words("it rained.")[0].word == "</s>"


@pytest.mark.parametrize("word", ["a b", ""])
def test_a_word_must_be_one_word(abc, word):
    with pytest.raises(lmdb_sql.UsageError, match="one word"):
        abc.model("kn").prob(word)


@pytest.mark.slow
def test_a_character_model_of_the_highest_order(store):
    text = "the quick brown fox jumps over the lazy dog"
    store.import_texts([text, text.replace("dog", "cat"), text], tokenizer="chars")
    model = store.train(order=32)
    assert model.next_words(text[:-3], 1)[0][::3] == ("d", 32)
    assert model.prob(" ", "the") > 0.5
    assert model.score(text) == approx(sum(f.log10_prob for f in model.explain(text)))
    assert model.generate("the q", temperature=0) == text


@pytest.mark.slow
def test_a_context_starts_again_after_a_sentence_end(store):
    store.import_texts(["We sat. We sat. So we ran."])
    model = store.train(smoothing="mle")
    # `we` is followed by `sat` twice in three, but always at the start of a sentence.
    assert model.prob("sat", "They left. We") == 1
    assert store.sql("select lm_main.prob('sat', 'They left. We')")[0].to_pylist() == [1]
