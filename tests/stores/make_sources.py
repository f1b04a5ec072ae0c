"""Under the release of format 0001, and of 0002, this wrote that format's store of sources."""

import gzip
import os
import sqlite3
import tempfile
from pathlib import Path

import openpyxl

import lmdb_sql

FILES = {
    "a.csv": "id,Stars,text\n1,5,one\n2,4,two\n3,3,three\n",
    "cut.csv": "id,text\n1,kept\n2,secret\n",
    "in/page.html": "<p>sow beans</p>",
    "ids.csv": "ID,text\n1,red\n2,green\n",
    "nightly.csv": "id,text\n1,old\n2,same\n",
}
FILES["b.csv"] = FILES["a.csv"]
CHANGED = "id,text\n1,new\n2,same\n"
QUERY = "select 1 as id, 'queried' as text"


def write_files():
    Path("in").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(content)
    book = openpyxl.Workbook()
    for sheet, word in [(book.active, "snow"), (book.create_sheet("Feb"), "rain")]:
        sheet.append(["id", "text"]), sheet.append([1, word])
    book.save("book.xlsx")
    sqlite3.connect("shop.db").close()


def fill(store, has_ids):
    ids = {"id_column": "id"} if has_ids else {}
    store.import_files(["a.csv", "b.csv", "cut.csv", "in/page.html"])
    store.import_files("book.xlsx", sheet="Sheet")
    store.import_files(["ids.csv", "nightly.csv"], **ids)
    Path("nightly.csv").write_text(CHANGED)
    store.import_files("nightly.csv", **(ids or {"replace": True}))
    if has_ids:
        store.import_query("sqlite:///shop.db", QUERY, **ids)
    store.remove(corpus="main", where="source = 'cut.csv' and source_row = 3")
    store.train(order=1)
    store.prune(into="small", entropy=0)
    store.compact()


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_files()
        with lmdb_sql.connect("kept.duckdb") as kept:
            revision = kept.sql("from _lmdb.alembic_version")[0][0].as_py()
            fill(kept, revision != "0001")
        packed = gzip.compress(Path("kept.duckdb").read_bytes(), mtime=0)
        (here / f"{revision}_sources.duckdb.gz").write_bytes(packed)
