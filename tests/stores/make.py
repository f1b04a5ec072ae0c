"""Writes the kept store of the current format, and its answers. Run it once for each format."""

import gzip
import json
import tempfile
from pathlib import Path

import pyarrow as pa

import lmdb_sql
from lmdb_sql.store.versions import known_revisions

TEXTS = ["We sat on the bank. A café!", "Mr. Lee sat at a table.", "We ate a tart at ten."]
QUERIES = [
    "select name, tokenizer, keep_case, documents, sentences, words from corpora",
    "select corpus, source, metadata->>'year', words from documents order by document_id",
    "select corpus, position, word from tokens order by sentence_id, position",
    'select name, corpus, "order", smoothing, is_stale from models',
    "from lm_prose.ngrams order by all",
    "from lm_prose.explain('we sat at a zebra')",
]

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "kept.duckdb"
    with lmdb_sql.connect(file) as store:
        store.import_table(pa.table({"text": TEXTS, "year": [1, 2, 3]}), corpus="prose")
        store.import_texts(TEXTS, corpus="letters", tokenizer="chars")
        store.import_texts(TEXTS, corpus="split", tokenizer="whitespace")
        models = [store.train("prose"), store.train("letters", order=4)]
        models.append(store.train("split", order=2, smoothing="mle"))
        models.append(store.train("prose", model="katz", smoothing="katz", prune="0,0,1"))
        models.append(store.mix(["prose", "katz"], into="both", weights=[0.5, 0.5]))
        models[0].export_arpa(Path(folder) / "prose.arpa")
        models.append(store.import_arpa(Path(folder) / "prose.arpa", model="imported"))
        store.remove(corpus="split", where="source_row = 1")
        store.compact()
        answers = {
            "sql": {q: [list(row.values()) for row in store.sql(q).to_pylist()] for q in QUERIES},
            "python": {
                model.name: [
                    model.prob("t", "a"),
                    model.next_words("a")[0].prob,
                    model.score("we sat"),
                ]
                for model in models
            },
        }
    kept = Path(__file__).with_name(known_revisions()[-1])
    kept.with_suffix(".duckdb.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    kept.with_suffix(".json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")
