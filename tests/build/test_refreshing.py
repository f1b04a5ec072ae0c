import pyarrow as pa
import pytest

import lmdb_sql

OLD = pa.table({"text": ["a b c a b", "c a d", "b b e"], "year": [1, 2, 2]})
NEW = pa.table({"text": ["a e e b c f", "f f a b"], "year": [2, 1]})


def make_models(store, words):
    store.train(model="z", order=2, smoothing="katz", where="metadata->>'year' = '2'", min_count=2)
    store.train(model="y", prune="0,0,1", vocab_file=words)
    store.mix(["z", "y"], into="b", weights=[0.25, 0.75])
    store.prune("b", into="a", entropy=1e-3)


def contents(store):
    models = store.sql("select * exclude (created_at) from models")
    return [models, *(store.sql(f"from lm_{name}.ngrams order by all") for name in "abyz")]


@pytest.mark.slow
def test_refreshing_equals_making_everything_anew(store, write):
    words = write("words.txt", "a\nb\nf\nunseen\n")
    with lmdb_sql.connect() as anew:
        anew.import_table(pa.concat_tables([OLD, NEW]))
        make_models(anew, words)
        expected = contents(anew)
    store.import_table(OLD)
    make_models(store, words)
    words.unlink()
    store.import_table(NEW)
    assert store.refresh() == ["y", "z", "b", "a"]
    assert contents(store) == expected
    assert store.refresh() == []


@pytest.mark.slow
def test_what_cannot_be_refreshed_is_named_and_kept(cli, path):
    with lmdb_sql.connect(path) as store:
        for corpus in ("main", "gone"):
            store.import_table(OLD, corpus=corpus)
            store.train(corpus, order=1)
        store.train("main", model="first", order=1, where="metadata->>'year' = '1'")
        store.mix(["main", "gone"], into="both", weights=[0.5, 0.5])
        store.train("main", model="own", order=1)
        store.prune("own", into="own", entropy=0, replace=True)
        store.remove(corpus="gone")
        store.remove(corpus="main", where="source_row = 1", keep_models=True)
    error = cli.error("refresh", path)
    for part in [
        "gone stays stale: its corpus gone is gone",
        "both stays stale: so does the model gone",
        "own stays stale: it replaced a model that it needs",
        "first stays stale. The corpus main has no text in the documents that --where selects",
        "Refreshed: main.",
    ]:
        assert part in error
    assert cli.rows("sql", path, "select name from models where not is_stale") == [{"name": "main"}]
    assert cli.rows("score", path, "a", "--model", "first")[0]["oov"] == 0


def test_training_a_stale_model_with_other_settings_names_refresh(store):
    store.import_table(OLD)
    store.train(order=4)
    store.import_table(NEW)
    with pytest.raises(lmdb_sql.UsageError, match=r"order 4.*`store\.refresh\(\)` trains it again"):
        store.train()


def test_a_stale_model_says_so_when_it_is_loaded(store, caplog):
    store.import_table(OLD)
    model = store.train()
    assert (model.load().is_stale, "stale" in caplog.text) == (False, False)
    store.import_table(NEW)
    assert (model.load().is_stale, "main is stale" in caplog.text) == (True, True)


@pytest.mark.slow
def test_a_model_without_its_corpus_is_not_told_to_refresh(cli, path, write):
    cli("import", path, file := write("a.txt", "a b c"))
    cli("train", path)
    cli("prune", path, "--into", "small", "--entropy", "0.001")
    cli("remove", path, "--corpus", "main", "--yes")
    for command in [["next", path, "--model", "main"], ["next", path, "--model", "small"]]:
        assert "refresh" not in cli(*command).stderr
    assert "refresh" not in cli("compact", path).stderr
    cli("import", path, file)
    assert "refresh" in cli("next", path, "--model", "small").stderr
