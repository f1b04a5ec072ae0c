import sys

import pytest

import lmdb_sql

# As a user does it: before pyctcdecode is imported.
sys.modules["kenlm"] = lmdb_sql.kenlm


@pytest.fixture(scope="session")
def books(shared, tmp_path_factory):
    """The path of a model of order 3."""
    path = tmp_path_factory.mktemp("ctc") / "books.duckdb"
    with lmdb_sql.connect(path) as store:
        store.import_files(shared / "data/corpora/books.train.txt.gz", tokenizer="whitespace")
        store.train(model="books", order=3)
    return f"{path}#books"
