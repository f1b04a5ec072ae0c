"""Searches of the text, beside `grep` on the plain file."""

import random
import subprocess

from building import Setup, import_afresh
from measuring import agree, medians, row

import lmdb_sql
from lmdb_sql import jobs

_LENGTHS = [*range(1, 21)] * 3


def search(setup: Setup) -> None:
    file = setup.folder / "other.duckdb"
    [importing] = medians(range(setup.repeats), lambda _: import_afresh(file, setup.train))
    lines = [line.split() for line in setup.train.read_text(encoding="utf-8").split("\n")]
    rng = random.Random(0)
    phrases = []
    for length in _LENGTHS:
        words = rng.choice([words for words in lines if len(words) >= length and "*" not in words])
        start = rng.randrange(len(words) - length + 1)
        phrases.append(" ".join(words[start : start + length]))

    def grep(phrase: str) -> None:
        subprocess.run(["grep", "-c", "-F", "--", phrase, setup.train], capture_output=True)

    with lmdb_sql.connect(file, read_only=True) as store:
        text = "".join(f" {'  '.join(words)} \n" for words in lines)
        for phrase in phrases[:20]:
            expected = text.count(f" {phrase.replace(' ', '  ')} ")
            agree(f"the count of {phrase!r}", store.count(phrase), expected, 0)
            agree(f"the hits of {phrase!r}", len(jobs.find(store, phrase)), expected, 0)
        *times, theirs = medians(
            phrases,
            store.count,
            lambda phrase: jobs.find(store, phrase),
            lambda phrase: jobs.next_unbounded(store, phrase),
            grep,
        )
        for name, seconds in zip(["count", "find", "next_unbounded"], times, strict=True):
            row(f"`{name}`", seconds, "`grep -c -F`", theirs)
        [seconds] = medians(
            range(setup.repeats), lambda _: jobs.overlap_of_files(store, setup.test)
        )
    row("`overlap` of the held-out text", seconds, "`import`", importing)
