"""The views and macros, from a bare DuckDB of each supported version."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from client_settings import HARMLESS, QUERIES, fill
from helpers import rows

import lmdb_sql

TEXT = "We sat on the bank of the river. Mr. Lee sat on the mat! “We sat,” he said."
TEXTS = ["We sat on the mat. He said so.", None, "", "the " * 50, "bank of the"]
MODELS = ["kn", "mle", "one", "add_k", "stupid", "mixed"]
# Every name that our SQL uses for a table or a column is one that an analyst may have.
NAMES = ["word", "text", "context", "position", "n", "words", "passage", "prob", "k", "start"]
TABLES = ["tokens", "vocabulary", "ngrams", "models", "discounts", "words", "corpora", "texts"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("clients") / "books.duckdb"
    with lmdb_sql.connect(file) as store:
        store.import_table(pa.table({"text": [TEXT], "year": [1851]}))
        store.train("main", model="kn", order=4)
        store.train("main", model="mle", order=2, smoothing="mle")
        store.train("main", model="one", order=1)
        store.train("main", model="add_k", smoothing="add-k")
        store.train("main", model="stupid", smoothing="stupid-backoff")
        store.mix(["kn", "one"], into="mixed", weights=[0.5, 0.5])
        halves = {"text": TEXT.split("! "), "part": ["first", "last"]}
        store.import_table(pa.table(halves), corpus="parts")
        store.train("parts", by="part", order=2)
        fill(store)
        store.compact()
        store.import_texts(["a b c"], corpus="later", tokenizer="chars")
    return file


@pytest.fixture(scope="module")
def store(path):
    with lmdb_sql.connect(path, read_only=True) as opened:
        yield opened


OLD_CLIENTS = [pytest.param(version, marks=pytest.mark.slow) for version in ("1.4", "1.5")]


@pytest.fixture(scope="module", params=[*OLD_CLIENTS, "2."])
def ask(request, path):
    environment = dict(os.environ)
    if request.param != "2.":
        if "LMDB_SQL_CLIENTS" not in environment:
            pytest.skip("LMDB_SQL_CLIENTS does not name a folder of older DuckDB clients")
        environment["PYTHONPATH"] = f"{environment['LMDB_SQL_CLIENTS']}/{request.param}"

    def run(*statements, file=path):
        client = [sys.executable, Path(__file__).with_name("bare_client.py"), file]
        output = subprocess.check_output(
            client, input=json.dumps(statements), env=environment, text=True
        )
        answer = json.loads(output)
        assert answer["version"].startswith(request.param)
        return answer["results"]

    return run


def same(expected):
    return [
        [pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else cell for cell in row]
        for row in expected
    ]


def reviews(column, table="reviews"):
    values = ", ".join(
        f"({place}, {'null' if text is None else repr(text)})" for place, text in enumerate(TEXTS)
    )
    return f'create or replace temp table {table} as from (values {values}) t(id, "{column}")'


@pytest.mark.parametrize("name", MODELS)
def test_macros_give_the_answers_of_python(ask, store, name):
    model, schema = store.model(name), f"lm_{name}"
    decoys = [f"create temp table {table} as select 'x' as word, 1 as word_id" for table in TABLES]
    *_, prob, following, prefixed, factors, scored = ask(
        *decoys,
        reviews("text", "tokens"),
        f"select {schema}.prob('River', 'of the'), {schema}.prob('the'), {schema}.score('we sat')",
        f"with vocabulary as (select 1) from {schema}.next_words('sat on the', k := 3)",
        f"from {schema}.next_words('<s>', prefix := 'M')",
        f"from {schema}.explain('We sat. Zebras sat.')",
        f"from {schema}.score_table('tokens', 'text')",
    )
    assert prob == same([(model.prob("river", "of the"), model.prob("the"), model.score("we sat"))])
    assert following == same(model.next_words("sat on the", 3))
    assert prefixed == same(model.next_words("<s>", prefix="m"))
    assert factors == same(model.explain("We sat. Zebras sat."))
    expected = model.score_many(TEXTS).to_pylist()
    assert scored == same((place, *row.values()) for place, row in enumerate(expected))


@pytest.mark.parametrize("name", ["kn", "add_k"])
@pytest.mark.slow
def test_a_column_of_any_name_is_the_analysts_own(ask, store, name):
    model = store.model(name)
    expected = [
        (model.score(text, bos=False), None if text is None else model.prob("river", text))
        for text in TEXTS
    ]
    query = (
        "select lm_{0}.score({1}, bos := false), lm_{0}.prob('river', {1}) from reviews order by id"
    )
    results = ask(*(s for c in NAMES for s in (reviews(c), query.format(name, f'"{c}"'))))
    assert results[1::2] == [same(expected)] * len(NAMES)


@pytest.mark.slow
def test_arguments_that_would_be_misread_are_errors(ask, store):
    window, in_score, listed, flag, aggregate = ask(
        "select lm_kn.prob(word, lag(word) over (order by position)) from tokens",
        "select lm_kn.score(string_agg(word) over ()) from tokens",
        "select lm_kn.score(['we', 'sat'])",
        "select lm_kn.score('we', bos := null)",
        "select lm_kn.score(max(word)) from tokens where corpus = 'main'",
    )
    assert ("window" in window, "window" in in_score, "not a list" in listed) == (True,) * 3
    assert (flag, aggregate) == ([[None]], same([[store.model("kn").score("we")]]))


@pytest.mark.parametrize("word", ["the river", "river.", "", " "])
def test_prob_takes_one_word_as_in_python(ask, store, word):
    with pytest.raises(lmdb_sql.UsageError):
        store.model("kn").prob(word, "of")
    constant, column = ask(
        f"select lm_kn.prob('{word}', 'of')",
        f"select lm_add_k.prob(word) from (values ('we'), ('{word}')) as asked(word)",
    )
    assert f"'{word}' is not one word" in constant
    assert f"'{word}' is not one word" in column


def test_prob_still_answers_for_one_unknown_word(ask, store):
    words = ["zebra", "<unk>", "</s>", "Mr.", " river "]
    [found] = ask(f"select lm_kn.prob(word, 'the') from unnest({words}) as t(word) order by word")
    assert found == same([store.model("kn").prob(word, "the")] for word in sorted(words))


@pytest.mark.slow
def test_settings_that_change_no_answer(ask):
    changes = [f"set {setting}" for setting in HARMLESS]
    answers = ask(*QUERIES, *changes, *QUERIES)
    expected = answers[: len(QUERIES)]
    assert [answer for answer in expected if isinstance(answer, str)] == []
    assert answers[-len(QUERIES) :] == list(map(same, expected))


@pytest.mark.slow
def test_a_collation_gives_the_same_answer_or_an_error_that_names_it(ask):
    answers = ask(*QUERIES, "set default_collation = 'nocase'", *QUERIES)
    for query, before, after in zip(QUERIES, answers, answers[-len(QUERIES) :], strict=False):
        assert "reset default_collation" in after or after == same(before), query


def test_complete(ask, store):
    texts = ["We sat on the r", "We sat. ", "on the mat. mr. ", ""]
    found = ask(*(f"from lm_kn.complete('{text}', k := 3)" for text in texts))
    assert found == [same(store.model("kn").complete(text, 3)) for text in texts]


def test_tokenize_splits_as_the_model_does(ask, store):
    for name in ("kn", "port"):
        _, found = ask(reviews("text"), f"select lm_{name}.tokenize(text) from reviews order by id")
        model = store.model(name)
        assert found == [[None if text is None else model.tokenize(text)] for text in TEXTS]


def test_your_own_tables_beside_an_attached_store(ask, path, store, tmp_path):
    shop = tmp_path / "shop.duckdb"
    ask(f"attach '{shop}' (read_write)", "create table shop.reviews as select 'We sat.' as body")
    *_, scores = ask(
        f"attach '{path}' as books (read_only)",
        "use books",
        "select log10_prob from lm_kn.score_table('shop.reviews', 'body')",
        file=shop,
    )
    assert scores == same([[store.model("kn").score("We sat.")]])


def test_a_clashing_column_names_the_prefix(ask):
    _, clash, prefixed = ask(
        reviews("Tokens"),
        "from lm_kn.score_table('reviews', 'tokens')",
        "select lm_tokens from lm_kn.score_table('reviews', 'tokens', prefix := 'lm_') limit 1",
    )
    assert "prefix :=" in clash
    assert prefixed == [[12]]


def test_views(ask, store):
    queries = [
        f"from {view} order by all"
        for view in ["corpora", "tokens", "vocabulary", "trigram_counts", "lm_kn.ngrams"]
    ]
    queries += ["from ngram_counts('MAIN', 5) order by all", "select name, is_stale from models"]
    queries += ["select source, metadata->>'year', words from documents order by all"]
    assert ask(*queries) == [same(rows(store, query)) for query in queries]


def test_the_macros_of_jobs(ask, store):
    queries = [
        "from find('main', 'On the *')",
        "from find('later', 'a b')",
        "from next_unbounded('main', 'He sat on the')",
        "from collocations('main', min_count := 2)",
        "from keywords('main', 'main')",
        "from trend('main', ['we sat'], 'year')",
        "with words as (select 'We sat on the bank of the river. Mr. Lee ran.' as n)"
        " from overlap('main', 'words', 'n', n := 3)",
        "select rescored(-1, -2, 3, 0.5, 0.25)",
    ]
    assert ask(*queries) == [same(rows(store, query)) for query in queries]


@pytest.mark.slow
def test_an_attached_store_never_reads_the_one_in_front(ask, path, tmp_path):
    other = shutil.copy(path, tmp_path / "other.duckdb")
    with lmdb_sql.connect(other) as store:
        store.import_texts(["The end."], corpus="main")
        expected = store.train("main", model="kn", order=4).prob("end", "the")
    _, prob, counts, _, after_use = ask(
        f"attach '{other}' as other (read_only)",
        "select other.lm_kn.prob('end', 'the')",
        "from other.ngram_counts('main', 2)",
        "use other",
        "select lm_kn.prob('end', 'the')",
    )
    assert "does not exist" in prob
    assert "does not exist" in counts
    assert after_use == same([[expected]])


def test_every_view_and_macro_has_a_comment(store):
    ours = "database_name = current_database() and not internal"
    comments = rows(
        store,
        f"select view_name, comment from duckdb_views() where {ours}"
        f" union all select function_name, comment from duckdb_functions() where {ours}",
    )
    assert len(comments) > 40
    assert [name for name, comment in comments if not comment] == []


def test_a_group(ask, store):
    group, table = store.model("parts"), reviews("text")
    member, labels = group.member("last"), group.classify_many(TEXTS)["label"].to_pylist()
    scalar, whole, one, scores, words = ask(
        table,
        "select lm_parts.classify(text) from reviews order by id",
        "select label from lm_parts.classify_table('reviews', 'text')",
        "from lm_parts.classify('he said', k := 2)",
        "select lm_parts.score('we sat', label := label) from lm_parts.labels order by label",
        "from lm_parts.next_words('we', label := 'last')",
    )[1:]
    assert scalar == whole == [[label] for label in labels]
    assert one == same(row[:3] for row in group.classify("he said", all=True))
    assert scores == same([group.member(label).score("we sat")] for label in group.labels)
    assert words == same(member.next_words("we"))
