from random import Random

import pandas as pd
import pyarrow as pa
import pytest
from helpers import rows, sentences

from lmdb_sql import InputError, UsageError


def test_importing_again_leaves_the_latest_row_of_each_id(store, write):
    rng, expected = Random(16), {}
    for _ in range(8):
        shard = rng.choice("ab")
        table = {key: rng.choice(["x", "y y", ""]) for key in rng.sample(range(6), 4)}
        lines = "".join(f"{key},{shard},{text}\n" for key, text in table.items())
        store.import_files(write(f"{shard}.csv", f"ID,shard,text\n{lines}"), id_column="id")
        expected |= {(shard, str(key)): text for key, text in table.items()}
        found = rows(
            store,
            "select source[-5], metadata->>'ID', coalesce(string_agg(word, ' '), '') "
            "from documents left join tokens using (document_id) group by all",
        )
        assert sorted(found) == sorted((*key, text) for key, text in expected.items())
    assert all(check.ok for check in store.check())


@pytest.mark.slow
def test_a_cell_that_is_run_twice_changes_nothing(store):
    frame = pd.DataFrame({"id": [1, 2], "text": ["one", "two"], "stars": [5, 4]})
    store.import_table(frame, id_column="id", name="reviews")
    model = store.train(order=1)
    assert store.import_table(frame[::-1], id_column="id", name="reviews").documents == 0
    assert not model.is_stale
    assert rows(store, "select source_row from documents order by document_id") == [(2,), (1,)]
    assert store.import_table(frame.assign(stars=[5, 1]), id_column="id", name="reviews")[1] == 1
    assert model.is_stale
    store.import_table(frame[:1].assign(id=7), id_column="id", name="others")
    assert sentences(store) == ["one", "two", "one"]
    store.import_table(frame[1:], id_column="id", name="reviews", replace=True)
    assert sentences(store) == ["one", "two"]
    assert store.remove(source="others").documents == 1


@pytest.mark.slow
def test_tables_without_names_never_replace_each_other(store):
    for _ in range(2):
        store.import_table(pa.table({"id": [1], "text": ["one"]}), id_column="id")
    with pytest.raises(UsageError, match="needs a `name=`"):
        store.import_table(pa.table({"id": [1], "text": ["other"]}), id_column="id")
    assert sentences(store) == ["one"]


@pytest.mark.slow
def test_a_file_that_came_without_ids_is_not_doubled(store, write):
    file, duplicate = (
        write(name, "id,text\n1,one\n2,two\n") for name in ("rows.csv", "duplicate.csv")
    )
    store.import_files(file)
    store.import_files([write("rows.csv", "id,text\n2,deux\n3,trois\n")] * 2, id_column="id")
    assert sentences(store) == ["one", "deux", "trois"]
    copy = write("copy.csv", file.read_text())
    assert store.import_files(copy, id_column="id").skipped == [str(copy)]
    assert store.import_files(file).skipped == [str(file)]
    both = write("both.csv", duplicate.read_text())
    store.import_files([duplicate, both], corpus="duplicates")
    store.import_files(
        write("duplicate.csv", "id,text\n1,un\n"), id_column="id", corpus="duplicates"
    )
    assert sentences(store, "duplicates") == ["one", "two", "un"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n2,b\n1,c\n", "Rows 2 and 4 of .* have the id '1'"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"text": "b"}', "Row 2 of .* has nothing in 'id'"),
        ("a.csv", "key,text\n1,a\n", "no column 'id' .* it has: 'key'"),
        ("a.txt", "Some words.", "has no columns"),
    ],
)
def test_a_fault_in_the_ids_imports_nothing(store, write, name, content, message):
    with pytest.raises(InputError, match=message):
        store.import_files(
            [write("good.csv", "id,text\n1,a\n"), write(name, content)], id_column="id"
        )
    assert rows(store, "from documents") == []


@pytest.mark.slow
def test_an_emptied_table_loses_its_rows_only_with_replace(store, write):
    store.import_files(write("rows.csv", "id,text\n1,one\n"), id_column="id")
    store.import_files(emptied := write("rows.csv", "id,text\n"), id_column="id")
    assert sentences(store) == ["one"]
    store.import_files(emptied, id_column="id", replace=True)
    assert sentences(store) == []
