"""What `correct` mends, and what it leaves alone."""

import gzip
import json
import random

import pandas as pd
import pyarrow.parquet as parquet
import pytest
from misspelling import Line, rates
from pytest import approx

import lmdb_sql
from lmdb_sql.query.near_words import EditCosts

SENTENCES = [
    "The captain came from the ship to the harbour.",
    "The whale swam away from the boat.",
    "She had to fill in a form.",
    "We don't know where the whale is.",
    "Il est très content de son café.",
    "Мы видели кита.",
    "Anna saw İstanbul, and a quick zebra jumped over my box.",
]


@pytest.fixture(scope="module")
def store():
    with lmdb_sql.connect() as opened:
        opened.import_texts(SENTENCES * 300)
        opened.train(order=3)
        yield opened


@pytest.fixture(scope="module")
def model(store):
    return store.model("main").load()


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        ("Teh captian came from the shpi.", "The captain came from the ship."),
        ("The whale swam away form the boat.", "The whale swam away from the boat."),
        ("Il est tres content de son cafe.", "Il est très content de son café."),
        ("The whale swamaway from the boat.", "The whale swam away from the boat."),
        ("The cap tain came from the har bour.", "The captain came from the harbour."),
        ("THE WAHLE SWAM AWAY.", "THE WHALE SWAM AWAY."),
        ("We don’t knwo where.", "We don’t know where."),
        ("We do’nt know where.", "We don’t know where."),
        ("Мы видили кита.", "Мы видели кита."),
        ("İstanbull, and a quick zebra", "İstanbul, and a quick zebra"),
        ("\ufeff “The  wahle\tswam”\r\n\r\nawya…\0", "\ufeff “The  whale\tswam”\r\n\r\naway…\0"),
        ("ﬁll in a fo\u200erm. The wahle swam", "ﬁll in a fo\u200erm. The whale swam"),
    ],
)
def test_what_is_mended(model, text, corrected):
    assert model.correct(text) == corrected


@pytest.mark.every_case
@pytest.mark.parametrize(
    "text",
    [
        *SENTENCES,
        "",
        "The captain came from Shipp to Harbor.",
        "The wahle@boat.com swam from www.shpi.com/teh to #teh, teh_boat or C:\\teh\\shpi.",
        "The wha1e swam 3rd from the SHPI or an iBoat.",
        "The whale swam 5 km or `teh` -shp wha\u200ble.",
        "The boat:\nBOAZ\n",
        "The whale's captain's boat.",
        "The 鲸 swam from the ßoat.",
        "The " + "whale" * 2000,
    ],
    ids=lambda text: text[:30],
)
def test_what_stays(model, text):
    assert model.correct(text) == text


def test_a_change_has_its_place_and_says_how_sure_it_is(model):
    text = "🐋 The wahle swam from the shoat."
    table = model.correct_many([text, None, ""])
    sure, unsure = table["changes"][0].as_py()
    assert sure == {"start": 6, "end": 11, "old": "wahle", "new": "whale", "prob": approx(1, 0.01)}
    assert text[unsure["start"] : unsure["end"]] == unsure["old"]
    assert 0.2 < unsure["prob"] < 0.95
    assert table.to_pylist()[1:] == [
        {"text": None, "corrected": None, "changes": None},
        {"text": "", "corrected": "", "changes": []},
    ]


def test_caution_spares_words(model):
    assert model.correct("away form the boat", caution=10) == "away form the boat"
    for caution in (-1, 11, float("nan"), "1", True):
        with pytest.raises(lmdb_sql.UsageError, match="from 0 to 10"):
            model.correct("a", caution=caution)


def test_a_store_corrects_as_a_loaded_model_does(store, model, monkeypatch):
    monkeypatch.setattr("lmdb_sql.store.stored.LOADING", float("inf"))
    texts = ["Teh whale swamaway form the har bour."]
    [stored], [loaded] = (one.correct_many(texts).to_pylist() for one in (store.model(), model))
    assert stored["corrected"] == loaded["corrected"] != texts[0]


def test_a_very_long_sentence_is_corrected_in_parts(model, monkeypatch):
    monkeypatch.setattr("lmdb_sql.query.correction._TOKENS_AT_ONCE", 10)
    assert model.correct("the wahle swam away " * 20) == "the whale swam away " * 20


