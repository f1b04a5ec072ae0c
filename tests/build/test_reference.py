"""KenLM's numbers on the corpus `books`."""

import csv
import gzip
import json

import pytest
from helpers import rows
from pytest import approx

import lmdb_sql


def reference(shared, name):
    return [json.loads(line) for line in (shared / "reference" / name).read_text().splitlines()]


@pytest.fixture(scope="module")
def books(shared):
    with lmdb_sql.connect() as store:
        store.import_files(shared / "data/corpora/books.train.txt.gz", tokenizer="whitespace")
        for order in (2, 3, 5):
            store.train(model=f"order{order}", order=order)
        store.train(model="pruned", order=5, prune="0,0,1")
        yield store


@pytest.mark.parametrize("order", [2, 3, 5])
def test_sizes_discounts_and_perplexities(shared, books, order):
    [expected] = [
        row
        for row in reference(shared, "models.jsonl")
        if (row["corpus"], row["order"], row.get("prune")) == ("books", order, None)
    ]
    sizes = rows(books, f"select count(*) from lm_order{order}.ngrams group by n order by n")
    assert [size for (size,) in sizes] == expected["ngrams"]
    [(discounts,)] = rows(books, "select discounts from models where name = ?", [f"order{order}"])
    assert discounts == [approx(three, rel=1e-5) for three in expected["discounts"]]
    found = books.model(f"order{order}").perplexity_of_files(
        shared / "data/corpora/books.test.txt.gz"
    )
    assert (found.tokens, found.oov) == (expected["tokens"], expected["oov"])
    assert found.perplexity == approx(expected["perplexity"], rel=1e-4)
    assert found.perplexity_without_oov == approx(expected["perplexity_without_oov"], rel=1e-4)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_every_sentence_score(shared, books, order):
    with open(shared / "reference/books_sentence_scores.tsv") as table:
        expected = [float(row[f"order{order}"]) for row in csv.DictReader(table, delimiter="\t")]
    with gzip.open(shared / "data/corpora/books.test.txt.gz", "rt") as lines:
        scores = books.model(f"order{order}").score_many(lines)
    assert scores["log10_prob"].to_pylist() == approx(expected, abs=1e-3)


def test_the_top_ten_words(shared, books):
    for row in reference(shared, "books_next_words.jsonl"):
        found = books.model(f"order{row['order']}").next_words(row["context"])
        assert [(w.word, w.log10_prob) for w in found] == [
            (word, approx(log10_prob, abs=1e-5)) for word, log10_prob in row["top"]
        ]


def test_a_longer_context_finds_the_river(books):
    context = "we sat on the bank of the"
    assert books.model("order5").next_words(context)[0][:2] == ("river", approx(0.726, abs=5e-4))
    assert books.model("order3").next_words(context)[0].word == "lord"


def test_pruning_by_count(shared, books):
    [expected] = [row for row in reference(shared, "models.jsonl") if "prune" in row]
    model = books.model("pruned")
    found = model.perplexity_of_files(shared / "data/corpora/books.test.txt.gz")
    assert model.ngram_counts == expected["ngrams"]
    assert found.perplexity == approx(expected["perplexity"], rel=1e-4)
