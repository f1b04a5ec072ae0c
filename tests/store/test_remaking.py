"""Removed text leaves the models too, all at once or not at all."""

import pyarrow as pa
import pytest
from helpers import rows

import lmdb_sql

SECRET = "metadata->>'kind' = 'secret'"
TABLE = pa.table(
    {
        "text": ["We sat on the bank.", "My card is zqxjkvw.", "We ate on the bank.", "We sat."],
        "kind": ["open", "secret", "open", "short"],
    }
)
MODELS = ["both", "kinds", "main", "other", "small"]


def fill(store, table=TABLE):
    store.import_table(table, name="notes")
    store.import_texts(["Other words here."], corpus="other")
    store.train("main", order=2), store.train("other", order=2)
    store.mix(["main", "other"], into="both", weights=[0.5, 0.5])
    store.prune("both", into="small", entropy=1e-9)
    store.train("main", model="kinds", by="kind", order=2)


def contents(store):
    listed = ["select * exclude (created_at) from models", "from vocabulary order by all"]
    listed += [f"from lm_{name}.ngrams order by all" for name in MODELS]
    return [rows(store, query) for query in listed]


def schemas(store):
    return rows(store, "select schema_name from duckdb_schemas() order by 1")


@pytest.mark.slow
def test_the_models_equal_those_of_a_store_that_never_had_the_text(path, made_once):
    with lmdb_sql.connect() as anew:
        fill(anew, TABLE.take([0, 2, 3]))
        expected = contents(anew)
    with lmdb_sql.connect(made_once(path, fill)) as store:
        removed = store.remove(corpus="main", where=SECRET)
        assert removed.remade_models == ("kinds", "main", "both", "small")
        assert contents(store) == expected
        assert all(check.ok for check in store.check())
        store.sql("set force_compression = 'uncompressed'")
        store.compact()
    assert (b"bank" in path.read_bytes(), b"zqxjkvw" in path.read_bytes()) == (True, False)


@pytest.mark.slow
def test_a_failure_in_the_last_model_leaves_the_text_and_all_models(path, made_once):
    def fail_late(step, done):
        if "small" in step:
            raise KeyboardInterrupt

    with lmdb_sql.connect(made_once(path, fill)) as store:
        before = contents(store), schemas(store)
        with pytest.raises(KeyboardInterrupt):
            store.remove(corpus="main", where=SECRET, progress=fail_late)
        assert (contents(store), schemas(store)) == before


@pytest.mark.slow
def test_a_model_without_text_is_named_in_the_question_and_goes(cli, path, made_once):
    made_once(path, fill)
    cli("train", path, "--corpus", "main", "--model", "cards", "--where", SECRET)
    cli("prune", path, "--model", "cards", "--into", "few", "--entropy", "0")
    command = ["remove", path, "--corpus", "main", "--where", SECRET]
    assert "no text left: cards, few? [y/N]" in cli.error(*command, stdin="n\n")
    cli(*command, stdin="y\n")
    models = [(row["name"], row["is_stale"]) for row in cli.rows("sql", path, "from models")]
    assert models == [(name, False) for name in MODELS]


@pytest.mark.parametrize("options", [[], ["--where", SECRET, "--keep-models"]])
def test_models_that_are_kept_are_said_to_hold_the_text(cli, path, made_once, options):
    said = cli("remove", made_once(path, fill), "--corpus", "main", "--yes", *options).stderr
    assert "still hold n-grams of that text, from which it may be read: both, kinds," in said
    assert cli.rows("score", path, "zqxjkvw", "--model", "main")[0]["oov"] == 0


def test_a_model_that_cannot_be_made_again_stops_the_removal(path, made_once):
    with lmdb_sql.connect(made_once(path, fill)) as store:
        store.remove(model="both")
        with pytest.raises(lmdb_sql.UsageError, match=r"small holds that text.*`keep_models=True`"):
            store.remove(corpus="main", where=SECRET)
        assert store.count("zqxjkvw", corpus="main") == 1


@pytest.mark.slow
def test_a_group_by_source_is_made_again_under_the_names_that_are_left(store, write):
    files = [write(name, text) for name, text in [("in/a", "one"), ("in/b", "two"), ("c", "one")]]
    store.import_files(files)
    group = store.train(by="source", order=1)
    store.remove(source=files[0].parent)
    assert (group.labels, group.is_stale) == ([str(files[2])], False)