def edits_between(one, other):
    """The distance with swaps of neighbours, by its recurrence."""
    table = {}
    for i in range(len(one) + 1):
        for j in range(len(other) + 1):
            ways = [i + j] if not (i and j) else [table[i - 1, j] + 1, table[i, j - 1] + 1]
            if i and j:
                ways.append(table[i - 1, j - 1] + (one[i - 1] != other[j - 1]))
            if i > 1 < j and one[i - 2 : i] == other[j - 2 : j][::-1]:
                ways.append(table[i - 2, j - 2] + 1)
            table[i, j] = min(ways)
    return table[len(one), len(other)]


def test_the_near_words_are_those_within_so_many_edits():
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("bcdf", k=rng.randint(1, 6))) for _ in range(200)})
    with lmdb_sql.connect() as opened:
        opened.import_texts([" ".join(words)])
        lookup = opened.train(order=1).load().backend.predictor.lookup()
    vocabulary, costs = lookup.vocabulary, EditCosts(*[1.0] * 7)
    for typed in rng.sample(words, 20):
        for edits in (1, 2):
            _, nodes, found = lookup.near([(typed, edits)], costs, False)
            word_ids = vocabulary.ids_by_alphabet[vocabulary.letter_trie.places[nodes, 0]]
            least = dict(sorted(zip(map(vocabulary.word, word_ids), found, strict=True))[::-1])
            for word in words:
                distance = edits_between(typed, word)
                if distance > edits:
                    assert word not in least
                elif distance < 2 or word[0] == typed[0]:
                    assert least[word] == distance, (typed, word)


@pytest.mark.slow
def test_a_model_of_tokens_between_spaces_corrects_prose_in_any_case():
    with lmdb_sql.connect() as opened:
        opened.import_texts(["THE WHALE SWAM AWAY , I KNOW"] * 300, tokenizer="whitespace")
        assert (
            opened.train().correct("The wahle swam awya, I know") == "The whale swam away, I know"
        )


@pytest.mark.slow
def test_tables_files_and_the_command(cli, path, write, model, tmp_path):
    frame = model.correct_many(pd.DataFrame({"id": [7], "query": ["the wahle"]}), "query")
    assert (list(frame), frame["corrected"][0]) == (
        ["id", "query", "corrected", "changes"],
        "the whale",
    )
    model.compile(file := tmp_path / "model.lm")
    assert "wahle → whale (100%)" in cli("correct", file, "the wahle swam").stdout
    assert cli.rows("correct", file, stdin="the wahle\n")[0]["changes"][0]["new"] == "whale"
    given = write("in.csv", "id,text\n007,the wahle\n008,\n")
    for name in ("out.csv", "out.parquet"):
        cli("correct", file, "--file", given, "--output", tmp_path / name)
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("007,the wahle,the whale,")
    assert parquet.read_table(tmp_path / "out.parquet")["changes"][0].as_py()[0]["old"] == "wahle"
    letter = write("in.txt", "  The wahle\r\n\r\n\tswam awya.")
    cli("correct", file, "--file", letter, "--output", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == b"  The whale\r\n\r\n\tswam away."
    assert "not plain text" in cli.error("correct", file, "--file", given, "--output", letter)
    cli("import", path, "-", stdin="The whale.")
    cli("train", path, "--smoothing", "mle")
    assert "another --smoothing" in cli.error("correct", path, "the wahle")


def test_the_error_rates_on_real_text(shared):
    def lines(name):
        return gzip.decompress((shared / "data" / name).read_bytes()).decode().splitlines()

    with lmdb_sql.connect() as opened:
        opened.import_texts(lines("corpora/books.train.txt.gz"), tokenizer="whitespace")
        books = opened.train(order=5).load()
        opened.import_files(shared / "data/prose/melville-moby_dick.txt", corpus="small")
        small = opened.train("small", order=5).load()
    for name, most_wrong, most_broken in [("books", 0.021, 0.004), ("holbrook", 0.072, 0.02)]:
        cases = [Line(**json.loads(line)) for line in lines(f"spelling/{name}.jsonl.gz")]
        corrected = books.correct_many([case.text for case in cases])["corrected"].to_pylist()
        wrong, broken = rates(cases, corrected)
        assert (wrong <= most_wrong, broken <= most_broken) == (True, True), (wrong, broken)
    clean = (shared / "data/prose/austen-persuasion.txt").read_text("utf-8")
    [changes] = small.correct_many([" ".join(clean.split())])["changes"].to_pylist()
    assert len(changes) < 0.005 * len(clean.split())
