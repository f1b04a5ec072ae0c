"""The keystrokes that `complete` saves on speeches that its model has not seen.

python benchmarks/typing_speeches.py SPEECHES.jsonl.gz. Every tenth speech is typed, with three
suggestions. Taking one costs a keystroke, and gives the word and the space after it.
"""

import gzip
import json
import re
import sys
from collections.abc import Callable
from functools import partial

import lmdb_sql


def keystrokes(text: str, complete: Callable[[str, int], list[lmdb_sql.Completion]]) -> int:
    saved = 0
    for word in re.finditer(r"\w+(?:'\w+)* ?", text):
        wanted = word[0].rstrip().lower()
        for at in range(word.start(), word.end() - 1):
            if wanted in [offered.lower() for offered, _ in complete(text[:at], 3)]:
                saved += word.end() - at - 1
                break
    return len(text) - saved


def main(file: str) -> None:
    with gzip.open(file) as lines:
        speeches = [json.loads(line)["text"] for line in lines]
    typed = speeches[7::10]
    with lmdb_sql.connect() as store:
        store.import_texts(speech for speech in speeches if speech not in typed)
        model = store.train().load()
        frequency = store.train(model="frequency", order=1, smoothing="mle").load()
    for name, asked, cache in [
        ("Word frequency", frequency, False),
        ("A trigram model", model, False),
        ("With the cache", model, True),
    ]:
        complete = partial(asked.complete, cache=cache)
        share = sum(keystrokes(text, complete) for text in typed) / sum(map(len, typed))
        print(f"{name}: {1 - share:.1%} of {sum(map(len, typed)):,} keystrokes saved", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
