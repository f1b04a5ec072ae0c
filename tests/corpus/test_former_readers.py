"""A file that an earlier reader imported is still the same file."""

import gzip
import hashlib

import pytest
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql.inputs import html_text
from lmdb_sql.inputs.passage import Passages

WRAPPED = "We sow the beans in the long bed as soon as the last frost is over and\ndone with."
CASES = {
    # The content, and the lines that format 0001 made of it for its digest.
    "a.html": ("<p>sow\nbeans", ["<p>sow", "beans"]),
    "a.md": ("# sow\nbeans\n\nnow", ["# sow beans", "now"]),
    "a.txt": (WRAPPED, WRAPPED.split("\n")),
    "text": ("a-1 sow\na-2 reap", ["a-1 sow", "a-2 reap"]),
    "a.csv.gzip": (gzip.compress(b"id,text\n1,sow"), ["id,text", "1,sow"]),
    "a.csv": ("sep=;\ntext\nsow", ["text", "sow"]),
    "a.tsv": ('text\tid\n"sow"\t1\n"a" b\t2', ['"sow"\0id=1', '"a" b\0id=2']),
    "b.csv": (f'text\n"{WRAPPED}"', [WRAPPED]),
}


def import_as_formerly(store, write, name):
    content, lines = CASES[name]
    store.import_files(write(name, "old reading"), input_format="text")
    digest = hashlib.sha256("".join(f"{line}\n" for line in lines).encode()).hexdigest()
    store.sql("update _lmdb.sources set digest = ?, file_digest = null", [digest])
    return write(name, content)


@pytest.mark.parametrize("name", CASES)
def test_it_is_skipped_under_any_name_until_it_is_replaced(store, write, name):
    file = import_as_formerly(store, write, name)
    copy = write(f"copy/{name}", file.read_bytes())
    assert len(store.import_files([file, copy]).skipped) == 2
    assert store.import_files(file, append=True).documents == 0
    assert sentences(store) == ["old reading"]

    reading = {"input_format": "kaldi"} if name == "text" else {}
    store.import_files(file, replace=True, **reading)
    store.import_files(file, corpus="fresh", **reading)
    assert sentences(store, "main") == sentences(store, "fresh")
    store.remove(corpus="main", source=file)
    assert sentences(store, "main") == sentences(store, "fresh"), "the copy is still its twin"


def test_once_changed_it_is_refused(store, write):
    import_as_formerly(store, write, "a.html")
    with pytest.raises(lmdb_sql.UsageError, match="other content"):
        store.import_files(write("a.html", "<p>sow\npeas"))


def test_it_is_known_in_a_pipe_and_when_scored(cli, path, write):
    with lmdb_sql.connect(path) as store:
        file = import_as_formerly(store, write, "a.txt")
        store.train()
    assert "--replace reads it anew" in cli("import", path, "-", stdin=WRAPPED).stderr
    assert "outliers" in cli("perplexity", path, file).stderr
    assert "1 document" in cli("import", path, "-", stdin="new words").stderr


def test_a_later_reader_changes_nothing_until_replace(store, write, monkeypatch, caplog):
    file = write("a.html", "<p>sow")
    store.import_files(file)
    model = store.train()
    monkeypatch.setattr(html_text, "read", lambda *_: iter([Passages(["better"])]))
    assert store.import_files([file, write("b.html", "<p>sow")]).documents == 0
    model.perplexity_of_files(file)
    assert "trained on" in caplog.text
    store.import_files([file, file.with_name("b.html")], replace=True)
    assert sentences(store) == ["better"]
    assert rows(store, "select count(*), count(distinct digest) from _lmdb.sources") == [(2, 1)]
    assert all(check.ok for check in store.check())


def test_another_column_of_the_same_file_is_other_text(store, write):
    file = write("a.csv", "ask,answer\nwhen,may\n")
    store.import_files(file, text_column="ask")
    store.import_files(file, text_column="answer", append=True)
    assert sentences(store) == ["when", "may"]
