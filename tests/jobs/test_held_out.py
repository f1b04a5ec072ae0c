import json
import random

import pytest
from helpers import random_corpus
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs


def plain_counts(train, test, order):
    """Contexts seen, and the shares of test tokens whose context and n-gram are new."""

    def ngrams(sentences):
        for words in sentences:
            words = ("<s>", *words, "</s>")
            yield from (words[max(0, end - order) : end] for end in range(2, len(words) + 1))

    seen, asked = set(ngrams(train)), list(ngrams(test))
    contexts = {ngram[:-1] for ngram in seen}
    return (
        sum(len(context) == order - 1 for context in contexts),
        approx(sum(ngram[:-1] not in contexts for ngram in asked) / len(asked)),
        approx(sum(ngram not in seen for ngram in asked) / len(asked)),
    )


def sparsity(row):
    return row["contexts_seen"], row["unseen_context_rate"], row["unseen_ngram_rate"]


def test_study_equals_plain_counts_and_a_model_of_each_order(cli, path, write):
    train = [*random_corpus(1), ["w0", "<unk>", "w1"]]
    test = [
        *random_corpus(2, size=30, vocabulary=30),
        ["w0", "new", "w1"],
        ["w0", "<unk>"],
        train[3],
    ]
    file = write("test.txt", "\n\n".join(map(" ".join, test)))
    cli("import", path, "-", "--tokenizer", "whitespace", stdin="\n".join(map(" ".join, train)))
    before = path.read_bytes()
    found = cli.rows("study", path, "--test", file, "--max-order", 5)
    assert path.read_bytes() == before
    vocabulary = len({word for words in train for word in words}) + 1
    with lmdb_sql.connect(path) as store:
        for order, row in enumerate(found, 1):
            model = store.train(order=order, replace=True)
            assert (row["order"], row["contexts_possible"]) == (order, vocabulary ** (order - 1))
            assert sparsity(row) == plain_counts(train, test, order)
            assert row["perplexity"] == approx(model.perplexity_of_files(file).perplexity, rel=1e-5)
    assert sum(row["is_recommended"] for row in found) == 1


@pytest.mark.slow
def test_what_is_held_out_does_not_depend_on_the_order_of_the_text(store):
    lines = [" ".join(words) for words in random_corpus(3)]
    store.import_texts(lines, corpus="one")
    store.import_texts(reversed(lines), corpus="other")
    one, other = (jobs.study(store, max_order=3, corpus=name) for name in ("one", "other"))
    assert one == other
    assert one["unseen_ngram_rate"][2].as_py() > 0.1


@pytest.mark.slow
def test_too_little_text_to_hold_out(store):
    store.import_texts(["the same"] * 9)
    with pytest.raises(lmdb_sql.UsageError, match="too little"):
        jobs.outliers(store)


def test_outliers_are_rows_of_tables_and_sentences_of_files(store, write):
    usual = [f"Flight {number % 7} leaves at {number % 11}." for number in range(70)]
    # A copy shares the fold of its original, and so cannot vouch for it.
    store.import_texts([*usual, *["Zork blip. Quux frob."] * 2])
    store.import_files(write("notes.txt", "Flight 1 leaves at 2. Gnarf wibble snee."))
    found = jobs.outliers(store, top=None).to_pylist()
    assert len(found) == 74
    assert {(row["text"], row["oov"], row["sentence_id"] is None) for row in found[:3]} == {
        ("Zork blip. Quux frob.", 4, True),
        ("Gnarf wibble snee.", 3, False),
    }


def test_gibberish_planted_in_the_atis_references_leads(shared, store):
    lines = [
        row["output"] for row in json.loads((shared / "data/nbest/atis.train.json").read_text())
    ]
    rng = random.Random(0)
    words = sorted({word for line in lines for word in line.split()})
    planted = [" ".join(rng.choices(words, k=12)), "qwv zzkj plorg xx vrrt mnop gk"]
    store.import_texts([*lines[:2000], *planted, *lines[2000:]])
    assert set(jobs.outliers(store, top=2)["text"].to_pylist()) == set(planted)


def test_study_reproduces_the_reference_perplexities(shared, store):
    corpora = shared / "data/corpora"
    store.import_files(corpora / "books.train.txt.gz", tokenizer="whitespace")
    found = jobs.study(store, corpora / "books.test.txt.gz", max_order=6)["perplexity"].to_pylist()
    models = map(json.loads, (shared / "reference/models.jsonl").read_text().splitlines())
    expected = {
        row["order"]: approx(row["perplexity"], rel=1e-4)
        for row in models
        if row["corpus"] == "books" and "prune" not in row
    }
    assert {order: found[order - 1] for order in (2, 3, 5)} == expected


@pytest.mark.slow
def test_an_outlier_has_the_score_of_the_model_without_it(store):
    texts = ["sow the seed", "reap the corn"]
    store.import_texts(texts)
    found = {row["text"]: row["log10_prob"] for row in jobs.outliers(store).to_pylist()}
    assert found[texts[0]] == approx(store.train(where="source_row = 2").score(texts[0]))
