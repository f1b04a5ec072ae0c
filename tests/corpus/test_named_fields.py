"""A condition names the fields of documents as if they were columns."""

import pyarrow as pa
import pytest
from helpers import rows

import lmdb_sql

TWEETS = """text,Airline,retweets,likes,zip,id,sent,is verified,words,score,day
a,United,10,9,007,1234567890123456789,2/24/2015 1:05 PM,true,x,1.5,03/04/2015
b,United,2,10,7,1234567890123456788,12/1/2015 11:00 AM,false,x,N/A,04/03/2015
c,Delta,3,,010,3,2/3/2015 9:30 AM,TRUE,y,0.5,04/04/2015
"""


@pytest.fixture(scope="module")
def tweets(tmp_path_factory):
    file = tmp_path_factory.mktemp("tweets") / "tweets.csv"
    file.write_text(TWEETS)
    with lmdb_sql.connect() as store:
        store.import_files(file)
        yield store


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("airline = 'United' and retweets > 2", "a"),
        ("retweets between 3 and 10 -- a comment", "ac"),
        ("likes > retweets", "b"),
        ("documents.retweets in (2, 3)", "bc"),
        ("zip = '007'", "a"),
        ("zip = 7", "ab"),
        ("zip like '0%' and retweets < 4", "c"),
        ("id = 1234567890123456789", "a"),
        ('"is verified"', "ac"),
        ("sent >= '2015-02-04' and hour(sent) > 12", "a"),
        ("starts_with(sent, '2/')", "ac"),
        ("sent is not null and sent < '2015-03-01' and sent < current_date", "ac"),
        ("month(strptime(day, '%d/%m/%Y')) = 4", "ac"),
        ("score < 1", "c"),
        ("metadata->>'Airline' = 'Delta' or metadata->>'$.zip' = '7'", "bc"),
        ("words = 1 and metadata->>'words' = 'y'", "c"),
        ("document_id in (select document_id from tokens where word = 'b') and likes > 1", "b"),
        ("score > retweets / 8", "ac"),
        ("score < likes", "a"),
        ("\"is verified\" = 'true'", "ac"),
        ("airline <> '{documents}'", "abc"),
    ],
)
def test_a_field_is_named_like_a_column(tweets, where, expected):
    assert "".join(tweets.ngrams(1, where=where)["word"].to_pylist()) == expected


@pytest.mark.parametrize(
    "where",
    [
        "airlin = 'United'",
        "metadata->>'airlin' = 'United'",
        "metadata->>'airline' = 'United'",
        "(metadata->'$.airlin') is null",
    ],
)
def test_an_unknown_field_is_an_error_that_names_the_near_ones(tweets, where):
    with pytest.raises(lmdb_sql.NotFoundError, match="Did you mean 'Airline'"):
        tweets.count("a", where=where)


def test_doubtful_values_get_a_message(tweets, caplog):
    with pytest.raises(lmdb_sql.UsageError, match="'03/04/2015' could have the day or the month"):
        tweets.count("a", where="day > '2015-03-20'")
    tweets.count("a", where="score > 1")
    assert "1 value other than numbers, such as 'N/A'" in caplog.text


def test_a_field_of_times_may_have_gaps_and_zones(store, caplog):
    days, zoned = (
        ["2/24/2015", "10/2/2015", "N/A"],
        ["2015-02-24 23:00:00-08", "2015-02-25 07:00:00+00", None],
    )
    packed = ["201502242335", "2015030112", "20150302120000"]
    store.import_table(pa.table({"text": [*"abc"], "day": days, "zoned": zoned, "packed": packed}))
    for where, expected in {
        "day >= '2015-03-01'": "b",
        "day = '2015-10-02'": "b",
        "zoned::timestamptz = '2015-02-25 07:00:00+00'": "ab",
    }.items():
        assert "".join(store.ngrams(1, where=where)["word"].to_pylist()) == expected
    assert "values other than times, such as 'N/A'" in caplog.text
    with pytest.raises(lmdb_sql.UsageError, match="both as text and by its type"):
        store.count("a", where="day < '2015-03-01' and day like '2/%'")
    months = store.ngrams(1, by="packed", per="month")["month"].to_pylist()
    assert months == ["2015-02", "2015-03", "2015-03"]


def test_a_model_outlives_the_field_that_its_condition_names(store):
    store.import_table(pa.table({"text": ["a", "b"], "year": [1999, 2001]}))
    store.import_texts(["c"])
    store.train(order=1, smoothing="mle", where="year is null or metadata->>'year' = '1999'")
    store.remove(where="year like '19%' or year like '20%'")
    store.import_texts(["d"])
    assert store.refresh() == ["main"]
    assert rows(store, "select word from lm_main.ngrams where word < 'e' and word > '@'") == [
        ("c",),
        ("d",),
    ]
