"""The server, on a model file or an ARPA file."""

import pyarrow as pa
import pytest
from serving import eventually, serving

import lmdb_sql
from lmdb_sql.db.settings import Settings
from lmdb_sql.query.compiled import compiled
from lmdb_sql.server.registry import ModelRegistry


@pytest.fixture
def model(store):
    texts = ["We sat on the bank.", "We sat on the mat."]
    store.import_table(pa.table({"text": texts, "kind": ["a", "b"]}))
    return store.train()


def test_a_model_file_is_served_and_followed(store, model, tmp_path):
    model.compile(file := tmp_path / "served.lm")
    with serving(file) as client:
        assert client.models()["main"]["corpus"] is None
        assert client.ask("score", text="We sat.") == (200, {"result": model.score("We sat.")})
        for status, answer in (
            client.ask("find", phrase="we"),
            client.ask("generate", original=True),
        ):
            assert (status, "no corpus" in answer["error"]) == (404, True)
        store.train(model="other", order=1).compile(file)
        eventually(lambda: [*client.models()] == ["other"])


@pytest.mark.slow
def test_an_arpa_file_is_served(model, tmp_path):
    model.export_arpa(file := tmp_path / "served.arpa.gz")
    with serving(file) as client:
        assert client.models()["main"]["corpus"] is None
        expected = pytest.approx(model.score("we sat"))
        assert client.ask("score", text="we sat") == (200, {"result": expected})


@pytest.mark.slow
def test_a_damaged_replacement_leaves_the_old_model(model, tmp_path, write):
    model.compile(file := tmp_path / "served.lm")
    (registry := ModelRegistry(file, Settings())).refresh()
    write("cut.lm", file.read_bytes()[:500]).replace(file)
    with pytest.raises(lmdb_sql.InputError, match="damaged"):
        registry.refresh()
    assert registry.model("main").score("We sat.") == model.score("We sat.")


@pytest.mark.parametrize("by", [None, "kind"])
@pytest.mark.slow
def test_no_request_compiles_anything(store, model, tmp_path, by):
    store.train(model="served", by=by, order=3).compile(file := tmp_path / "served.lm")
    compiled.cache_clear()
    (registry := ModelRegistry(file, Settings())).refresh()
    ready, served = compiled.cache_info().misses, registry.model("served", by and "b")
    for cache in (False, True):
        served.complete("We sat on the b", cache=cache)
        served.explain("We sat on the bank.", cache=cache)
        served.score("We sat on the bank. " * 500, cache=cache)
    served.correct("We sat on teh bank.")
    served.prob("bank", "on the")
    served.next_words("on the", temperature=2)
    served.generate("We", top_k=2)
    served.generate("We", top_p=0.5, temperature=0.7)
    if by:
        registry.model("served").classify("the mat", explain=True)
    assert compiled.cache_info().misses == ready > 0


def test_the_model_of_letters_waits_for_the_first_correction(model, tmp_path):
    model.compile(file := tmp_path / "served.lm")
    (registry := ModelRegistry(file, Settings())).refresh()
    served = registry.model("main")
    assert "letter_model" not in vars(served.backend.predictor.data.vocabulary)
    served.correct("We sat on teh mat.")
    assert "letter_model" in vars(served.backend.predictor.data.vocabulary)
