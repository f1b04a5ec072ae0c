"""What people write today: keeps the rows of gzipped JSON Lines whose perplexity is low enough.

Usage: kenlm_filter.py MODEL INPUT_FOLDER OUTPUT_FOLDER MAX_PERPLEXITY
"""

import gzip
import json
import multiprocessing
import sys
from pathlib import Path

import kenlm

MODEL, OUTPUT, LIMIT = kenlm.Model(sys.argv[1]), Path(sys.argv[3]), float(sys.argv[4])


def filter_shard(shard: Path) -> None:
    with gzip.open(shard) as rows, gzip.open(OUTPUT / shard.name, "wb", compresslevel=6) as kept:
        for row in rows:
            lines = json.loads(row)["text"].split("\n")
            tokens = sum(len(line.split()) + 1 for line in lines)
            if 10 ** (-sum(map(MODEL.score, lines)) / tokens) <= LIMIT:
                kept.write(row)


OUTPUT.mkdir()
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(filter_shard, sorted(Path(sys.argv[2]).iterdir()), chunksize=1)
