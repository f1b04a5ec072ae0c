"""The items of a test set, as a text is searched for them. `overlap/holders.sql` has the rule."""

import hashlib
import sys
from collections.abc import Iterable
from itertools import compress, count

from lmdb_sql.corpus.loose_words import FEWEST_TO_LEAK, loose_words, ngrams
from lmdb_sql.errors import InputError
from lmdb_sql.reporting import counted, log


class Exclusion:
    def __init__(self, items: Iterable[str | None], n: int) -> None:
        self._seed = min(n, FEWEST_TO_LEAK)
        self._runs: set[tuple[str, ...]] = set()
        digest, short = hashlib.sha256(str(n).encode()), 0
        for words in filter(None, map(loose_words, filter(None, items))):
            digest.update(" ".join([*words, "\n"]).encode())
            short += len(words) < self._seed
            if len(words) >= self._seed:
                self._runs.update(ngrams(list(map(sys.intern, words)), min(n, len(words))))
        self.digest = digest.hexdigest()
        self._seeds = {run[: self._seed] for run in self._runs}
        self._lengths = set(map(len, self._runs))
        if not self._runs:
            raise InputError(f"No item to exclude has {self._seed} words or more.")
        if short:
            log.warning(
                "Skipped %s of under %d words, which any text may have by chance.",
                counted(short, "test item"),
                self._seed,
            )

    def is_in(self, words: list[str]) -> bool:
        starts = compress(count(), map(self._seeds.__contains__, ngrams(words, self._seed)))
        return any(
            tuple(words[start : start + length]) in self._runs
            for start in starts
            for length in self._lengths
        )
