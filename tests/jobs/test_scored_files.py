import csv
import json
from datetime import datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import lmdb_sql
from lmdb_sql import jobs

TEXTS = ["a b c", "=b a\x07", None, "zebra", "a b"]
ADDED = ["log10_prob", "tokens", "oov", "perplexity"]


@pytest.fixture(scope="module")
def model():
    with lmdb_sql.connect() as store:
        store.import_texts(["a b c", "a b"])
        yield store.train()


def test_parquet_keeps_its_types_and_its_order(model, tmp_path, monkeypatch):
    monkeypatch.setattr("lmdb_sql.text.batches.BATCH_TOKENS", 3000)
    size = 2505
    table = pa.table(
        {
            "id": pa.array(range(size), pa.uint16()),
            "body": TEXTS * (size // 5),
            "price": [Decimal("1.10")] * size,
            "seen": pa.array([datetime(2020, 1, 2)] * size, pa.timestamp("ms", "UTC")),
            "tags": [{"kinds": ["x"]}] * size,
        }
    )
    parquet.write_table(table, tmp_path / "in.parquet", row_group_size=700)
    jobs.score_file(model, tmp_path / "in.parquet", tmp_path / "out.parquet", text_column="body")
    found = parquet.read_table(tmp_path / "out.parquet")
    assert found.drop_columns(ADDED) == parquet.read_table(tmp_path / "in.parquet")
    assert found.select(ADDED) == model.score_many(table["body"]).select(ADDED)


def read_back(file):
    if file.suffix == ".parquet":
        return parquet.read_table(file).to_pylist()
    if file.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(file, data_only=True).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    if file.suffix == ".json":
        return json.loads(file.read_text())
    with file.open(newline="") as text:
        return list(csv.DictReader(text))


@pytest.mark.parametrize(
    ("form", "formula"),
    [("csv", "'=b a\x07"), ("json", TEXTS[1]), ("parquet", TEXTS[1]), ("xlsx", "=b a_x0007_")],
)
def test_records_of_any_shape_go_to_any_format(model, write, form, formula):
    records = [{"id": "007", "text": text} for text in TEXTS] * 300 + [{"id": 1, "late": "yes"}]
    file = write("in.jsonl", "\n".join(map(json.dumps, records)))
    assert jobs.score_file(model, file, file.with_suffix(f".{form}"), buckets="30,60") == 1501
    found = read_back(file.with_suffix(f".{form}"))
    assert list(found[0]) == [
        "id",
        "text",
        "late",
        *ADDED,
        "adjusted_perplexity",
        "repeated",
        "bucket",
    ]
    assert (found[0]["id"], found[1]["text"], found[-1]["late"]) == ("007", formula, "yes")
    # Four texts with a score, a quarter each: the cuts fall on the second and the third.
    ranked = sorted(
        (float(row["adjusted_perplexity"]), row["bucket"]) for row in found[:5] if row["bucket"]
    )
    assert [bucket for _, bucket in ranked] == ["head", "head", "middle", "tail"]


def test_spaces_and_rows_of_empty_cells_are_kept(model, write):
    content = 'id,text,note\n1,   a b,  \n,,\n\n3,"b, ""a"", ", x\n'
    file = write("in.csv", content)
    jobs.score_file(model, file, file.with_name("out.csv"))
    found = [list(row.values())[:3] for row in read_back(file.with_name("out.csv"))]
    assert found == [["1", "   a b", "  "], ["", "", ""], ["3", 'b, "a", ', " x"]]


def test_parquet_without_rows_keeps_its_columns(model, tmp_path):
    parquet.write_table(pa.table({"id": [1], "text": ["a"]}).slice(0, 0), tmp_path / "in.parquet")
    assert jobs.score_file(model, tmp_path / "in.parquet", tmp_path / "out.parquet") == 0
    assert parquet.read_schema(tmp_path / "out.parquet").names == ["id", "text", *ADDED]


def test_a_clash_names_the_prefix(model, write):
    file = write("in.csv", "text,Tokens\na b,mine\n")
    output = file.with_name("out.csv")
    with pytest.raises(lmdb_sql.UsageError, match="`column_prefix=`"):
        jobs.score_file(model, file, output)
    jobs.score_file(model, file, output, column_prefix="lm_")
    assert [(row["Tokens"], row["lm_tokens"]) for row in read_back(output)] == [("mine", "3")]


@pytest.mark.slow
def test_no_output_takes_the_place_of_an_input(cli, path, write):
    source, other = write("source.csv", "text\na b\n"), write("other.csv", "text\nb a\n")
    cli("import", path, source)
    cli("train", path)
    for arguments in [
        ["ngrams", path, "--output", source],
        ["export-arpa", path, source],
        ["explain", path, "a", "--html", source],
        ["score", path, "--file", other, "--output", other],
        ["explain", path, "--file", other, "--output", other],
        ["estimate", "-o", 2, "--text", other, "--arpa", other],
    ]:
        assert "is an input" in cli.error(*arguments)
    assert source.read_text() + other.read_text() == "text\na b\ntext\nb a\n"


def test_every_token_of_a_file(model, write, monkeypatch):
    monkeypatch.setattr("lmdb_sql.text.batches.BATCH_TOKENS", 3)
    found = pa.concat_tables(jobs.explain_files(model, write("in.json", json.dumps(TEXTS))))
    assert found.to_pylist() == [
        {"item": item} | factor._asdict()
        for item, text in enumerate(TEXTS, 1)
        for factor in (model.explain(text) if text else [])
    ]


@pytest.mark.slow
def test_scoring_the_training_text_points_to_outliers(cli, path, write):
    cli("import", path, write("old.txt", "a b\n"))
    cli("train", path)
    cli("import", path, write("new.txt", "b a\n"))
    for command in (["score", path, "--file"], ["perplexity", path]):
        assert "outliers" in cli(*command, write("copy.txt", "a b\r\n")).stderr
        assert "outliers" not in cli(*command, path.with_name("new.txt")).stderr


@pytest.mark.slow
def test_a_cell_scores_alike_with_and_without_output(store, write):
    store.import_texts(["a b", " a"], tokenizer="chars")
    model = store.train()
    file = write("in.csv", 'id,text\n1,  a b\n2," a"\n3,  \n4, "a, b"\n5,"a\nb"\n')
    jobs.score_file(model, file, file.with_name("out.json"), lines="wrapped")
    found = read_back(file.with_name("out.json"))
    assert [row["text"] for row in found] == ["  a b", " a", "  ", "a, b", "a\nb"]
    [scores] = model.score_files(file, lines="wrapped")
    assert [row["log10_prob"] for row in found] == scores["log10_prob"].to_pylist()
    assert scores["text"].to_pylist() == ["a b", " a", None, "a, b", "a b"]


def test_a_wrapped_cell_is_scored_as_imported_and_a_string_as_given(model, write):
    text = "a b c " * 11 + "a\nb c."
    [scores] = model.score_files(write("in.jsonl", json.dumps(text)))
    assert (
        scores["log10_prob"][0].as_py() == model.score(text.replace("\n", " ")) != model.score(text)
    )
