"""A row of weight w gives what w copies of it give."""

import random

import pyarrow as pa
import pytest
from helpers import random_corpus, rows
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.core.smoothers import SMOOTHERS


def random_rows(seed):
    """Rows of one or two sentences. Their case and spacing vary, which a model also learns."""
    rng, found = random.Random(seed), []
    corpus = random_corpus(seed, size=160, vocabulary=20, longest=7)
    for first, second in zip(corpus[::2], corpus[1::2], strict=True):
        words = [rng.choice([word, word.upper()]) for word in first]
        text = " ".join(words) + rng.choice(["", " !", "!", " !", ". W"]) + " ".join(second)
        found.append({"text": text, "kind": rng.choice("ab"), "n": rng.choice([0, 1, 1, 2, 3, 9])})
    return [*found, {"text": "never counted", "kind": "c", "n": 0}]


@pytest.fixture(scope="module")
def stores():
    table = random_rows(seed=1)
    with lmdb_sql.connect() as weighted, lmdb_sql.connect() as repeated:
        weighted.import_table(pa.Table.from_pylist(table), weight_column="N")
        repeated.import_table(pa.Table.from_pylist([row for row in table for _ in range(row["n"])]))
        yield weighted, repeated


def nearly(found):
    """Sums of floats depend on the order of their terms."""
    return [
        tuple(approx(cell, rel=1e-12) if isinstance(cell, float) else cell for cell in row)
        for row in found
    ]


def assert_same(stores, job):
    weighted, repeated = ([tuple(row.values()) for row in job(one).to_pylist()] for one in stores)
    assert weighted == nearly(repeated) != []


@pytest.mark.parametrize(
    "query",
    [
        "select documents, sentences, words from corpora",
        "from vocabulary order by all",
        "from trigram_counts order by all",
        "from ngram_counts('main', 4) order by all",
        "select phrase, sum(weight)::int from ngram_occurrences('main', 2) group by 1 order by 1",
        "from collocations('main', min_count := 3)",
        "from trend('main', ['w0 *'], 'kind')",
    ],
)
def test_views_and_macros_count_weights(stores, query):
    assert_same(stores, lambda store: store.sql(query))


def without_copies(outliers):
    return outliers.group_by(["text", "perplexity"]).aggregate([]).sort_by("text")


JOBS = {
    "count": lambda store: pa.table({"count": [store.count("w0 w1"), store.count("never")]}),
    "ngrams": lambda store: store.ngrams(2, by="kind"),
    "keywords": lambda store: jobs.keywords(store, where="kind = 'a'"),
    "key phrases": lambda store: jobs.keywords(store, by="kind", n=2),
    "trend": lambda store: jobs.trend(store, "w1", by="kind"),
    "unbounded": lambda store: jobs.next_unbounded(store, "w1 w0"),
    "unbounded without a suffix": lambda store: jobs.next_unbounded(store, "zebra"),
    "outliers": lambda store: without_copies(jobs.outliers(store, order=1, top=None)),
    "study": lambda store: jobs.study(store, max_order=2),
}


@pytest.mark.parametrize("job", JOBS)
def test_jobs_count_weights(stores, job):
    assert_same(stores, JOBS[job])


@pytest.mark.parametrize(
    "options",
    [
        *({"smoothing": name} for name in SMOOTHERS),
        {"order": 3, "prune": "0,2", "min_count": 20},
        {"by": "kind"},
    ],
    ids=str,
)
def test_a_model_of_weights_is_that_of_repetition(stores, options):
    learned = []
    for store in stores:
        store.train(replace=True, **{"order": 2} | options)
        [(storage,)] = rows(store, "select storage from _lmdb.models")
        tables = ["ngrams", "vocabulary", "discounts", "spellings", "spacings"]
        tables += ["members", "calibration"] if "by" in options else []
        learned.append(
            [row for table in tables for row in rows(store, f"from {storage}.{table} order by all")]
        )
    assert learned[0] == nearly(learned[1])


def test_sums_go_beyond_32_bits(store):
    store.import_table(pa.table({"text": ["a b", "a c"], "n": [10**12, 2**33]}), weight_column="n")
    total = 10**12 + 2**33
    assert store.count("a") == store.ngrams(1)["count"][0].as_py() == total
    model = store.train(order=2, smoothing="mle")
    for asked in (model, model.load()):
        assert asked.prob("c", "a") == approx(2**33 / total)
    assert rows(store, "select lm_main.prob('c', 'a')") == [(approx(2**33 / total),)]
    with pytest.raises(lmdb_sql.InputError, match="Scale the weights down"):
        store.import_table(pa.table({"text": ["a " * 10**6], "n": [10**12]}), weight_column="n")


@pytest.mark.parametrize("cell", ["-1", "1.5", "", "many", "true", "1000000000001"])
def test_any_other_weight_is_refused_with_its_row(store, write, cell):
    with pytest.raises(lmdb_sql.InputError, match=r"Row 3 of .* from 0 to 1,000,000,000,000"):
        store.import_files(write("a.csv", f"text,n\na,2.0\nb,{cell}\n"), weight_column="n")


def test_a_changed_weight_is_a_changed_row(cli, path, write):
    def counts(table, *options):
        said = cli("import", path, write("a.csv", table), "--id-column", "id", *options).stderr
        return said, {row["word"]: row["count"] for row in cli.rows("ngrams", path, "-n", 1)}

    table, weights = "id,text,n\n1,a,1\n2,b,5\n3,c,2\n", ["--weight-column", "n"]
    assert counts(table)[1] == {"a": 1, "b": 1, "c": 1}
    said, found = counts(table, *weights)
    assert ("2 changed, 1 unchanged" in said, found) == (True, {"a": 1, "b": 5, "c": 2})
    assert counts("id,text,n\n1,a,4\n2,b,0\n", *weights)[1] == {"a": 4, "c": 2}
    cli("check", path)
    assert "is for tables" in cli.error("import", path, write("a.txt", "a"), *weights)


@pytest.mark.every_case
@pytest.mark.parametrize("weight", [0, 3])
def test_a_removed_row_stays_out_with_and_without_weights(store, write, weight):
    file = write("a.csv", f"id,text,n\n1,kept,2\n2,secret,{weight}\n")
    store.import_files(file, id_column="id")
    store.remove(where="id = 2")
    for column, count in [("n", 2), (None, 1)]:
        store.import_files(file, id_column="id", weight_column=column)
        assert len(store.sql("from documents")) == 1
        assert (store.count("kept"), store.count("secret")) == (count, 0)
