import shutil

import pytest
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql.corpus import appending, matching


def test_known_text_is_skipped_but_equal_lines_count(store, write, caplog):
    first = write("a.txt", "one\none\n")
    summary = store.import_files([first, first, write("b.txt", "\ufeffone\r\none")])
    assert (summary.documents, len(summary.skipped), store.count("one")) == (1, 2, 2)
    assert "already" in caplog.text
    model = store.train()
    assert store.import_files(first).documents == 0
    assert not model.is_stale


def test_a_known_name_with_new_content_needs_a_choice(store, write):
    store.import_files(write("a.txt", "old"))
    with pytest.raises(lmdb_sql.UsageError, match=r"`append=True`.*`replace=True`"):
        store.import_files([write("b.txt", "other"), write("a.txt", "new")])
    assert sentences(store) == ["old"]
    store.import_files(write("a.txt", "new"), append=True)
    assert sentences(store) == ["old", "new"]
    store.import_files(write("a.txt", "newest old"), replace=True)
    assert sentences(store) == ["newest old"]
    assert all(check.ok for check in store.check())


@pytest.mark.slow
def test_the_same_name_in_another_folder_is_another_file(store, write):
    store.import_files([write("a/1.txt", "one"), write("b/1.txt", "two")])
    assert sentences(store) == ["one", "two"]


@pytest.mark.slow
def test_a_file_is_still_known_after_moving_with_its_store(cli, tmp_path, write):
    cli("import", tmp_path / "a/s.duckdb", write("a/1.txt", "one"))
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert "--replace" in cli.error("import", tmp_path / "b/s.duckdb", write("b/1.txt", "two"))


def test_a_folder_is_read_without_its_store_pictures_and_hidden_files(path, write, caplog):
    for name, content in [("b/2.csv", "text\ntwo"), ("1.txt", "one"), (".git/x", "no"), ("e", "")]:
        write(name, content)
    write("cover.png", b"\x89PNG\r\n")
    with lmdb_sql.connect(path) as store:
        store.import_files(path.parent)
        assert sentences(store) == ["one", "two"]
        with pytest.raises(lmdb_sql.InputError, match="store itself"):
            store.import_files(path)
    assert "cover.png" in caplog.text


@pytest.mark.slow
def test_a_document_may_span_batches(store, write, monkeypatch):
    monkeypatch.setattr(appending, "BATCH_TOKENS", 1)
    monkeypatch.setattr(matching, "_BYTES_AT_ONCE", 1)
    lines = "".join(f"line{n % 7} {'x' * 1000}\n" for n in range(3000))
    store.import_files([write("a.txt", lines), write("b.txt", "last")], tokenizer="whitespace")
    assert rows(store, "select sentences, words from documents order by document_id") == [
        (3000, 6000),
        (1, 1),
    ]
    assert sentences(store) == [*lines.splitlines(), "last"]
    assert all(check.ok for check in store.check())


def test_a_failed_import_adds_nothing(store, write, monkeypatch):
    monkeypatch.setattr(appending, "BATCH_TOKENS", 0)
    with pytest.raises(lmdb_sql.InputError):
        store.import_files([write("good.txt", "fine"), write("bad.txt", b"caf\xe9")])
    assert rows(store, "select count(*) from corpora") == [(0,)]
    assert store.import_texts("fine").words == 1


@pytest.mark.parametrize("content", [b"caf\xe9", b"", b" \n"])
def test_a_failed_first_import_leaves_no_store(cli, path, write, content):
    file = write("bad.txt", content)
    cli.error("import", path, file)
    assert list(path.parent.iterdir()) == [file]


@pytest.mark.parametrize("bad", [[1], [b"bytes"], [["a"]], {"a": "b"}, 7])
def test_texts_must_be_strings(store, bad):
    with pytest.raises(lmdb_sql.UsageError, match="string"):
        store.import_texts(bad)


@pytest.mark.slow
def test_replace_keeps_text_that_moved_to_another_file(store, write, caplog):
    store.import_files([write("a.txt", "one"), write("b.txt", "two")])
    moved = write("a.txt", "two")
    store.import_files([moved, write("b.txt", "three")], replace=True)
    assert sentences(store) == ["two", "three"]
    assert "Removed the old text" in caplog.text
    store.remove(corpus="main", source=moved)
    assert sentences(store) == ["three"]


@pytest.mark.slow
def test_removed_rows_come_back_only_with_replace(store, write):
    file = write("a.csv", "kind,text\nkeep,one\nspam,two\n")
    store.import_files(file)
    store.remove(corpus="main", where="metadata->>'kind' = 'spam'")
    store.import_files([file, write("copy.csv", file.read_text())])
    assert sentences(store) == ["one"]
    store.import_files(file, replace=True)
    assert sentences(store) == ["one", "two"]
