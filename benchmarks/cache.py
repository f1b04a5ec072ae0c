"""Derives the cache's default weights, and measures it on a book that played no part in that.

python benchmarks/cache.py PROSE, a folder with the books and speeches that are named below.
"""

import gzip
import re
import sys
import tempfile
from pathlib import Path
from statistics import mean

from measuring import medians

import lmdb_sql


def default_weights(prose: Path, folder: Path) -> list[float]:
    """The mean over texts that are like their model's corpus, and texts that are not."""
    moby, alice = prose / "melville-moby_dick.txt", prose / "carroll-alice.txt"
    speeches = gzip.decompress((prose / "inaugural.jsonl.gz").read_bytes()).decode().splitlines()
    known, new = folder / "known.jsonl", folder / "new.jsonl"
    known.write_text("\n".join(speeches[::2]))
    new.write_text("\n".join(speeches[1::2]))
    found: list[list[float]] = []
    for corpus, texts in [(moby, [alice, new]), (known, [new, alice])]:
        with lmdb_sql.connect() as store:
            store.import_files(corpus)
            found += map(store.train().tune_cache, texts)
    return [round(mean(column), 3) for column in zip(*found, strict=True)]


def measure(prose: Path, folder: Path) -> None:
    paragraphs = re.split(r"\n\s*\n", (prose / "austen-persuasion.txt").read_text())
    first, second, half = folder / "first.txt", folder / "second.txt", len(paragraphs) // 2
    first.write_text("\n\n".join(paragraphs[:half]))
    second.write_text("\n\n".join(paragraphs[half:]))
    with lmdb_sql.connect() as store:
        store.import_files(prose / "melville-moby_dick.txt")
        model = store.train(order=5)
        ways = {"none": None, "tuned": model.tune_cache(first)}
        for name, weights in [*ways.items(), ("default", None)]:
            found = model.perplexity_of_files(second, cache=name != "none", cache_weights=weights)
            print(f"{name}: {found.perplexity_without_oov:.1f} ({found.perplexity:.1f} in all)")
        for asked in (model, model.load()):
            plain, cached = medians(
                [asked] * 7,
                lambda one: one.perplexity_of_files(second),
                lambda one: one.perplexity_of_files(second, cache=True),
            )
            print(f"{asked}: {cached / plain:.1f} times the {plain:.2f} s without a cache")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print("Default weights:", default_weights(Path(sys.argv[1]), Path(name)))
        measure(Path(sys.argv[1]), Path(name))
