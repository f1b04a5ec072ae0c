"""Models of format 0001 become tries, and answer as they did."""

import gzip
import json
import shutil
from pathlib import Path

import duckdb
import pytest
from helpers import rows
from stores.make_every_kind import answers_of

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.build import storing

STORES = Path(__file__).parents[1] / "stores"
ANSWERS = json.loads((STORES / "0001_every_kind.json").read_text(encoding="utf-8"))
MODELS = "select * exclude (tokenizer) from models"


def unpack(path, name="0001_every_kind"):
    path.write_bytes(gzip.decompress((STORES / f"{name}.duckdb.gz").read_bytes()))
    return path


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return f"{value:.12g}" if isinstance(value, float) else value


def tables_of(path):
    queries = [MODELS, *(f"from lm_{name}.ngrams order by all" for name in ANSWERS)]
    with duckdb.connect(path, read_only=True) as bare:
        return [bare.sql(query).fetchall() for query in queries]


@pytest.mark.slow
def test_every_kind_of_model_answers_as_it_did(path):
    before = tables_of(unpack(path))
    with lmdb_sql.connect(path) as store:
        for name, expected in ANSWERS.items():
            assert rounded(answers_of(store.model(name))) == rounded(expected), name
        assert [check for check in store.check() if not check.ok] == []
    assert tables_of(path) == before


@pytest.mark.slow
def test_what_format_0001_did_not_keep_is_not_made_up(path):
    with lmdb_sql.connect(unpack(path, "0001")) as store:
        model = store.model("prose")
        factors = model.explain("We sat on")
        # It had no counts at the highest order, and no forms.
        assert [(one.ngram_count, one.context_count) for one in factors[:2]] == [(2, 4), (None, 2)]
        assert rows(store, "from lm_prose.explain('We sat on')") == factors
        assert model.detokenize(["mr.", "lee", "sat", "."]) == "Mr. lee sat."
        [hit] = jobs.find(store, "lee", corpus="prose").to_pylist()
        assert (hit["before"], hit["match"], hit["after"]) == ("Mr.", "lee", "sat at a table .")


@pytest.mark.slow
def test_a_failure_at_the_last_model_leaves_the_old_format(path, monkeypatch):
    finish = storing.finish_model

    def failing(session, model):
        finish(session, model)
        if model.name == "split":
            raise KeyboardInterrupt

    monkeypatch.setattr(storing, "finish_model", failing)
    with pytest.raises(KeyboardInterrupt):
        lmdb_sql.connect(unpack(path, "0001"))
    with duckdb.connect(path, read_only=True) as bare:
        assert bare.sql("from _lmdb.alembic_version").fetchall() == [("0001",)]
        assert bare.sql("select lm_letters.score('a') < 0").fetchall() == [(True,)]


def make_external(path, name, folder):
    """As a training on Spark left it."""
    with duckdb.connect(path) as bare:
        [(storage,)] = bare.execute(
            "select storage from _lmdb.models where name = ?", [name]
        ).fetchall()
        for table, step in [("vocabulary", "stored_words"), ("ngrams", "stored_1")]:
            (folder / step).mkdir(parents=True)
            file = folder / step / "part-0.parquet"
            bare.execute(f"copy {storage}.{table} to '{file}'; drop table {storage}.{table}")
            bare.execute(f"create view {storage}.{table} as from read_parquet(['{file}'])")
        options = json.dumps({"external": str(folder)})
        bare.execute("update _lmdb.models set options = ? where name = ?", [options, name])
        return bare.sql(f"from lm_{name}.ngrams order by all").fetchall()


@pytest.mark.slow
def test_an_external_model_is_upgraded_only_when_asked(path, cli):
    work = path.with_name("work")
    ngrams = make_external(unpack(path, "0001"), "prose", work / "lmdb-sql-job-0a")
    old_files = {file: file.read_bytes() for file in work.rglob("part-*")}
    remedy = f"upgrade STORE --model prose` with --allow-path {work}"
    shutil.move(work, path.with_name("away"))
    assert remedy in cli("upgrade", path).stderr
    assert remedy in cli.error("next", path, "--model", "prose")
    for query in [
        "select lm_prose.prob('a')",
        "from lm_prose.next_words()",
        "from lm_prose.ngrams",
    ]:
        assert remedy in cli.error("sql", path, query)
    cli("compact", path)
    shutil.move(path.with_name("away"), work)
    assert "--allow-path" in cli.error("upgrade", path, "--model", "prose")

    cli("upgrade", path, "--model", "prose", "--allow-path", work)
    assert {file: file.read_bytes() for file in old_files} == old_files
    expected = json.loads((STORES / "0001.json").read_text(encoding="utf-8"))["python"]["prose"]
    with lmdb_sql.connect(path, read_only=True, allow_path=work) as store:
        assert rows(store, "from lm_prose.ngrams order by all") == ngrams
        assert store.model("prose").load().score("we sat") == pytest.approx(expected[2])
        assert all(check.ok for check in store.check())
