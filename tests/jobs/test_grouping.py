"""`by` and `per` on ngrams, keywords and trend."""

import pyarrow as pa
import pytest
from helpers import random_corpus

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.corpus.times import read_times

TEXTS = [" ".join(words) + "." for words in random_corpus(1, size=60, vocabulary=6)]


@pytest.fixture(scope="module")
def posts():
    table = {
        "text": TEXTS,
        "Shop": [[9, 10, 11, None][row % 4] for row in range(60)],
        "sent": [f"{1 + row % 20}/{1 + row % 2}/2024 {row % 3}:30" for row in range(60)],
    }
    with lmdb_sql.connect() as store:
        store.import_table(pa.table(table))
        yield store


@pytest.mark.parametrize(
    ("job", "options"),
    [
        (lmdb_sql.Store.ngrams, {"n": 2, "top": 3}),
        (lmdb_sql.Store.ngrams, {"n": 4, "top": None, "all": True}),
        (jobs.keywords, {"min_count": 2, "top": 2}),
        (jobs.keywords, {"min_count": 1, "top": None, "n": 2}),
    ],
)
def test_each_group_has_what_a_condition_gives(posts, job, options):
    expected = [
        {"Shop": shop} | row
        for shop in ["9", "10", "11"]
        for row in job(posts, where=f"shop = {shop}", **options).to_pylist()
    ]
    found = job(posts, by="shop", **options)
    assert found.column_names[0] == "Shop"
    assert found.to_pylist() == expected != []


def test_key_phrases_are_rated_among_the_phrases_of_their_length(store):
    store.import_texts(["a b a b"], corpus="here")
    store.import_texts(["b a b c d e"], corpus="there")
    found = jobs.keywords(store, corpus="here", n=2, min_count=2).to_pylist()
    # "a b" is two of three pairs here, and one of five there.
    assert [list(row.values())[:5] for row in found] == [["a b", 2, 1, 2e6 / 3, 1e6 / 5]]


@pytest.mark.parametrize(
    ("options", "name", "groups"),
    [
        ({"by": "sent", "per": "year"}, "year", ["2024"]),
        ({"by": "sent", "per": "month"}, "month", ["2024-01", "2024-02"]),
        # The other rows show that the day comes first.
        ({"by": "sent", "per": "day", "where": "source_row = 4"}, "day", ["2024-02-04"]),
        ({"by": "sent", "per": "week", "where": "source_row = 4"}, "week", ["2024-01-29"]),
        ({"by": "sent", "per": "hour", "where": "source_row = 2"}, "hour", ["2024-02-02 01:00"]),
        ({"by": "hour(sent) + shop // 11"}, "value", ["0", "1", "2", "3"]),
        ({"by": "source"}, "source", ["<table>"]),
    ],
)
def test_periods_and_expressions_make_groups(posts, options, name, groups):
    assert jobs.trend(posts, "w0", **options)[name].to_pylist() == groups


def test_times_are_read_as_exports_spell_them(store):
    spellings = {
        "2015-02-24 23:35:52": [
            "2015-02-24 23:35:52 -0800",
            "2015-02-24T23:35:52Z",
            "2015-02-24T23:35:52.000+05:30",
            "2015/2/24 11:35:52 PM",
            "Tue Feb 24 23:35:52 +0000 2015",
            "Tue, 24 Feb 2015 23:35:52 GMT",
            "24/Feb/2015:23:35:52 +0100",
            "February 24th, 2015 at 11:35:52\u202fpm",
            "2/24/15 23:35:52",
            "1424820952",
            "1424820952000",
        ],
        "2015-02-03 00:05:00": ["2/3/2015 12:05 AM", "03.02.2015 00:05"],
        "2015-02-01 00:00:00": ["2015-02", "Feb 2015", "20150201", "1-Feb-15"],
        "2015-01-01 00:00:00": ["2015", "2015.0"],
        None: ["soon", "2015-02-30", "17", "2015-02-24 25:61"],
    }
    expected = {value: time for time, values in spellings.items() for value in values}
    with store.database.working() as session:
        session.run("create temp table _lm_cells as select unnest($all) as value", all=[*expected])
        time = read_times(session, "sent").expression()
        assert dict(session.rows(f"select value, {time}::varchar from _lm_cells cells")) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2015", "04/04/2015"], "'03/04/2015' could have the day or the month first"),
        (["13/04/2015", "04/13/2015"], "day comes first in '13/04/2015', but not in '04/13/2015'"),
        (["soon", "later"], "needs times"),
    ],
)
def test_doubtful_times_get_a_message(store, values, message):
    store.import_table(pa.table({"text": ["a", "b"], "sent": values}))
    with pytest.raises(lmdb_sql.UsageError, match=message):
        store.ngrams(1, by="sent", per="month")


def test_the_commands_take_groups(cli, path, write):
    cli("import", path, write("a.csv", "text,sent\na a,03/04/2015\nb,04/03/2015\n"))
    by = ["--by", "strptime(sent, '%d/%m/%Y')", "--per", "month"]
    for command in (["ngrams", path, "-n", 1], ["keywords", path, "--min-count", 1]):
        found = [(row["month"], row["word"]) for row in cli.rows(*command, *by)]
        assert found == [("2015-03", "b"), ("2015-04", "a")]
    assert [row["count"] for row in cli.rows("trend", path, "a", *by)] == [0, 2]
    assert "--per needs --by" in cli.error("ngrams", path, "--per", "day")
    assert "Did you mean 'sent'" in cli.error("ngrams", path, "--by", "snt")
    assert "SRILM" in cli.error("ngrams", path, *by, "--output", path.with_name("a.counts"))


@pytest.mark.parametrize(
    ("call", "job", "options"),
    [
        ("find('main', 'w1 w0'", jobs.find, {"phrase": "w1 w0"}),
        ("next_unbounded('main', 'w1'", jobs.next_unbounded, {"context": "w1"}),
        ("collocations('main', min_count := 3", jobs.collocations, {"min_count": 3}),
        ("keywords('main', 'main'", jobs.keywords, {}),
        ("trend('main', ['w1'], 'Shop'", jobs.trend, {"phrases": "w1", "by": "Shop"}),
        ("overlap('main', 'asked', 'body', n := 3", jobs.overlap, {"texts": TEXTS[-1:], "n": 3}),
    ],
)
def test_a_macro_takes_a_slice(posts, call, job, options):
    found = posts.sql(
        "with early as (from documents where source_row <= 20), asked as (select $text as body)"
        f" from {call}, slice := 'early')",
        {"text": TEXTS[-1]},
    )
    expected = job(posts, where="source_row <= 20", **options)
    assert sorted(map(str, found.to_pydict().values())) == sorted(
        map(str, expected.to_pydict().values())
    )
    assert len(found)
