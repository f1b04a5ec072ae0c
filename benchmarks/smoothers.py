"""Prints the table of docs/models.md: `python benchmarks/smoothers.py TRAIN TEST`."""

import sys
from typing import Any

import lmdb_sql
from lmdb_sql import Model

SETTINGS: dict[str, dict[str, Any]] = {
    "`kneser-ney`": {},
    "`katz`": {"smoothing": "katz"},
    "`absolute`": {"smoothing": "absolute"},
    "`witten-bell`": {"smoothing": "witten-bell"},
    "`add-k --k 0.01`": {"smoothing": "add-k", "k": 0.01},
    "`kneser-ney --prune 0,0,1`": {"prune": "0,0,1"},
}


def main(train: str, test: str) -> None:
    def show(label: str, model: Model) -> None:
        found = model.perplexity_of_files(test)
        figures = f"{found.perplexity:,.1f} | {found.perplexity_without_oov:,.1f}"
        print(f"| {label} | {sum(model.ngram_counts):,} | {figures} |", flush=True)

    print("| Model | N-grams | Perplexity | Without unknown words |\n|---|---|---|---|")
    with lmdb_sql.connect() as store:
        store.import_files(train, tokenizer="whitespace")
        for place, (label, settings) in enumerate(SETTINGS.items()):
            show(label, store.train(model=f"m{place}", **settings))
        show("`kneser-ney`, then `prune --entropy 1e-6`", store.prune("m0", into="p", entropy=1e-6))


if __name__ == "__main__":
    main(*sys.argv[1:])
