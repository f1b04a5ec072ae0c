"""The rules of docs/store.md, "Adding text". `b.csv` is a copy of `a.csv`."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql import UsageError
from lmdb_sql.files import html_text
from lmdb_sql.text.passages import Passages

TABLE = "id,user,text\n1,ann,one\n2,ann,two\n3,ann,three\n"
WORDS = ["one", "three", "two"]
QUERY = "select * from notes"
URL = "sqlite:///shop.db"


@pytest.fixture(autouse=True)
def files(write, monkeypatch):
    monkeypatch.chdir(write("a.csv", TABLE).parent)
    write("b.csv", TABLE)
    with closing(sqlite3.connect("shop.db")) as database:
        pd.read_csv("a.csv").to_sql("notes", database, index=False)


def text(store):
    return sorted(sentences(store))


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, words in sheets.items():
        sheet = book.create_sheet(title)
        for row in [("id", "text"), *enumerate(words, 1)]:
            sheet.append(row)
    book.save("book.xlsx")


COPIES = {
    "file": lambda store, **ids: store.import_files("b.csv", **ids),
    "reordered": lambda store, **ids: store.import_query(URL, f"{QUERY} order by text", **ids),
    "capitals": lambda store, **ids: store.import_table(
        pd.read_csv("b.csv").rename(columns=str.upper), name="notes", **ids
    ),
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("first", [None, "id"])
@pytest.mark.parametrize("second", [None, "id"])
def test_a_copy_counts_once_and_outlasts_its_original(store, write, copy, first, second):
    store.import_files("a.csv", id_column=first)
    assert len(COPIES[copy](store, id_column=second).skipped) == 1
    assert text(store) == WORDS
    store.import_files(write("a.csv", "text\nfour"), replace=True)
    assert text(store) == ["four", *WORDS]
    store.remove(source="a.csv")
    assert text(store) == WORDS


@pytest.mark.slow
def test_copies_in_one_import_both_hold_the_text(store):
    store.import_files(["a.csv", "b.csv"], id_column="id")
    assert store.remove(source="a.csv").documents == 0
    assert rows(store, "select source from documents") == [("b.csv",)] * 3


@pytest.mark.slow
def test_standard_input_holds_the_text_that_it_was_skipped_for(cli, path):
    cli("import", path, "a.csv")
    assert "Skipped" in cli("import", path, "-", "--input-format", "csv", stdin=TABLE).stderr
    assert "stays where a.csv has it" in cli("remove", path, "--source", "-", "--yes").stderr
    cli("import", path, "-", "--input-format", "csv", stdin=TABLE)
    cli("remove", path, "--source", "a.csv", "--yes")
    assert cli.rows("info", path)[0]["documents"] == 3


@pytest.mark.slow
def test_an_older_version_under_another_name_needs_a_choice(store, write):
    store.import_files("a.csv", id_column="id")
    store.import_files(write("a.csv", TABLE.replace("three", "trois")), id_column="id")
    for ids in ["id", None]:
        with pytest.raises(UsageError, match=r"2 rows in common with .*a.csv.*`append=True`"):
            store.import_files("b.csv", id_column=ids)
    assert text(store) == ["one", "trois", "two"]
    store.import_files("b.csv", id_column="id", append=True)
    assert text(store) == ["one", "one", "three", "trois", "two", "two"]
    store.import_files(write("b.csv", f"{TABLE}4,bob,four\n"), id_column="id")
    assert store.count("four") == 1


@pytest.mark.slow
def test_a_row_that_a_copy_still_has_stays_with_a_notice(store, write, caplog):
    store.import_files(["a.csv", "b.csv"], id_column="id")
    store.import_files(write("a.csv", TABLE.replace("three", "trois")), id_column="id")
    assert text(store) == ["one", "three", "trois", "two"]
    assert "stays where b.csv has it too: 1 row" in caplog.text


def test_each_sheet_is_a_source(store):
    save_workbook(Jan=["snow", "ice"], Feb=["rain"])
    for sheet in ["Jan", "Feb", "JAN"]:
        store.import_files("book.xlsx", sheet=sheet, id_column="id")
    assert text(store) == ["ice", "rain", "snow"]
    save_workbook(Jan=["snow", "ice"], Feb=["hail"])
    store.import_files("book.xlsx", sheet="Feb", replace=True)
    assert text(store) == ["hail", "ice", "snow"]
    store.remove(source="book.xlsx", sheet="jan")
    assert text(store) == ["hail"]


@pytest.mark.slow
def test_an_only_sheet_under_a_new_title_needs_a_choice(store):
    save_workbook(Jan=["snow"])
    store.import_files("book.xlsx", id_column="id")
    save_workbook(Feb=["rain"])
    with pytest.raises(UsageError, match="another sheet"):
        store.import_files("book.xlsx", id_column="id")
    store.import_files("book.xlsx", replace=True)
    assert text(store) == ["rain"]


@pytest.mark.parametrize("first", ["id", None])
@pytest.mark.slow
def test_ids_belong_to_one_column(store, write, first):
    store.import_files("a.csv", id_column=first)
    write("a.csv", "id,user,text\n4,ann,four\n")
    with pytest.raises(UsageError, match="`replace=True`"):
        store.import_files("a.csv", id_column="user")
    assert text(store) == WORDS


@pytest.mark.parametrize("first", ["id", None])
@pytest.mark.slow
def test_the_case_of_a_header_changes_nothing(store, write, first):
    store.import_files("a.csv", id_column=first)
    model = store.train(order=1)
    for header in ["id", "ID"]:
        store.import_files(write("a.csv", TABLE.replace("id", header)), id_column=header)
    assert (text(store), model.is_stale) == (WORDS, False)
    store.import_files(write("a.csv", "Id,user,text\n2,ann,deux"), id_column="id")
    assert text(store) == ["deux", "one", "three"]


@pytest.mark.slow
def test_a_query_that_gains_an_idle_condition_adds_nothing(store):
    store.import_query(URL, QUERY, id_column="id")
    store.import_query(URL, f"{QUERY} where id > 0", id_column="id")
    assert text(store) == WORDS


@pytest.mark.slow
def test_a_query_that_gains_a_real_condition_needs_a_choice(store):
    store.import_query(URL, QUERY, id_column="id")
    with pytest.raises(UsageError, match=r"2 rows in common.*`name=.*`append=True`"):
        store.import_query(URL, f"{QUERY} where id > 1", id_column="id")


@pytest.mark.slow
def test_a_query_that_gains_a_column_is_told_how_to_go_on(store):
    store.import_query(URL, QUERY, id_column="id")
    [(name,)] = rows(store, "select distinct source from documents")
    wider = "select *, 5 as stars from notes"
    with pytest.raises(UsageError, match=f"`name='{name}'`"):
        store.import_query(URL, wider, id_column="id")
    store.import_query(URL, wider, id_column="id", name=name)
    assert rows(store, "select metadata->>'stars' from documents") == [("5",)] * 3


@pytest.mark.slow
def test_a_database_is_the_same_however_its_path_is_typed(store):
    store.import_query(URL, QUERY)
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as database:
        database.execute("update notes set text = 'new'")
    with pytest.raises(UsageError, match="other content"):
        store.import_query("sqlite:///./shop.db", QUERY)


@pytest.mark.slow
def test_shards_that_each_count_from_one_keep_a_row_that_is_equal_by_chance(store, write, caplog):
    other = write("c.csv", "id,user,text\n1,ann,one\n2,bob,four\n3,bob,five\n")
    store.import_files(["a.csv", other], id_column="id")
    assert store.count("one") == 2
    assert "both count" in caplog.text


@pytest.mark.slow
def test_a_table_that_has_grown_under_a_new_name_needs_a_choice(store, write):
    lines = "text\n" + "".join(f"line {number}\n" for number in range(12))
    store.import_files(write("old.csv", lines))
    with pytest.raises(UsageError, match="12 rows in common"):
        store.import_files(write("new.csv", f"{lines}more\n"))


@pytest.mark.slow
def test_an_instant_is_the_same_id_in_every_zone(store):
    times = pd.to_datetime(["2020-01-01 12:00", "2020-07-01 00:00"], utc=True)
    for zone, last, added in [("UTC", "two", 2), ("Asia/Tokyo", "two", 0), ("EST", "deux", 1)]:
        local = times.tz_convert(zone)
        frame = pd.DataFrame({"at": local, "all": [[*local]] * 2, "text": ["one", last]})
        assert store.import_table(frame, id_column="at", name="log").documents == added
    assert text(store) == ["deux", "one"]


@pytest.mark.parametrize("options", [{"id_column": "id"}, {"append": True}])
@pytest.mark.slow
def test_a_removed_row_stays_removed_when_its_table_grows(store, write, caplog, options):
    store.import_files("a.csv", **options)
    store.remove(where="metadata->>'id' = '2'")
    store.import_files(write("a.csv", f"{TABLE}4,bob,four\n"), **options)
    assert (store.count("two"), store.count("four")) == (0, 1)
    assert "Left out what was removed: 1 row" in caplog.text
    store.import_files("a.csv", replace=True)
    assert text(store) == ["four", *WORDS]


@pytest.mark.slow
def test_a_removed_row_comes_back_when_it_changes(store, write, caplog):
    store.import_files("a.csv", id_column="id")
    store.remove(where="metadata->>'id' = '2'")
    for word in ["deux", "two"]:
        store.import_files(write("a.csv", TABLE.replace("two", word)), id_column="id")
        assert text(store) == sorted(["one", "three", word])
    assert caplog.text.count("1 had been removed, and came back") == 1


@pytest.mark.slow
def test_whole_numbers_that_become_floats_are_no_change(store):
    frame = pd.read_csv("a.csv")
    store.import_table(frame, name="notes", id_column="id")
    store.remove(where="source_row = 2")
    store.import_table(frame.astype({"id": float}), name="notes", id_column="id")
    assert text(store) == ["one", "three"]


@pytest.mark.slow
def test_replace_restores_what_was_removed_from_standard_input(cli, path):
    for content in ["one", "two"]:
        cli("import", path, "-", stdin=content)
    cli("remove", path, "--where", "document_id = 1", "--yes")
    cli("import", path, "-", "--replace", stdin="one")
    assert cli.rows("info", path)[0]["documents"] == 2


@pytest.mark.slow
def test_a_database_is_still_known_after_moving_with_its_store(cli, tmp_path, monkeypatch):
    command = ["import", "s.duckdb", "--from", URL, "--query", QUERY, "--id-column", "id"]
    cli(*command)
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path / "moved"))
    with closing(sqlite3.connect("shop.db", isolation_level=None)) as database:
        database.execute("update notes set text = 'new'")
    assert "3 changed" in cli(*command).stderr


@pytest.mark.slow
def test_a_group_by_source_is_stale_when_a_source_changes_its_name(store, write):
    store.import_files(["a.csv", "b.csv", write("c.txt", "other").name])
    models = [store.train(order=1), store.train(model="by", by="source", order=1)]
    models.append(store.train(model="where", where="source = 'c.txt'", order=1))
    models.append(store.prune("where", into="small", entropy=0))
    store.remove(source="a.csv")
    assert [model.is_stale for model in models] == [False, True, True, True]
    store.refresh()
    assert models[1].labels == ["b.csv", "c.txt"]


@pytest.mark.slow
def test_a_store_shows_no_path_that_was_not_typed(tmp_path, write, monkeypatch):
    write("zqxjkvw/m.arpa", "\\data\\\nngram 1=1\n\\1-grams:\n-1 a\n\\end\\\n")
    monkeypatch.chdir("zqxjkvw")
    for name in ["a.csv", "shop.db"]:
        shutil.move(tmp_path / name, name)
    with lmdb_sql.connect(tmp_path / "store.duckdb") as store:
        store.import_files("a.csv")
        store.import_query(URL, QUERY, corpus="other")
        store.import_arpa("m.arpa")
        tables = rows(store, "select table_name from duckdb_tables() where schema_name = '_lmdb'")
        for (table,) in tables:
            assert "zqxjkvw" not in str(rows(store, f"from _lmdb.{table}")), table
        assert store.remove(corpus="main", source=Path.cwd()).documents == 3


@pytest.mark.slow
def test_a_later_reader_changes_nothing_until_replace(store, write, monkeypatch, caplog):
    file = write("a.html", "<p>sow")
    store.import_files(file)
    model = store.train()
    monkeypatch.setattr(html_text, "read", lambda *_: iter([Passages(["better"])]))
    assert store.import_files([file, write("b.html", "<p>sow")]).documents == 0
    model.perplexity_of_files(file)
    assert "trained on" in caplog.text
    store.import_files(file, replace=True)
    assert sentences(store) == ["better"]
    store.remove(source=file)
    assert sentences(store) == ["better"]
    assert all(check.ok for check in store.check())


@pytest.mark.slow
def test_another_column_of_the_same_file_is_other_text(store, write):
    file = write("a.csv", "ask,answer\nwhen,may\n")
    store.import_files(file, text_column="ask")
    store.import_files(file, text_column="answer", append=True)
    assert sentences(store) == ["when", "may"]


@pytest.mark.slow
def test_rows_that_strings_brought_count_again_with_a_notice(store, write, caplog):
    texts = [f"line {number % 12}" for number in range(20)]
    store.import_texts(texts)
    store.import_texts(texts)
    assert not caplog.text
    store.import_files(write("new.csv", "text\n" + "\n".join(texts)))
    assert "the words of 20 new documents, and both count" in caplog.text


@pytest.mark.slow
def test_replace_names_only_the_sources_that_lost_text(store, write, caplog):
    files = [write(f"{name}.txt", name) for name in "xyz"]
    store.import_files(files)
    write("z.txt", "new")
    store.import_files(files, replace=True)
    assert f"Removed the old text of {files[2]}: 1 document" in caplog.text


@pytest.mark.slow
def test_removing_a_source_says_that_its_removed_rows_may_return(store, caplog):
    store.import_files("a.csv", id_column="id")
    store.remove(where="id = 2", source="a.csv")
    assert not caplog.text
    store.remove(source="a.csv")
    assert "had 1 row removed, which another import" in caplog.text
