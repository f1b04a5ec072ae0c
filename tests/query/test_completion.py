"""What is offered, and how it is spelled. The numbers are checked in test_properties.py."""

import pytest
from helpers import rows
from pytest import approx

import lmdb_sql

TEXT = """The captain, the cook, and the crew saw Captain Ahab. “Don’t go,” said Captain Ahab.
The whale, white and wide, dived. We saw the whale. It is the cook's. 我们看见鲸鱼。"""


@pytest.fixture(scope="module")
def store():
    with lmdb_sql.connect() as opened:
        opened.import_texts([TEXT] * 2, lines="unwrapped")
        opened.train()
        yield opened


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("We saw the wh", "whale"),
        ("We saw the ", "whale"),
        ("We saw the whale", "whale"),
        ("we saw the Wh", "Whale"),
        ("we saw the WH", "WHALE"),
        ("It is the cook’", "cook’s"),
        ("said captain a", "Ahab"),
        ("“Don’t go,” said ", "Captain"),
        ("“Don'", "Don’t"),
        ("", "The"),
        ("th", "The"),
        ("It dived. ", "The"),
        ("It dived.", "The"),
        ("The end\n", "The"),
        ("The whale,", "white"),
        ("我们看", "见"),
    ],
)
def test_the_first_completion(store, text, first):
    found = store.model().complete(text)
    assert found[0].word == first
    in_sql = rows(store, "from lm_main.complete(?)", [text])
    assert in_sql == [(word, approx(prob, 0.01)) for word, prob in found[: len(in_sql)]] != []


def test_only_words_are_offered_and_they_sum_to_one(store):
    found = store.model().complete("The whale ", 100)
    assert all(word[0].isalpha() for word, _ in found)
    assert sum(prob for _, prob in found) == approx(1)
    assert store.model().complete("The zq") == []
    assert rows(store, "from lm_main.complete(null)") == []


def test_the_command(cli, path):
    cli("import", path, "-", stdin=TEXT)
    cli("train", path)
    assert cli.rows("complete", path, "We saw the wha")[0] == {
        "word": "whale",
        "prob": approx(1, 0.01),
    }
    assert "No word" in cli("complete", path, "zq").stderr
    cli("import", path, "-", "--corpus", "chars", "--tokenizer", "chars", stdin=TEXT)
    cli("train", path, "--corpus", "chars")
    assert "`lmdb-sql next`" in cli.error("complete", path, "We", "--model", "chars")
    assert "model of words" in cli.error("sql", path, "from lm_chars.complete('We')")


@pytest.mark.parametrize("typed", ["white whale", "White Whale"])
@pytest.mark.slow
def test_a_name_of_two_words_follows_the_case_of_its_first(typed):
    with lmdb_sql.connect() as store:
        store.import_texts(["We saw the White Whale.", "We saw the white whale."] * 2)
        model, (first, second) = store.train(), typed.split()
        assert model.complete(f"We saw the {first} ")[0].word == second
        assert rows(store, "from lm_main.complete(?)", [f"We saw the {first} w"])[0][0] == second
        assert model.generate(f"We saw the {first}", temperature=0) == f"We saw the {typed}."


def model_of(*texts, tokenizer="words"):
    with lmdb_sql.connect() as store:
        store.import_texts(texts, tokenizer=tokenizer)
        return store.train(order=3).load()


@pytest.fixture(scope="module")
def french():
    return model_of("Il est très tard, à treize heures. Voici l ' horizon et 1,000 hommes aux U.S.")


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Il est tre", "très"),
        ("Il est tar", "tard"),
        ("Il est TRE", "TRÈS"),
        ("Il est tatd", "tard"),
        ("Il est Tre\u0300", "Très"),
        ("Voici l’", "l’horizon"),
        ("Voici L'hor", "L'horizon"),
        ("et 1,0", "1,000"),
        ("aux U.S", "U.S."),
    ],
)
def test_what_nearly_fits_is_offered(french, text, first):
    found = french.complete(text, 100)
    assert (found[0].word, sum(prob for _, prob in found)) == (first, approx(1))


def test_a_slip_is_offered_after_what_fits_and_only_where_little_does(store):
    assert store.model().complete("We saw the whael")[0].word == "whale"
    assert [word for word, _ in store.model().complete("The whi")] == ["white", "whale", "wide"]
    crowded = model_of("thing think thinly thinner thinnest chin")
    assert "chin" not in dict(crowded.complete("a thin", 100))


def test_phrases_end_where_the_sentence_does():
    log = ["reset password"] * 5 + ["reset router lights"] * 3 + ["reset my Zed box now please"] * 2
    model = model_of(*log * 3)
    found = model.complete("reset ", 3, words=3)
    assert [word for word, _ in found] == ["password", "router lights", "my Zed box"]
    first = model.complete("reset ")[1].prob
    rest = model.prob("lights", "reset router") * model.prob("</s>", "router lights")
    assert found[1].prob == approx(first * rest)
    assert model.complete("reset Ro", 1, words=2)[0].word == "Router lights"
    assert model.complete("Qux box now. Qu", 1, words=2, cache=True)[0].word.startswith("Qux")
    assert model.complete("zq", words=2) == []


def test_a_corpus_that_keeps_elided_words_attached():
    model = model_of("L'éducation, l'homme, l'eau, l'air et l'or du horizon. İnsan durant.")
    found = [model.complete(text)[0].word for text in ("à l'educ", "à l'homem", "à l'hori", "İns")]
    assert found == ["l'éducation", "l'homme", "l'horizon", "İnsan"]
    assert "l'durant" not in dict(model.complete("à l'edur"))
