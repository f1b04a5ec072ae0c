"""Compares sentence ends with pySBD's: `python benchmarks/sentence_ends.py FILE...`.

The table of docs/tokenizers.md goes to standard output, and each disagreement to standard error.
"""

import sys
from itertools import accumulate
from pathlib import Path

import pysbd

import lmdb_sql
from lmdb_sql.files.reading import read_files
from lmdb_sql.text.passages import ReadOptions

TOKENIZERS = {"words": "_lmdb_words", "words-1": "_lmdb_words_1"}


def inner_ends(sentences: list[str]) -> set[int]:
    """As places among the characters that are no spaces. Both sides agree on a paragraph's end."""
    return set(accumulate(len("".join(sentence.split())) for sentence in sentences[:-1]))


def around(paragraph: str, end: int) -> str:
    place = [place for place, sign in enumerate(paragraph) if not sign.isspace()][end - 1] + 1
    return f"{paragraph[max(0, place - 40) : place]}¶{paragraph[place : place + 30]}"


def main(files: list[str]) -> None:
    peer = pysbd.Segmenter(clean=False)
    print("| Text | Tokenizer | Ends in both | Only ours | Only pySBD's |\n|---|---|---|---|---|")
    for file in files:
        texts = (
            text or "" for run in read_files(file, ReadOptions(), None, True) for text in run.texts
        )
        paragraphs = [line for text in texts for line in text.splitlines() if line.strip()]
        theirs = [inner_ends(peer.segment(paragraph)) for paragraph in paragraphs]
        for name, schema in TOKENIZERS.items():
            with lmdb_sql.connect() as store:
                found = store.sql(f"select {schema}.sentences(unnest) from unnest(?)", [paragraphs])
            both = only_ours = only_theirs = 0
            for paragraph, split, other in zip(
                paragraphs, found[0].to_pylist(), theirs, strict=True
            ):
                ends = inner_ends(list(map("".join, split)))
                both += len(ends & other)
                only_ours += len(ends - other)
                only_theirs += len(other - ends)
                for end in sorted(ends ^ other) if name == "words" else []:
                    print(
                        "ours " if end in ends else "pySBD", around(paragraph, end), file=sys.stderr
                    )
            figures = " | ".join(f"{count:,}" for count in (both, only_ours, only_theirs))
            print(f"| {Path(file).name} | `{name}` | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
