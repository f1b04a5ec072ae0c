import duckdb
import pyarrow as pa
import pytest
from pytest import approx

import lmdb_sql


def fill(store):
    store.import_table(pa.table({"text": ["A fine ship.", "A dull day."], "mood": ["up", "down"]}))
    store.train(model="plain")
    store.train(model="moods", by="mood")


@pytest.fixture
def file(made_once, tmp_path):
    return made_once(tmp_path / "it's a store.duckdb", fill)


@pytest.mark.slow
def test_the_store_works_beside_tables_of_the_same_names(file):
    queries = ["from vocabulary order by all", "from bigram_counts order by all"]
    queries += ["from find('main', 'fine')", "from lm_moods.classify('dull')"]
    with lmdb_sql.connect(file, read_only=True) as store:
        expected = [store.sql(query) for query in queries]
        score = store.model("plain").score("a ship")
    with duckdb.connect() as own:
        own.execute("create schema work; use work")
        for table in ["tokens", "main.tokens", "documents", "words", "ngrams", "members"]:
            own.execute(f"create table {table} as select 'a ship' as text")
        for _ in range(2):
            lmdb_sql.attach(own, file)
        assert [own.sql(query).to_arrow_table() for query in queries] == expected
        assert own.sql("select text, lm_plain.score(text) from tokens").fetchall() == [
            ("a ship", approx(score))
        ]
        assert own.sql("from lm_moods.classify_table('documents', 'text')").fetchall()[0][1] == "up"
        own.execute("create table later as from lmdb_store.documents")
        assert own.sql("select count(*) from memory.work.later").fetchall() == [(2,)]
        hidden = "select function_name from duckdb_functions() where database_name = ?"
        shared = own.execute(f"{hidden} intersect {hidden}", ["system", "lmdb_store"]).fetchall()
        # Our fill is a table macro, so it does not hide DuckDB's window function.
        window = "select fill(x) over (order by t) from (values (1, 1), (2, null), (3, 3)) v(t, x)"
        assert (shared, own.sql(window).fetchall()) == ([("fill",)], [(1,), (2,), (3,)])
        with pytest.raises(duckdb.Error, match="read-only"):
            own.execute("delete from _lmdb.tokens")
        with pytest.raises(lmdb_sql.StoreError, match=r"lmdb_sql\.detach"):
            lmdb_sql.connect(file, wait=0)
        lmdb_sql.detach(own)
        assert own.sql("from tokens").fetchall() == [("a ship",)]
        lmdb_sql.connect(file).close()


def test_what_cannot_be_attached(file, made_once, path, tmp_path):
    with duckdb.connect() as own:
        with pytest.raises(lmdb_sql.NotFoundError):
            lmdb_sql.attach(own, tmp_path / "nothing.duckdb")
        with lmdb_sql.connect(file), pytest.raises(lmdb_sql.UsageError, match="Close that store"):
            lmdb_sql.attach(own, file)
        lmdb_sql.attach(own, file)
        with pytest.raises(lmdb_sql.UsageError, match="would read another's tables"):
            lmdb_sql.attach(own, made_once(path, fill))


def test_a_notebook_shows_a_table_as_text(monkeypatch):
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell()
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    with lmdb_sql.connect() as store:
        table = store.sql("select '<b>' as \"<i>\", 1e0 / 3 as x, null as x from range(1000)")
    page = shell.display_formatter.formatters["text/html"].lookup(table)(table)
    assert page.count("&lt;b&gt;") == page.count("0.333333<") == 25
    assert "<th>&lt;i&gt;</th>" in page
    assert "25 of 1,000 rows" in page
