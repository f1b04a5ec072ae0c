"""Under the release of format 0001, this wrote 0001_every_kind and the answers that it gave."""

import gzip
import json
import tempfile
from pathlib import Path

import lmdb_sql

TEXTS = ["We sat on the bank. A café!", "Mr. J. Lee sat at a table.", "We ate a tart at ten."] * 2
TEXTS += ["We sat at ten, see Fig. 3.", "ΟΔΟΣ we sat on a tart"]
PIECES = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {
        "type": "WordLevel",
        "vocab": {"[UNK]": 0, "We": 1, "sat": 2, "a": 3, "t": 4, "at": 5},
        "unk_token": "[UNK]",
    },
}
GAPS = (
    "\\data\\\nngram 1=3\nngram 2=1\nngram 3=1\n\\1-grams:\n-1 a -0.25\n-1 sat -inf\n-0.5 t\n"
    "\\2-grams:\n-0.3 a t -0.1\n\\3-grams:\n-0.2 t a sat\n\\end\\\n"
)
SMOOTHERS = ["witten-bell", "absolute", "katz", "stupid-backoff", "add-k", "mle"]


def answers_of(model):
    texts = [*TEXTS[:3], *TEXTS[-2:], "t a sat", "j. zebra"]
    return {
        "catalog": [model.order, model.smoothing, model.ngram_counts, model.is_stale],
        "probs": [list(one) for one in model.prob_many(["t", "a", "a"], ["a", "", "<s> We sat"])],
        "next": [
            list(one) for context in ["a", "We sat at"] for one in model.next_words(context, 4)
        ],
        "scores": model.score_many(texts, bos=False)["log10_prob"].to_pylist(),
        "factors": [list(one[:8]) for one in model.explain(TEXTS[-2])],
    }


def fill(store, folder):
    (folder / "pieces.json").write_text(json.dumps(PIECES))
    (folder / "gaps.arpa").write_text(GAPS)
    for corpus, options in {
        "words": {},
        "cased": {"keep_case": True},
        "split": {"tokenizer": "whitespace"},
        "chars": {"tokenizer": "chars"},
        "pieces": {"tokenizer": f"hf:{folder / 'pieces.json'}"},
    }.items():
        store.import_texts(TEXTS, corpus=corpus, **options)
        store.train(corpus, order=4)
    for smoothing in SMOOTHERS:
        store.train("words", model=smoothing.replace("-", "_"), smoothing=smoothing)
    store.train("words", model="one", order=1)
    store.train("words", model="counted", prune="0,0,1", min_count=2)
    store.mix(["words", "katz"], into="mixed", weights=[0.5, 0.5])
    store.prune("words", into="pruned", entropy=0.01)
    store.import_arpa(folder / "gaps.arpa", model="imported")
    store.import_texts(["This makes a model stale."], corpus="cased")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, lmdb_sql.connect(Path(name, "kept")) as kept:
        fill(kept, Path(name))
        kept.compact()
        names = kept.sql("select name from models")["name"].to_pylist()
        answers = {name: answers_of(kept.model(name)) for name in names}
        file = Path(__file__).with_name("0001_every_kind.json")
        file.write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")
        file.with_suffix(".duckdb.gz").write_bytes(gzip.compress(kept.path.read_bytes(), mtime=0))
