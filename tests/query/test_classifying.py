import gzip
import json
import logging
import math
from collections import defaultdict
from pathlib import Path
from random import Random

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import lmdb_sql
from lmdb_sql import NotFoundError, QueryError, UsageError

REVIEWS = [
    ("good", "A fine, warm film."),
    ("good", "Warm and funny. A fine cast!"),
    ("good", "The film is funny"),
    ("bad", "A dull film, 2 hours long."),
    ('=bad\'s "twin" 🐋', "Dreadful"),
]
TEXTS = [
    "a fine film",
    "Dull. Dull and long",
    "dreadful zebra",
    "",
    None,
    "Привет, 2!",
    "!",
    "a " * 70,
]


def fill(store):
    store.import_table(pa.table(list(zip(*REVIEWS, strict=True)), ["label", "text"]))
    store.train(by="label", order=2)


def calibration_error(found):
    gaps = defaultdict(float)
    for row in found:
        prob = row["predicted_prob"] or 0
        gaps[min(int(10 * prob), 9)] += (row["predicted_label"] == row["label"]) - prob
    return sum(map(abs, gaps.values())) / len(found)


@pytest.fixture
def file(made_once, path):
    return made_once(path, fill)


@pytest.fixture(scope="module")
def reviews():
    with lmdb_sql.connect() as store:
        fill(store)
        yield store


def test_bayes_rule_over_the_known_words(reviews):
    group, text = reviews.model(), "a dull zebra film"
    likelihoods = {
        label: math.prod(
            factor.prob
            for factor in group.member(label).explain(text, eos=False)
            if not factor.is_oov
        )
        ** (3**-0.2)  # The trust in three words, for want of held-out text.
        for label in group.labels
    }
    for uniform, priors in [(True, {}), (False, {"good": 3})]:
        joint = {label: value * priors.get(label, 1) for label, value in likelihoods.items()}
        found = group.classify(text, all=True, uniform=uniform)
        assert {one.label: one.prob for one in found} == approx(
            {label: value / sum(joint.values()) for label, value in joint.items()}
        )
        assert found[0] == group.classify(text, uniform=uniform)
    assert group.classify(text, uniform=True, explain=True).words[0] == "dull"


def test_text_without_evidence_gets_no_label(reviews):
    found = reviews.model().classify_many(TEXTS, all=True)
    empty = found.filter(found["label"].is_null())
    assert empty.to_pylist() == [
        {"text": text, "label": None, "prob": None} for text in ["", None, "Привет, 2!"]
    ]


