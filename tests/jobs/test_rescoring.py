import json
import math

import pytest
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs

ROWS = """id,text,score,reference
007,wreck a nice beach,-1,recognize speech
8,hello,-3,hello there
007,recognize speech,-2,recognize speech
8,,-2.5,hello there
"""
LISTS = [
    {"id": "007", "input": ["wreck a nice beach", "recognize speech"], "am_score": [-1, -2]},
    {"id": 8, "input": ["hello", ""], "am_score": [-3, -2.5]},
]


@pytest.fixture(scope="module")
def model():
    with lmdb_sql.connect() as store:
        store.import_texts(["recognize speech", "hello"] * 3)
        yield store.train()


def test_both_layouts_are_ranked_by_the_weighted_sum(model, write):
    result = jobs.rescore(model, write("rows.csv", ROWS), alpha=2, beta=0.5)
    best = result.ranked.to_pylist()[0]
    assert (best["id"], best["rank"], best["rank_before"]) == ("007", 1, 2)
    assert best["total"] == approx(-2 + 2 * math.log(10) * model.score("recognize speech") + 1)
    # Of 4 words: 4 + 2 errors before, and only "there" is missing after.
    assert result[3:] == (6 / 4, 1 / 4, 1 / 4)
    lists = jobs.rescore(model, write("lists.json", json.dumps(LISTS)), alpha=2, beta=0.5)
    assert (lists.ranked, lists.wer_after) == (result.ranked.drop(["errors", "reference"]), None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS.replace("-3", '"-3,5"'), "row 3 is not a number"),
        (ROWS.replace("score", "cost"), "--score-column"),
        (ROWS.replace("id,", "key,"), "--id-column"),
        (ROWS.replace("-2,recognize", "-2,wreck"), "second reference"),
        (ROWS.replace("hello there", ""), "list 8 has no reference"),
        (ROWS.replace("reference", "note"), "needs references"),
    ],
    ids=range(6),
)
def test_refusals(model, write, content, message):
    file = write("rows.csv", content)
    with pytest.raises(lmdb_sql.InputError, match=message):
        jobs.rescore(model, file, tune=file)


def test_the_word_error_rate_falls_on_atis(shared, store, write):
    train = json.loads((shared / "data/nbest/atis.train.json").read_text())
    store.import_texts(row["output"] for row in train[:-500])
    tune = write("dev.json", json.dumps(train[-500:]))
    result = jobs.rescore(store.train(), shared / "data/nbest/atis.test.json", tune=tune)
    assert result.wer_before == approx(0.0840, abs=5e-5)
    assert result.wer_oracle < result.wer_after <= 0.064
