import os

import pyarrow as pa
import pytest
from helpers import rows, sentences

import lmdb_sql


def test_a_source_is_found_by_any_path_even_if_it_is_gone(store, write, monkeypatch):
    first, second = write("in/a.txt", "one"), write("in/deep/b.txt", "two")
    store.import_files([first, second, write("c.txt", "three")])
    first.unlink()
    monkeypatch.chdir(second.parent)
    store.remove(corpus="main", source="../a.txt")
    assert sentences(store) == ["two", "three"]
    store.remove(corpus="main", source=os.curdir)
    assert sentences(store) == ["three"]
    for nothing in [{"source": first}, {"source": ""}, {"where": "words > 9"}]:
        with pytest.raises(lmdb_sql.NotFoundError):
            store.remove(corpus="main", **nothing)


@pytest.mark.parametrize("what", [{}, {"model": "main", "corpus": "main"}])
@pytest.mark.slow
def test_what_to_remove_is_never_guessed(store, what):
    store.import_texts(["a"])
    with pytest.raises(lmdb_sql.UsageError, match="Say what"):
        store.remove(**what)


def test_removal_asks_first(cli, path, write):
    cli("import", path, write("a.txt", "one two"))
    for answer in ["n\n", ""]:
        assert "1 document (2 words)" in cli.error("remove", path, "--corpus", "main", stdin=answer)
    assert len(cli.rows("info", path)) == 1
    cli("remove", path, "--corpus", "main", stdin="y\n")
    assert cli.rows("info", path) == []


@pytest.mark.slow
def test_a_users_table_in_a_models_schema_survives(store):
    store.import_texts(["a"])
    store.train()
    store.sql("create table lm_main.notes as select 1")
    store.train(order=2, replace=True)
    store.remove(model="main")
    assert rows(store, "from lm_main.notes") == [(1,)]


def test_compact_erases_removed_words_and_keeps_the_rest(path):
    secrets = {"text": ["zqxjkvw is here", "it is public"], "by": ["wvkjxqz", "all"]}
    with lmdb_sql.connect(path) as store:
        # Compression could hide a word that is still there.
        store.sql("set force_compression = 'uncompressed'")
        store.import_table(pa.table(secrets))
        store.import_texts([" ".join(f"w{n}" for n in range(50_000))], corpus="big")
        store.sql("create table notes as select 'mine' as note")
        model = store.train("main", smoothing="mle")
        store.remove(corpus="main", where="metadata->>'by' <> 'all'", keep_models=True)
        store.remove(corpus="big")
        assert (model.is_stale, model.prob("is", "zqxjkvw")) == (True, 1)
        store.train(smoothing="mle")
    assert b"zqxjkvw" in path.read_bytes()
    path.chmod(0o640)
    with lmdb_sql.connect(path) as store:
        store.sql("set force_compression = 'uncompressed'")
        before, after = store.compact()
        assert (store.model().prob("public", "is"), rows(store, "from notes")) == (1, [("mine",)])
    content = path.read_bytes()
    assert before > after == len(content)
    assert (b"public" in content, b"zqxjkvw" in content, b"wvkjxqz" in content) == (
        True,
        False,
        False,
    )
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o640, [path])


def with_a_model(store):
    store.import_texts(["a b c", "a b"])
    store.train()


@pytest.mark.parametrize(
    ("damage", "claim"),
    [
        ("delete from _lmdb.tokens where position = 1", "without a gap"),
        ("update _lmdb.documents set words = 9", "that they record"),
        ("delete from _lmdb.sources", "have a source"),
        ("delete from _lmdb.words where word = 'a'", "same words"),
        ("insert into _lmdb.words from _lmdb.words", "unique"),
        ("delete from {model}.ngrams where n = 2", "as recorded"),
        ("delete from {model}.vocabulary where word = 'a'", "in the vocabulary"),
        ("update {model}.ngrams set context_id = 1 where n = 3", "point to the order below"),
        ("update {model}.ngrams set log10_backoff = 0", "sum to 1"),
        ("drop table {model}.ngrams", "can be read"),
    ],
)
def test_check_finds_damage(cli, path, made_once, damage, claim):
    with lmdb_sql.connect(made_once(path, with_a_model)) as store:
        [(storage,)] = rows(store, "select storage from _lmdb.models")
        store.sql(damage.format(model=storage))
        assert any(claim in check.claim for check in store.check() if not check.ok)
    assert "failed" in cli("check", path, status=1).stderr


@pytest.mark.parametrize("how", ["replace", "remove"])
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.slow
def test_text_stays_while_any_file_that_brought_it_is_left(path, write, how, together):
    first, second = write("a.txt", "same text"), write("b.txt", "same text")
    with lmdb_sql.connect(path) as store:
        for files in [[first, second]] if together else [first, second, second]:
            store.import_files(files)
    with lmdb_sql.connect(path) as store:
        if how == "replace":
            store.import_files(write("a.txt", "other"), replace=True)
        else:
            assert store.remove(corpus="main", source=first).documents == 0
        assert rows(store, "select source from documents where words = 2") == [(str(second),)]
        assert store.count("same text") == 1
        assert store.remove(corpus="main", source=second).documents == 1
        assert sentences(store) == ["other"] * (how == "replace")


@pytest.mark.slow
def test_removing_a_duplicate_leaves_the_text_and_removing_both_takes_it(store, write):
    files = [write(f"in/{name}.txt", "same text") for name in "abc"]
    store.import_files(files)
    model = store.train()
    store.remove(corpus="main", source=files[2])
    assert (sentences(store), model.is_stale) == (["same text"], False)
    store.remove(corpus="main", source=files[0].parent)
    assert (sentences(store), rows(store, "from _lmdb.sources")) == ([], [])


@pytest.mark.slow
def test_removed_rows_stay_removed_when_a_duplicate_takes_over(store, write):
    first, second = (write(name, "text\nshort\nmuch longer\n") for name in ["a.csv", "b.csv"])
    store.import_files([first, second])
    store.remove(corpus="main", where="words = 1")
    store.remove(corpus="main", source=first)
    store.import_files(second)
    assert sentences(store) == ["much longer"]
    store.import_files(second, replace=True)
    assert sentences(store) == ["much longer", "short"]


@pytest.mark.parametrize(
    ("name", "full", "emptied"),
    [("a.txt", "old", ""), ("a.txt", "old", " \n\n"), ("a.csv", "text\nold", "text\n")],
)
@pytest.mark.slow
def test_replacing_a_file_that_was_emptied_takes_its_text_out(store, write, name, full, emptied):
    store.import_files([write(name, full), write("b.txt", "kept")])
    with pytest.raises(lmdb_sql.UsageError, match="other content"):
        store.import_files(write(name, emptied))
    store.import_files(write(name, emptied), replace=True)
    assert sentences(store) == ["kept"]


@pytest.mark.slow
def test_a_file_that_a_folder_skips_is_not_taken_for_empty(store, write):
    folder = write("in/a.txt", "old").parent
    store.import_files(folder)
    write("in/a.txt", b"%PDF-1.7"), write("in/b.txt", "new")
    store.import_files(folder, replace=True)
    assert sentences(store) == ["old", "new"]
