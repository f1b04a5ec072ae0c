"""Accuracy and calibration of `train --by label`, beside scikit-learn's naive Bayes."""

from typing import Any

import click
import numpy as np
from pyarrow import json
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import lmdb_sql

_BINS = 10


def report(name: str, is_right: Any, probs: Any) -> None:
    bins = np.minimum(probs * _BINS, _BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, is_right - probs)).sum() / len(probs)
    print(f"| {name} | {is_right.mean():.2%} | {error:.3f} |")


@click.command()
@click.argument("train")
@click.argument("test")
@click.option("--tokenizer", type=click.Choice(["words", "chars"]), default="words")
def main(train: str, test: str, tokenizer: str) -> None:
    """TRAIN and TEST are JSON Lines with `text` and `label`."""
    known, asked = (json.read_json(file).to_pydict() for file in (train, test))
    truths = np.array(asked["label"])
    print("| Classifier | Accuracy | Calibration error |\n|---|---|---|")
    with lmdb_sql.connect() as store:
        store.import_files(train, tokenizer=tokenizer)
        group = store.train(by="label")
        found = group.classify_many(asked["text"])
        is_right = found["label"].to_numpy() == truths
        report(f"lmdb-sql, order {group.order}", is_right, found["prob"].fill_null(0).to_numpy())
    peer = make_pipeline(CountVectorizer(ngram_range=(1, 2)), MultinomialNB())
    if tokenizer == "chars":
        counts = CountVectorizer(analyzer="char", ngram_range=(1, 5))
        peer = make_pipeline(counts, MultinomialNB(alpha=0.1))
    probs = peer.fit(known["text"], known["label"]).predict_proba(asked["text"])
    report("MultinomialNB", peer.classes_[probs.argmax(axis=1)] == truths, probs.max(axis=1))


if __name__ == "__main__":
    main()
