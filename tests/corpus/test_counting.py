import random
import re
from collections import Counter

import pyarrow as pa
import pytest
from helpers import random_corpus, rows

import lmdb_sql
from lmdb_sql import jobs

CORPUS = random_corpus(3, size=60, vocabulary=6)


@pytest.fixture(scope="module")
def counted():
    with lmdb_sql.connect() as store:
        store.import_texts(map(" ".join, CORPUS), corpus="a", tokenizer="whitespace")
        store.import_texts(["w0 w0 w0"], corpus="b", tokenizer="whitespace")
        yield store


def ngrams(n):
    padded = [("<s>", *words, "</s>") for words in CORPUS]
    found = (words[at : at + n] for words in padded for at in range(len(words) - n + 1))
    return Counter(ngram for ngram in found if ngram != ("<s>",))


@pytest.mark.parametrize(
    ("view", "n"),
    [("unigram_counts", 1), ("bigram_counts", 2), ("trigram_counts", 3)]
    + [(f"ngram_counts('a', {n})", n) for n in (1, 2, 9)],
)
def test_views_equal_a_plain_count(counted, view, n):
    contexts = Counter(ngram[:-1] for ngram in ngrams(n).elements())
    assert sorted(rows(counted, f"from {view} where corpus = 'a'")) == sorted(
        ("a", " ".join(ngram[:-1]), ngram[-1], count, count / contexts[ngram[:-1]])
        for ngram, count in ngrams(n).items()
    )


@pytest.mark.parametrize("n", [1, 2, 4, 13])
def test_phrases_equal_a_plain_count(counted, n):
    for ngram, count in [*ngrams(n).most_common(4), *ngrams(n).most_common()[-2:]]:
        assert counted.count(" ".join(ngram), corpus="a") == count


def test_odd_phrases(counted):
    assert counted.count("w0 w0", corpus="b") == 2
    assert counted.count("w0 unseen", corpus="b") == counted.count("</s> <s>", corpus="a") == 0
    with pytest.raises(lmdb_sql.UsageError, match="empty"):
        counted.count(" ", corpus="a")
    with pytest.raises(lmdb_sql.UsageError, match="a, b"):
        counted.count("w0")


def test_top_ngrams_leave_out_punctuation_unless_asked(store):
    store.import_texts(["Oh, oh, Mr. X! Oh, Mr. X!"])
    assert store.ngrams(2).to_pylist() == [{"context": "mr.", "word": "x", "count": 2, "prob": 1}]
    assert store.ngrams(1, top=1)["word"].to_pylist() == ["oh"]
    assert store.ngrams(2, top=1, all=True).to_pylist()[0]["word"] == ","


def test_where_picks_documents(store):
    store.import_table(pa.table({"text": ["old war", "new war", "new deal"], "year": [1, 2, 3]}))
    store.import_table(pa.table({"text": ["other"], "year": ["unknown"]}), corpus="other")
    options = {"corpus": "main", "where": "cast(metadata->>'year' as int) >= 2"}
    assert store.count("war", **options) == 1
    assert store.ngrams(1, **options)["word"].to_pylist() == ["new", "deal", "war"]
    store.train(order=1, **options)
    words = {word for (word,) in rows(store, "select word from lm_main.ngrams")}
    assert words == {"new", "deal", "war", "<s>", "</s>", "<unk>"}


@pytest.mark.slow
def test_emoji_are_listed(store):
    store.import_texts(["🎉 , ❤ , ⭐ ©"])
    assert set(store.ngrams(1)["word"].to_pylist()) == {"🎉", "❤", "⭐"}


@pytest.mark.parametrize("tokenizer", ["words", "words-1", "whitespace", "chars"])
def test_any_run_of_words_from_a_document_is_found(store, tokenizer):
    text = 'Notes\nA. B. Lee left. "Why?" She met 2 * 3 cats... Oh! See a.org, etc. The end.\nBye'
    store.import_texts([text], tokenizer=tokenizer)
    spans, rng = [found.span() for found in re.finditer(r"\S+", text)], random.Random(1)
    for _ in range(12):
        (start, _), (_, end) = sorted(rng.sample(spans, 2))
        phrase = text[start:end].replace("*", r"\*")
        for spelled in [phrase, phrase.lower(), phrase.upper()][: 3 if tokenizer == "words" else 1]:
            assert store.count(spelled) == 1, spelled


@pytest.mark.slow
def test_a_phrase_crosses_only_the_sentence_ends_that_it_could_have(store):
    store.import_texts(["It rained. We left\nat noon.", "We stayed."])
    phrases = ["rained. we", "rained . *", "left\nat", "left at", "left *", "noon. We", ". we *"]
    assert list(map(store.count, phrases)) == [1, 1, 1, 0, 0, 0, 1]
    [hit] = jobs.find(store, "rained. we").select(range(3)).to_pylist()
    assert hit == {"before": "It", "match": "rained. We", "after": "left"}


@pytest.mark.slow
def test_a_star_is_any_word_unless_escaped(store):
    store.import_texts(["a * b a <unk> b a c b"])
    assert [store.count(phrase) for phrase in ["a * b", r"a \* b", r"\*"]] == [3, 1, 1]
    assert len(store.sql(r"from find('main', 'a \* *')")) == 1
    with pytest.raises(lmdb_sql.Error, match="besides"):
        store.count("*")


@pytest.mark.slow
def test_a_missing_dot_is_pointed_out(store, caplog):
    store.import_texts(["I take vitamin C."])
    assert (store.count("vitamin C"), store.count("vitamin C.")) == (0, 1)
    assert caplog.messages == ["The corpus has 'C.', with its dot, as a word of its own. Try that."]
