"""The views and macros that count n-grams: their places, slices, weights and stored order."""

import random
from collections import Counter

import duckdb
import pyarrow as pa
import pytest
from helpers import random_corpus, rows

import lmdb_sql

ORDERS = [1, 2, 3, 4, 6]
COUNTS = [f"from {view}_counts" for view in ["unigram", "bigram", "trigram"]]
COUNTS += [f"from ngram_counts('main', {n})" for n in ORDERS]
COUNTS += ["from ngram_counts('main', 3, context := '<s> w0')", "from vocabulary"]


def texts_of(seed):
    """Documents of two sentences, in which one word is a comma."""
    lines = [" ".join(words).replace("w2", ",") for words in random_corpus(seed, 40, 5)]
    return [f"{first}\n{second}" for first, second in zip(lines[::2], lines[1::2], strict=True)]


def fill(store, texts, corpus="main"):
    table = pa.table({"text": texts, "row": range(len(texts))})
    store.import_table(table, corpus=corpus, tokenizer="whitespace")


def weigh(file, weights):
    with duckdb.connect(file) as client:
        update = "update _lmdb.documents set weight = $weights[(metadata->>'row')::int + 1]"
        client.execute(update, {"weights": weights})


@pytest.fixture(scope="module")
def two_corpora():
    with lmdb_sql.connect() as store:
        fill(store, ["w4 w3 w1 w0 w0 w0 w1"], "before")
        fill(store, texts_of(1))
        yield store


@pytest.mark.parametrize("n", ORDERS)
def test_occurrences_are_the_places_of_the_text(two_corpora, n):
    expected = Counter()
    for row, text in enumerate(texts_of(1)):
        for line in text.split("\n"):
            words = ["<s>", *line.split(), "</s>"]
            for end in range(max(n - 1, 1), len(words)):
                ngram = words[end - n + 1 : end + 1]
                spelled = " ".join(ngram), " ".join(ngram[:-1]), ngram[-1]
                expected[row, end, *spelled, 1, not {"<s>", "</s>", ","} & set(ngram)] += 1
    query = (
        "select (metadata->>'row')::int, position, phrase, context, word, places.weight, is_words"
        f" from ngram_occurrences('main', {n}) as places join documents using (document_id)"
    )
    assert Counter(rows(two_corpora, query)) == expected


@pytest.mark.parametrize("n", ORDERS)
def test_a_context_gives_what_a_filter_gives(two_corpora, n):
    every = rows(two_corpora, f"from ngram_counts('main', {n})")
    contexts = sorted({row[1] for row in every})
    for context in {contexts[0], contexts[-1], *random.Random(n).choices(contexts, k=3)}:
        found = rows(two_corpora, f"from ngram_counts('main', {n}, context := $c)", {"c": context})
        assert sorted(found) == sorted(row for row in every if row[1] == context)


def test_odd_contexts(two_corpora):
    assert rows(two_corpora, "from ngram_counts('main', 3, context := 'w0 unseen')") == []
    with pytest.raises(lmdb_sql.Error, match="n - 1 tokens"):
        two_corpora.sql("from ngram_counts('main', 3, context := 'w0')")
    for n in (0, 33, "null"):
        with pytest.raises(lmdb_sql.Error, match="from 1 to 32"):
            two_corpora.sql(f"from ngram_occurrences('main', {n})")


def test_arguments_may_be_columns(two_corpora):
    asked = "from (values ('main', 'w0'), ('before', 'w1')) as asked(name, word)"
    found = f"select counts.* {asked}, ngram_counts(name, 2, context := word) as counts"
    expected = f"select counts.* {asked} join bigram_counts as counts"
    expected += " on corpus = name and context = asked.word"
    assert sorted(rows(two_corpora, found)) == sorted(rows(two_corpora, expected)) != []


@pytest.mark.parametrize("arguments", ["1", "3", "4", "2, context := 'w0'"])
def test_a_slice_counts_as_a_corpus_of_its_documents(two_corpora, store, arguments):
    fill(store, texts_of(1)[::3])
    # The slice lists each document twice, and one of another corpus.
    thirds = "with thirds as (from documents, range(2) where (metadata->>'row')::int % 3 = 0)"
    found = rows(two_corpora, f"{thirds} from ngram_counts('main', {arguments}, slice := 'thirds')")
    assert sorted(found) == sorted(rows(store, f"from ngram_counts('main', {arguments})"))


@pytest.mark.parametrize("seed", range(3))
def test_weights_equal_repetition_and_occurrences_add_up(tmp_path, store, seed):
    texts, file = [*texts_of(seed), "only here"], tmp_path / "weighted.duckdb"
    weights = [*random.Random(seed).choices([0, 1, 1, 2, 5], k=len(texts) - 1), 0]
    fill(store, [text for text, times in zip(texts, weights, strict=True) for _ in range(times)])
    with lmdb_sql.connect(file) as weighted:
        fill(weighted, texts)
    weigh(file, weights)
    with lmdb_sql.connect(file) as weighted:
        for query in [*COUNTS, "select sentences, words from corpora"]:
            assert sorted(rows(weighted, query)) == sorted(rows(store, query)), query
        for n in ORDERS:
            assert weighted.ngrams(n) == store.ngrams(n)
            grouped = "select context, word, sum(weight) from ngram_occurrences('main', $n)"
            counted = "select context, word, count from ngram_counts('main', $n)"
            assert sorted(rows(weighted, f"{grouped} group by all", {"n": n})) == sorted(
                rows(store, counted, {"n": n})
            )


def test_counts_pass_32_bits(tmp_path):
    file = tmp_path / "heavy.duckdb"
    with lmdb_sql.connect(file) as store:
        fill(store, ["a b c d a b c d a b c d", "a b c e"])
    weigh(file, [2**31 - 1] * 2)
    with lmdb_sql.connect(file) as store:
        for view in ["bigram_counts", "ngram_counts('main', 4)"]:
            found = rows(store, f"select count, prob from {view} where word = 'd'")
            assert found == [(3 * (2**31 - 1), 0.75)]


def test_reordered_tokens_give_the_same_counts_or_an_error_that_compact_ends(tmp_path):
    file = tmp_path / "shuffled.duckdb"
    with lmdb_sql.connect(file) as store:
        fill(store, texts_of(2))
        expected = {query: sorted(rows(store, query)) for query in COUNTS}
    with duckdb.connect(file) as client:
        client.execute(
            "create temp table kept as select * exclude (position) from _lmdb.tokens;"
            "delete from _lmdb.tokens;"
            "insert into _lmdb.tokens by name from kept order by hash(token_id)"
        )
    with lmdb_sql.connect(file) as store:
        errors = []
        for query, answer in expected.items():
            try:
                assert sorted(rows(store, query)) == answer
            except lmdb_sql.Error as error:
                errors.append(str(error))
        assert ["lmdb-sql compact" in error for error in errors] == [True] * 4
        store.compact()
        assert {query: sorted(rows(store, query)) for query in COUNTS} == expected


@pytest.mark.parametrize(
    ("tokenizer", "written"),
    [
        ("words", ["“Don’t,” said Mr. LEE (twice).", "it cost $3.50!"]),
        ("whitespace", ["a B , c", "d"]),
        ("chars", ["to Be, or", "x"]),
    ],
)
def test_sentences_are_as_written(store, tokenizer, written):
    store.import_texts(["\n".join(written)], tokenizer=tokenizer)
    found = rows(store, "select corpus, text from sentences order by sentence_id")
    assert found == [("main", text) for text in written]