@pytest.mark.parametrize(
    ("tokenizer", "smoothing"), [("words", "katz"), ("chars", "kneser-ney"), ("words", "mle")]
)
def test_sql_python_and_the_command_line_agree(cli, path, write, tokenizer, smoothing):
    with lmdb_sql.connect(path) as store:
        table = pa.table(list(zip(*REVIEWS, strict=True)), ["label", "text"])
        store.import_table(table, tokenizer=tokenizer)
        group = store.train(by="label", smoothing=smoothing, order=2)
        expected = [approx(row) for row in group.classify_many(TEXTS).to_pylist()]
        start, values = "with label as (select unnest($texts) as text)", {"texts": TEXTS}
        found = store.sql(f"{start} from lm_main.classify_table('label', 'text')", values)
        assert found.to_pylist() == expected
        labels = store.sql(f"{start} select lm_main.classify(text) from label", values)[0]
        assert labels == found["label"]
        for text in ("a fine film", ""):
            rows = store.sql(
                "from lm_main.classify(?, k := 9, uniform := true)", [text]
            ).to_pylist()
            every = group.classify_many([text], all=True, uniform=True).to_pylist()
            assert rows == [approx(row) for row in every]
    lines = write("texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    assert cli.rows("classify", path, "--file", lines) == expected


def test_a_file_with_the_field_is_marked_and_keeps_its_own_labels(cli, file, write, tmp_path):
    given = write(
        "test.csv", "Label,text\ngood,fine\nbad,warm and funny\nnew,fine\n,fine\nbad,zz\n"
    )
    report = cli("classify", file, "--file", given, "--output", tmp_path / "out.parquet").stderr
    assert "The accuracy is 25.0%: 1 of 4 texts." in report
    assert "1  'bad' taken for 'good'" in report
    assert "1  'bad' got no label" in report
    assert "no member for 1 label, such as 'new'" in report
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert list(written) == ["Label", "text", "predicted_label", "predicted_prob"]
    cli("classify", file, "--file", given, "--all", "--explain", "--output", tmp_path / "all.csv")
    written = pd.read_csv(tmp_path / "all.csv")
    assert list(written["text"]) == [*["fine"] * 3, *["warm and funny"] * 3, *["fine"] * 6, "zz"]
    assert "'=bad's \"twin\" 🐋" in set(written["predicted_label"])


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_comes_back_as_its_own_kind(reviews, kind):
    frame = kind({"label": [7, 8, 9], "body": ["fine", None, "dull long"]})
    if kind is pd.DataFrame:
        frame.index = ["z", "z", "a"]
    group, texts = reviews.model(), ["fine", None, "dull long"]
    member = group.member("good")
    for found, expected, names in [
        (group.classify_many(frame, "body"), group.classify_many(texts), ["predicted_label"]),
        (member.score_many(frame, text_column="body"), member.score_many(texts), ["log10_prob"]),
    ]:
        assert type(found) is type(frame)
        assert getattr(found, "index", None) is None or list(found.index) == ["z", "z", "a"]
        assert pa.table(found).column_names[:3] == ["label", "body", *names]
        assert pa.table(found)[2].to_pylist() == expected[1].to_pylist()
    assert list(pa.table(group.classify_many(frame, "body", all=True))[0].to_pylist()) == [
        *[7, 7, 7, 8, 9, 9, 9]
    ]
    with pytest.raises(UsageError, match="already has a column label"):
        group.classify_many(frame, "body", column_prefix="")
    with pytest.raises(lmdb_sql.InputError, match="The columns are: 'label', 'body'"):
        member.score_many(frame)


@pytest.mark.slow
def test_a_missing_label_or_field_is_named(reviews, cli, file):
    group = reviews.model()
    with pytest.raises(UsageError, match=r"Say which with `label=`: .*'bad', 'good'"):
        group.score("a film")
    with pytest.raises(NotFoundError, match="has no label 'Good'"):
        group.member("Good")
    for call in ["score('a')", "prob('a', label := 'Good')"]:
        with pytest.raises(QueryError, match="`labels` lists them"):
            reviews.sql(f"select lm_main.{call}")
    with pytest.raises(UsageError, match=r"no field 'stars'\. `by=` can be: 'label', source"):
        reviews.train(by="stars", model="other")
    with pytest.raises(UsageError, match="cannot be pruned"):
        reviews.prune(into="small", entropy=0)
    assert "Say which with --label" in cli.error("next", file, "a")
    assert cli.rows("next", file, "a", "--label", "bad")[0]["word"] == "dull"
    cli("train", file, "--model", "plain")
    assert "takes no --label" in cli.error("score", file, "a", "--model", "plain", "--label", "x")
    assert "Train one with --by" in cli.error("classify", file, "a", "--model", "plain")
    assert "takes no label" in cli.error("sql", file, "select lm_plain.score('a', label := 'x')")
    cli("remove", file, "--model", "main", "--yes")
    assert cli.rows("sql", file, "from duckdb_schemas() where schema_name = 'lm_main'") == []


@pytest.mark.slow
def test_labels_are_text_however_they_were_typed(store, write):
    values = [1, 1.0, "\xa01\t", True, "", None, "é", "e\u0301"]
    rows = "".join(json.dumps({"a/~b": value, "text": "word"}) + "\n" for value in values)
    store.import_files([write("rows.jsonl", rows), write("note.txt", "Other words.")])
    group = store.train(by="a/~b")
    assert store.sql("select label, documents from lm_main.labels").to_pydict() == {
        "label": ["1", "true", "é"],
        "documents": [3, 1, 2],
    }
    assert [group.member(value).label for value in (1.0, True)] == ["1", "true"]
    assert store.sql("select lm_main.prob('word', label := 1.0)")[0][0].as_py() > 0
    assert [name[-8:] for name in store.train(by="source", model="files").labels] == [
        "note.txt",
        "ws.jsonl",
    ]


@pytest.mark.slow
def test_the_order_is_chosen_on_held_out_text_and_again_on_refresh(store, caplog):
    """Both labels have the same words, and differ only in which follows which."""
    rng = Random(1)

    def rows(count):
        for number in range(count):
            step, start = number % 2 + 1, rng.randrange(7)
            words = [f"w{(start + step * place) % 7}" for place in range(rng.randint(3, 30))]
            yield {"step": step, "text": " ".join(words)}

    store.import_table(pa.Table.from_pylist(list(rows(10))), tokenizer="whitespace")
    assert store.train(by="step").order == 1
    assert "too little text" in caplog.text
    store.import_table(pa.Table.from_pylist(list(rows(300))))
    with caplog.at_level(logging.INFO, "lmdb_sql"):
        assert store.refresh() == ["main"]
    assert "Chose order 2" in caplog.text
    assert store.model().classify("w1 w3 w5").label == "2"


@pytest.mark.slow
def test_prob_is_humble_where_held_out_text_shows_nothing(store):
    rng = Random(2)
    texts = [" ".join(f"w{rng.randrange(300)}" for _ in range(40)) for _ in range(700)]
    store.import_table(pa.table({"text": texts[:600], "coin": [0, 1] * 300}))
    probs = store.train(by="coin", order=1).classify_many(texts[600:])["prob"].to_numpy()
    assert probs.mean() < 0.56


@pytest.mark.slow
def test_a_script_without_spaces_is_not_asked_for_one(store):
    texts = {"en": "a b ab ba a b " * 20, "zh": "".join(map(chr, range(0x4E00, 0x4E80))) * 2}
    store.import_table(pa.table([[*texts], [*texts.values()]], ["is", "text"]), tokenizer="chars")
    assert store.train(by="is").classify("\u4e41").label == "zh"
    assert store.sql("select lm_main.classify('\u4e41')")[0].to_pylist() == ["zh"]


def labels_by_every_route(store, texts):
    found = store.model().load().classify_many(texts)
    start, values = "with given as (select unnest($texts) as text)", {"texts": texts}
    rows = store.sql(f"{start} from lm_main.classify_table('given', 'text')", values).to_pylist()
    assert rows == [approx(row) for row in found.to_pylist()]
    assert store.model().classify_many(texts) == found
    assert store.sql(f"{start} select lm_main.classify(text) from given", values)[0] == found[1]
    return found.to_pydict()


@pytest.mark.parametrize(
    ("tokenizer", "written"), [("chars", str), ("whitespace", str), ("chars", str.upper)]
)
@pytest.mark.slow
def test_capitals_change_neither_label_nor_prob(store, tokenizer, written):
    texts = {"de": "die Tür ist zu und die Küche ist leer", "en": "the door of the DIY shop is IT"}
    table = pa.table([[*texts], [*map(written, texts.values())]], ["is", "text"])
    store.import_table(table, tokenizer=tokenizer)
    store.train(by="is", order=3)
    found = labels_by_every_route(store, ["die Tür", "die tür", "DIE TÜR", "Die Tür", "dIE tÜr"])
    assert found["label"] == ["de"] * 5
    assert len(set(found["prob"])) == 1


@pytest.mark.parametrize(
    ("other", "options"),
    [("COME HERE", {"tokenizer": "whitespace"}), ("Come here", {"keep_case": True})],
)
@pytest.mark.slow
def test_case_is_evidence_where_labels_differ_by_it_or_it_was_kept(store, other, options):
    store.import_table(pa.table({"is": ["a", "b"], "text": ["come here now", other]}), **options)
    store.train(by="is", order=1)
    assert labels_by_every_route(store, ["come", other[:4], "NOW"])["label"] == ["a", "b", "a"]


@pytest.mark.slow
def test_prob_is_calibrated_among_a_thousand_labels(store):
    """Each label has three words of its own, but half of the texts use those of another."""
    rng = Random(3)

    def rows(labels):
        for label in labels:
            topic = label if rng.random() < 0.5 else rng.randrange(1000)
            # Copies of a text would all be held out together.
            filler = f"x{rng.randrange(50)}"
            yield {"label": str(label), "text": f"a{topic} b{topic} c{topic} {filler}"}

    store.import_table(pa.Table.from_pylist(list(rows([*range(1000)] * 8))), tokenizer="whitespace")
    group = store.train(by="label", order=1, smoothing="witten-bell")
    [calibration] = store.sql(f"from {group.backend.record.schema}.calibration").to_pylist()
    assert calibration["held_out"] > 500
    found = group.classify_many(pa.Table.from_pylist(list(rows(range(1000))))).to_pylist()
    assert calibration_error(found) < 0.1


def fill_mislabelled(store):
    """Half of the texts have the words of a label drawn by chance. Gives 1,000 more such texts."""
    rng = Random(4)
    # The label 0 has a fifth of the documents.
    labels = [*range(200)] + [0] * 49

    def rows(times):
        for label in labels * times:
            topic = label if rng.random() < 0.5 else rng.choice(labels)
            words = [f"w{topic}x{rng.randrange(4)}" for _ in range(rng.randint(3, 12))]
            yield {"label": str(label), "text": " ".join([*words, f"c{rng.randrange(200)}"])}

    store.import_table(pa.Table.from_pylist(list(rows(10))), tokenizer="whitespace")
    store.train(by="label", order=1)
    return pa.Table.from_pylist(list(rows(5))[:1000])


@pytest.fixture(scope="module")
def mislabelled():
    with lmdb_sql.connect() as store:
        yield store, fill_mislabelled(store)


@pytest.mark.slow
def test_prob_stays_low_where_half_of_the_labels_are_wrong(mislabelled):
    store, table = mislabelled
    found = store.model().classify_many(table).to_pylist()
    assert calibration_error(found) < 0.06
    assert max(row["predicted_prob"] for row in found) < 0.7


@pytest.mark.parametrize("uniform", [False, True])
@pytest.mark.slow
def test_sql_and_python_mix_in_the_same_prior(mislabelled, uniform):
    store, table = mislabelled
    texts = table["text"].to_pylist()[:20]
    labels_by_every_route(store, texts)
    found = store.model().classify_many(texts[5:6], all=True, uniform=uniform).to_pylist()
    rows = store.sql("from lm_main.classify(?, k := 200, uniform := ?)", [texts[5], uniform])
    assert rows.to_pylist() == [approx(row) for row in found]
    probs = [row["prob"] for row in found]
    assert probs == sorted(probs, reverse=True)
    assert sum(probs) == approx(1)
    common = next(row["prob"] for row in found if row["label"] == "0")
    assert 0.001 < common < 0.005 if uniform else common > 0.05


@pytest.mark.slow
def test_a_group_of_format_0002_answers_as_it_did(path):
    stores = Path(__file__).parents[1] / "stores"
    path.write_bytes(gzip.decompress((stores / "0002_group.duckdb.gz").read_bytes()))
    expected = json.loads((stores / "0002_group.json").read_text(encoding="utf-8"))
    texts = [row["text"] for row in expected[::3]]
    with lmdb_sql.connect(path) as store:
        found = store.model().classify_many(texts, all=True)
        assert found.to_pylist() == [approx(row) for row in expected]
        labels_by_every_route(store, texts)
        assert all(check.ok for check in store.check())


@pytest.mark.slow
def test_a_text_far_longer_than_the_trials_is_no_surer(store, shared):
    with gzip.open(shared / "data/prose/inaugural.jsonl.gz") as lines:
        speeches = pd.read_json(lines, lines=True)
    is_later = speeches["president"].duplicated()
    store.import_table(speeches[~is_later])
    found = store.train(by="president", order=1).classify_many(speeches[is_later])
    assert found["prob"].mean() <= (found["label"] == found["president"]).mean() + 0.1


@pytest.mark.parametrize(
    ("name", "tokenizer", "order", "least"),
    [("polarity", "words", 1, 0.775), ("languages", "chars", 5, 0.966)],
)
def test_accuracy_and_calibration_on_real_data(store, shared, name, tokenizer, order, least):
    store.import_files(shared / f"data/labelled/{name}.train.jsonl.gz", tokenizer=tokenizer)
    group = store.train(by="label")
    with gzip.open(shared / f"data/labelled/{name}.test.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    assert group.order == order
    for case in (str, str.upper, str.title):
        table = pa.Table.from_pylist([row | {"text": case(row["text"])} for row in rows])
        found = group.classify_many(table).to_pylist()
        assert sum(row["predicted_label"] == row["label"] for row in found) >= least * len(found)
        assert calibration_error(found) < 0.05
