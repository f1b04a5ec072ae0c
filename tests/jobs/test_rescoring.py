import json
import math
import random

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
        (ROWS.replace("score", "cost"), "`score_column=`"),
        (ROWS.replace("id,", "key,"), "`id_column=`"),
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


@pytest.mark.parametrize(
    ("said", "heard", "rate"),
    [
        ("Recognize SPEECH", "recognize Speech", 0),
        ("hello STRASSE caf\u00e9", "hello stra\u00dfe cafe\u0301", 0),
        ("didn’t “re\u2011cog\xadnize”", 'didn\'t "re-cognize"', 0),
        ("we'll go", "well go", 1 / 2),
        ("今天下雨了", "今天 下雪", 2 / 5),
        ("我用 iPhone 打字", "我用iphone大字", 1 / 5),
        ("コーヒーをください", "コーヒをください", 1 / 9),
        ("ฝนตก", "ฝนตา", 1 / 4),
        ("비가 온다", "비가 왔다", 1 / 2),
    ],
)
def test_errors_ignore_case_and_go_by_character_without_spaces(model, write, said, heard, rate):
    file = write("lists.json", json.dumps([{"input": [heard], "output": said}]))
    assert jobs.rescore(model, file, alpha=0).wer_oracle == rate


def lists_where(model_is_right):
    """The recogniser narrowly prefers one hypothesis, and the model the other."""
    return [
        {
            "input": [f"n{place:02} speech recognize", f"n{place:02} recognize speech"],
            "score": [-1, -1.1],
            "output": f"n{place:02} {'recognize speech' if is_right else 'speech recognize'}",
        }
        for place, is_right in enumerate(model_is_right)
    ]


@pytest.mark.parametrize("is_right", [True, False])
def test_without_weights_the_references_decide_how_far_to_trust_the_model(model, write, is_right):
    file = write("lists.json", json.dumps(lists_where([is_right] * 20)))
    result = jobs.rescore(model, file)
    assert (result.wer_before, result.wer_after) == (2 / 3 * is_right, 0)
    assert jobs.rescore(model, file, alpha=result.alpha, beta=result.beta).wer_after == 0


def test_no_list_is_ranked_by_weights_that_saw_its_reference(model, write, caplog):
    # Each fold holds two lists of one kind, so without it the other kind is the majority.
    lists = lists_where([True, False] * 10)
    random.Random(1).shuffle(lists)
    file = write("lists.json", json.dumps(lists))
    assert jobs.rescore(model, file).wer_after == 2 / 3
    assert jobs.rescore(model, file, tune=file).wer_after == 1 / 3
    assert "flatters" in caplog.text


@pytest.mark.parametrize(
    ("size", "weights", "message"),
    [(19, {}, "`tune=` .* `alpha=`.* has 19"), (20, {"beta": 1}, "`beta=` goes with `alpha=`")],
)
def test_there_is_no_default_weight(model, write, size, weights, message):
    file = write("lists.json", json.dumps(lists_where([True] * size)))
    with pytest.raises(lmdb_sql.UsageError, match=message):
        jobs.rescore(model, file, **weights)


@pytest.mark.slow
def test_unknown_words_are_shown_and_stop_the_ranking_once_they_are_most(cli, path, write):
    cli("import", path, "-", "--tokenizer", "whitespace", stdin="the tide is out")
    cli("train", path)

    def lists(*texts):
        return "rescore", path, write("lists.json", json.dumps([{"input": texts}])), "--alpha", 1

    assert [row["oov"] for row in cli.rows(*lists("the tide is out", "the tied is"))] == [0, 1]
    assert "knows them in lower case" in cli.error(*lists("THE TIDE", "TIED"))
    assert "another language" in cli.error(*lists(*["la marée est basse"] * 5))
    assert "4 of the 4 words are unknown" in cli(*lists("la marée est basse")).stderr


def test_the_word_error_rate_falls_on_atis(shared, store, write):
    train = json.loads((shared / "data/nbest/atis.train.json").read_text())
    store.import_texts(row["output"] for row in train[:-500])
    tune = write("dev.json", json.dumps(train[-500:]))
    model, test = store.train(), shared / "data/nbest/atis.test.json"
    result = jobs.rescore(model, test, tune=tune)
    assert result.wer_before == approx(0.0840, abs=5e-5)
    assert result.wer_oracle < result.wer_after <= 0.062
    assert jobs.rescore(model, test).wer_after <= 0.063


@pytest.mark.parametrize("score", ["", "\t-1.5"])
def test_kaldis_ids_are_not_cut_into_lists_by_size(model, write, score):
    file = write("text", f"u1-1 the fairy left{score}\nu1-2 the ferry left{score}")
    with pytest.raises(lmdb_sql.InputError, match=r"u1-1.*Leave out `list_size=`"):
        jobs.rescore(model, file, alpha=0, list_size=2)


@pytest.mark.parametrize(
    ("word", "is_doubted"), [("utt7", True), ("covid-19", True), ("1984", False), ("a", False)]
)
def test_what_may_be_an_id_is_a_word_with_a_notice(model, write, caplog, word, is_doubted):
    file = write("beams.txt", f"{word} hello\n{word} speech")
    assert jobs.rescore(model, file, alpha=0, list_size=2).ranked["words"].to_pylist() == [2, 2]
    assert ("scored as words" in caplog.text) == is_doubted


@pytest.mark.parametrize("marker", ["|0-1|", "|0-1,wa=0-0 1-1 ,total=-2.5|"])
def test_moses_s_segmentation_is_no_word(model, write, marker):
    file = write("nbest", f"0 ||| recognize {marker} speech |2-2|  ||| LM0= -9 ||| -1.5")
    [row] = jobs.rescore(model, file, alpha=1).ranked.to_pylist()
    assert (row["text"], row["words"], row["oov"]) == ("recognize speech", 2, 0)


@pytest.mark.parametrize("scale", [1, 1e6])
def test_tuned_weights_suit_any_scale_and_keep_clear_of_the_edge(model, write, scale):
    lists = [one | {"score": [-scale, -1.1 * scale]} for one in lists_where([True] * 20)]
    file = write("lists.json", json.dumps(lists))
    one_step_less = jobs.rescore(model, file, tune=file).alpha / 10**0.1
    assert jobs.rescore(model, file, alpha=one_step_less).wer_after == 0
