"""A client's settings change no answer, or the error says which one to reset."""

import duckdb
import pytest
from client_settings import HARMLESS, QUERIES, TEXTS, fill
from helpers import rows

import lmdb_sql

COLLATIONS = ["default_collation = 'nocase'", "default_collation = 'de'"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("settings") / "port.duckdb"
    with lmdb_sql.connect(file) as store:
        fill(store)
    return file


@pytest.fixture(scope="module")
def expected(file):
    with duckdb.connect(file, read_only=True) as client:
        return {query: client.execute(query).fetchall() for query in QUERIES}


def rounded(found):
    """Threads may add doubles in any order."""
    return [[f"{cell:.9e}" if isinstance(cell, float) else cell for cell in row] for row in found]


@pytest.mark.parametrize("setting", HARMLESS + COLLATIONS)
@pytest.mark.parametrize("is_attached", [False, True], ids=["bare", "attached"])
@pytest.mark.slow
def test_a_setting_changes_no_answer(file, expected, setting, is_attached):
    different = []
    with duckdb.connect() if is_attached else duckdb.connect(file, read_only=True) as client:
        client.execute(f"set {setting}")
        if is_attached:
            lmdb_sql.attach(client, file)
        for query, answer in expected.items():
            try:
                if rounded(client.execute(query).fetchall()) != rounded(answer):
                    different.append(query)
            except duckdb.Error as error:
                if setting not in COLLATIONS or "reset default_collation" not in str(error):
                    different.append(f"{query}: {error}")
    assert different == []


def answers_of_python(store):
    fill(store)
    return [
        store.info().select(["kind", "name"]).to_pylist(),
        store.model("port").score_many(TEXTS).to_pylist(),
        store.model("port").next_words("the"),
        store.model("counted").explain("The ferry sat on zebras."),
        store.model("sky").classify_many(TEXTS)["label"].to_pylist(),
        lmdb_sql.jobs.overlap(store, TEXTS[:1], corpus="harbour", n=3).to_pylist(),
    ]


@pytest.mark.slow
def test_a_users_setting_changes_nothing_that_python_does():
    with lmdb_sql.connect() as store:
        expected = answers_of_python(store)
    with lmdb_sql.connect() as store:
        for setting in [*HARMLESS, COLLATIONS[0]]:
            store.sql(f"set global {setting}")
        assert answers_of_python(store) == expected
        assert rows(store, "select 1 / 2, 'a' = 'A' from range(1)") == [(0, True)]
