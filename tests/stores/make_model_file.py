"""Writes the kept model files of the current format, and their answers. Run it once for each."""

import gzip
import json
import tempfile
from pathlib import Path

import pyarrow as pa

import lmdb_sql
from lmdb_sql.query.model_file import FORMAT

TEXTS = ["We sat on the bank. A café!", "Mr. Lee sat at a table.", "It sank.", "We sank at ten."]
MANY = [f"We sat on {number} boats." for number in range(40)] + ["We sat."] * 300


def fill(store):
    store.import_texts(TEXTS + MANY, corpus="prose")
    store.train("prose")
    moods = pa.table({"text": TEXTS, "mood": ["glad", "glad", "sad", "sad"]})
    store.import_table(moods, corpus="moods", tokenizer="chars")
    store.train("moods", by="mood", order=3)


def answers_of(model, texts=TEXTS):
    """As JSON has them, and rounded, because machines differ in the last bit of a power."""
    found = [model.classify("IT SANK", all=True)] if model.labels else [model.complete("We s")]
    model = model.member("sad") if model.labels else model
    found += [model.score_many(texts, bos=bos)["log10_prob"].to_pylist() for bos in (True, False)]
    found += [model.score(texts[0]), model.next_words("on", 3), model.explain("We sat on 7 zebras")]
    found += [model.generate(count=3, seed=1), model.detokenize(["mr.", "lee", "sat", "."])]
    return json.loads(json.dumps(found), parse_float=lambda text: float(f"{float(text):.10g}"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, lmdb_sql.connect() as kept:
        fill(kept)
        for name in ["prose", "moods"]:
            kept.model(name).compile(file := Path(folder, name))
            stem = Path(__file__).with_name(f"{name}_{FORMAT}")
            stem.with_suffix(".lm.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
            answers = json.dumps(answers_of(kept.model(name)), ensure_ascii=False)
            stem.with_suffix(".json").write_text(answers + "\n", "utf-8")
