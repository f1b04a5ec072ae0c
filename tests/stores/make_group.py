"""Makes `0002_group.duckdb.gz` and its answers. Run it with a release that writes format 0002."""

import gzip
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pyarrow as pa

import lmdb_sql

TEXTS = ["w0 w1", "w5 w6 w7", "w3"]


def main():
    rng, here = Random(1), Path(__file__).parent
    labels = [0, 0, 1, 2] * 40
    texts = [" ".join(f"w{2 * label + rng.randrange(4)}" for _ in range(5)) for label in labels]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "group.duckdb"
        with lmdb_sql.connect(path) as store:
            store.import_table(pa.table({"label": labels, "text": texts}))
            answers = store.train(by="label", order=2).classify_many(TEXTS, all=True).to_pylist()
        (here / "0002_group.duckdb.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    (here / "0002_group.json").write_text(json.dumps(answers) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
