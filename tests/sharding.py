"""Rows and shards for the tests of `filter`."""

import json

from helpers import random_corpus

GOOD, JUNK, LOOP = "w0 w1 w0", "xq zv kk", "w0 w0 " * 20
LEAK = "one two three four five six seven eight nine"


def records(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def contents(folder):
    return {
        file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def shards(write, count, rows=40):
    for shard in range(count):
        texts = [" ".join(words) for words in random_corpus(10 + shard, size=rows)]
        lines = (json.dumps({"text": text, "kind": ["a", "b=c"][len(text) % 2]}) for text in texts)
        file = write(f"in/{shard}.jsonl", "\n".join([*lines, '{"text": " - "}\n']))
    return file.parent
