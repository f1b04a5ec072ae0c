"""`lmdb_sql.kenlm` against the scores that KenLM gave on real data."""

import csv
import gzip
from itertools import groupby

from pytest import approx

from lmdb_sql import kenlm


def reference(shared, name):
    with open(shared / "reference" / name) as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_every_sentence_of_books(shared, books):
    expected = [float(row["order3"]) for row in reference(shared, "books_sentence_scores.tsv")]
    with gzip.open(shared / "data/corpora/books.test.txt.gz") as lines:
        assert list(map(kenlm.Model(books).score, lines)) == approx(expected, abs=1e-3)


def test_files_of_other_toolkits(shared):
    for name, rows in groupby(reference(shared, "arpa_scores.tsv"), lambda row: row["file"]):
        model = kenlm.Model(shared / "data/arpa" / name)
        for row in rows:
            assert model.score(row["text"]) == approx(float(row["log10_prob"]), abs=1e-5), name
