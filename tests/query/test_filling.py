"""Blanks in `fill` and `next`. The numbers of one blank are checked in test_properties.py."""

import itertools

import pyarrow as pa
import pytest
from helpers import rows
from pytest import approx

import lmdb_sql

TEXT = """He stood on the deck of the ship. He stood on the shore. She stood on the shore.
They saw Captain Ahab. Ahab saw the mast of the ship. He stood on the deck of the ship."""


@pytest.fixture(scope="module")
def store():
    with lmdb_sql.connect() as opened:
        opened.import_texts([TEXT], lines="unwrapped")
        opened.train(order=3)
        yield opened


@pytest.fixture(scope="module")
def loaded(store):
    return store.model("main").load()


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("He stood on the ___ of the ship", "deck"),
        ("She stood on the __.", "shore"),
        ("They saw Captain [MASK].", "Ahab"),
        ("It rained. ___ stood on the deck.", "He"),
        ("He stood on ___ ", "the"),
    ],
)
def test_both_sides_decide_in_python_and_sql(store, loaded, text, first):
    found = loaded.fill(text)
    assert found[0].word == first
    expected = [(word, approx(prob)) for word, prob in found]
    assert rows(store, "from lm_main.fill(?)", [text]) == expected
    assert store.model("main").fill(text) == expected


def test_only_words_are_offered_and_they_sum_to_one(loaded):
    found = loaded.fill("He stood on the shore ___", 100)
    assert all(word.isalpha() for word, _ in found)
    assert sum(prob for _, prob in found) == approx(1)


@pytest.mark.every_case
@pytest.mark.parametrize(
    "text", ["He ___ ___ the deck.", "___ stood on the deck of the ___ .", "He ___. Ahab ___ it."]
)
def test_several_blanks_are_filled_together(loaded, text):
    words = [word.lower() for word, _ in loaded.fill("___", 100)]
    pairs = list(itertools.product(words, repeat=2))
    texts = [text.replace("___", "{}").format(*pair) for pair in pairs]
    probs = [10**score for score in loaded.score_many(texts)["log10_prob"].to_pylist()]
    expected = {" ".join(pair): prob / sum(probs) for pair, prob in zip(pairs, probs, strict=True)}
    found = loaded.fill(text, 4)
    assert [prob for _, prob in found] == approx(sorted(expected.values(), reverse=True)[:4])
    assert [prob for _, prob in found] == approx([expected[word.lower()] for word, _ in found])


@pytest.mark.slow
def test_a_member_of_a_group_fills_as_a_model_of_its_own_text_would(store):
    texts = ["The cook saw the shore."] * 2 + ["The cook saw the deck. A cook ran."]
    store.import_table(pa.table({"text": texts, "kind": ["one", "one", "other"]}), corpus="two")
    group = store.train("two", by="kind", order=3)
    for member in (group.member("other"), group.load().member("other")):
        words = [word for word, _ in member.fill("The cook saw the ___.", 100)]
        scores = member.score_many([f"The cook saw the {word} ." for word in words])["log10_prob"]
        probs = [10**score for score in scores.to_pylist()]
        expected = [
            (word, approx(prob / sum(probs))) for word, prob in zip(words, probs, strict=True)
        ]
        assert (words[0], member.fill("The cook saw the ___.", 100)) == ("deck", expected)


@pytest.mark.slow
def test_what_cannot_be_filled(cli, path):
    cli("import", path, "-", stdin=TEXT)
    cli("train", path)
    assert cli.rows("fill", path, "on the ___ of", "-k", 1)[0]["word"] == "deck"
    assert "no blank" in cli.error("fill", path, "on the _ of")
    for text in ("the wh___ swam", "the ___'s mast"):
        assert "whole word" in cli.error("fill", path, text)
        assert "whole word" in cli.error("sql", path, f"from lm_main.fill($${text}$$)")
    assert "The most is 10" in cli.error("fill", path, "___ " * 11)
    assert "one blank" in cli.error("sql", path, "from lm_main.fill('___ a ___')")
    cli("train", path, "--model", "stupid", "--smoothing", "stupid-backoff")
    assert "no probabilities" in cli.error("fill", path, "___", "--model", "stupid")
    assert "sum to 1" in cli.error("sql", path, "from lm_stupid.fill('___')")
    cli("import", path, "-", "--corpus", "chars", "--tokenizer", "chars", stdin=TEXT)
    cli("train", path, "--corpus", "chars")
    assert "not words" in cli.error("fill", path, "___", "--model", "chars")


def test_next_drops_a_last_blank_and_names_fill_for_another(store, loaded, caplog):
    assert rows(store, "from lm_main.next_words('on the ___')") == loaded.next_words("on the")
    assert loaded.next_words("stood on the ___ ") == loaded.next_words("stood on the")
    assert loaded.next_words("call __init__") == loaded.next_words("_ _")
    assert caplog.text == ""
    assert loaded.next_words("on the ___ of the") == loaded.next_words("of the")
    assert "`model.fill()`" in caplog.text


def test_next_says_what_it_used_and_can_use_less(store, loaded):
    assert loaded.next_words("he stood on the").context == ["on", "the"]
    assert loaded.next_words("he sat by the").context == ["the"]
    assert loaded.next_words("a zebra").context == []
    shorter = loaded.next_words("he stood on the", order=2)
    bigrams = store.train("main", model="bigrams", order=2).next_words("he stood on the")
    assert (shorter.context, [row.prob for row in shorter]) == (
        ["the"],
        approx([row.prob for row in bigrams], rel=1e-5),
    )
    with pytest.raises(lmdb_sql.UsageError, match="1 to 3"):
        loaded.next_words("the", order=4)
