"""The size of a model as a model file: as `info` gives it, and as `prune` fits it."""

import gzip
import json
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest

import lmdb_sql


def documents(seed, count):
    rng = Random(seed)
    words = [f"{'wÉ'[place % 7 == 3]}{place}" for place in range(300)]
    weights = [1 / rank for rank in range(1, 301)]
    texts = [" ".join(rng.choices(words, weights, k=12)) + "." for _ in range(count)]
    return pa.table({"text": texts, "kind": [rng.choice("abc") for _ in texts]})


def fill(store):
    store.import_table(documents(1, 600), corpus="main")
    store.train(order=4)


@pytest.fixture
def filled(made_once, path):
    with lmdb_sql.connect(made_once(path, fill)) as store:
        yield store


def compiled_size(store, name, folder):
    store.model(name).compile(folder / "model.lm")
    return (folder / "model.lm").stat().st_size


def assert_sizes_are_those_of_the_files(store, folder):
    models = [row for row in store.info().to_pylist() if row["kind"] == "model"]
    excess = {m["name"]: m["file_bytes"] - compiled_size(store, m["name"], folder) for m in models}
    assert excess
    assert all(0 <= one < 300 for one in excess.values()), str(excess)


@pytest.mark.slow
def test_info_gives_the_size_of_every_kind_of_model(filled, tmp_path, write):
    filled.train(model="unigrams", order=1)
    filled.train(model="counted", smoothing="mle", order=2)
    filled.train(model="cut", prune="0,1")
    filled.mix(["cut", "unigrams"], into="mixed", weights=[0.5, 0.5])
    filled.import_table(documents(2, 90), corpus="cased", keep_case=True)
    filled.train("cased", by="kind", order=2)
    arpa = "\\data\\\nngram 1=3\n\\1-grams:\n-inf <s>\n-300 </s>\n-1 <unk>\n\\end\\\n"
    filled.import_arpa(write("extreme.arpa", arpa), model="extreme")
    assert filled.info().column_names[-1] == "file_bytes"
    assert_sizes_are_those_of_the_files(filled, tmp_path)


@pytest.mark.parametrize("name", ["0001", "0002"])
@pytest.mark.slow
def test_older_models_get_their_sizes(name, path, tmp_path):
    packed = Path(__file__).parents[1] / "stores" / f"{name}.duckdb.gz"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    with lmdb_sql.connect(path) as store:
        assert_sizes_are_those_of_the_files(store, tmp_path)


@pytest.mark.parametrize(("given", "most"), [("40kB", 40_000), ("0.125 MiB", 2**17)])
def test_a_model_is_pruned_to_just_below_a_size(filled, tmp_path, given, most):
    filled.prune("main", into="small", max_size=given)
    assert 0.99 * most < compiled_size(filled, "small", tmp_path) <= most
    options = filled.sql("select options from models where name = 'small'")[0][0].as_py()
    filled.prune("main", into="same", entropy=json.loads(options)["entropy"])
    small, same = (filled.sql(f"from lm_{name}.ngrams order by all") for name in ("small", "same"))
    assert small == same


@pytest.mark.slow
def test_a_model_that_fits_loses_nothing(filled):
    pruned = filled.prune("main", into="all", max_size=10**9)
    assert pruned.ngram_counts == filled.model("main").ngram_counts


@pytest.mark.slow
def test_refresh_and_remove_fit_the_size_again(filled, tmp_path):
    filled.prune("main", into="small", max_size=60_000)
    filled.import_table(documents(3, 600), corpus="main")
    assert filled.refresh() == ["main", "small"]
    assert 59_400 < compiled_size(filled, "small", tmp_path) <= 60_000
    filled.remove(corpus="main", where="metadata->>'kind' <> 'a'")
    assert 59_400 < compiled_size(filled, "small", tmp_path) <= 60_000
    assert_sizes_are_those_of_the_files(filled, tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-size", "5kB"], "cannot fit in 5,000 bytes"),
        (["--max-size", "-1"], "--max-size is a size such as"),
        (["--max-size", "1MB", "--entropy", 0], "Give either"),
        ([], "Give either"),
    ],
)
@pytest.mark.slow
def test_bad_sizes_are_refused(cli, made_once, path, arguments, message):
    assert message in cli.error("prune", made_once(path, fill), "--into", "small", *arguments)
    assert [row["name"] for row in cli.rows("info", path)] == ["main", "main"]
