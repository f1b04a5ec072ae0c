"""The items of a test set, as a text is searched for them. `overlap/holders.sql` has the rule."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, compress, count

from lmdb_sql.corpus.loose_words import FEWEST_TO_LEAK, loose_words, ngrams
from lmdb_sql.errors import InputError
from lmdb_sql.reporting import counted, log

_Words = tuple[str, ...]
# So many items share an instruction: half of them, within these bounds.
_FEWEST_SHARERS, _ENOUGH_SHARERS = 3, 10


class Exclusion:
    def __init__(self, items: Iterable[str | None], n: int) -> None:
        self._seed = min(n, FEWEST_TO_LEAK)
        digest, short = hashlib.sha256(str(n).encode()), 0
        copies = Counter[_Words]()
        for words in filter(None, map(loose_words, filter(None, items))):
            digest.update(" ".join([*words, "\n"]).encode())
            short += len(words) < self._seed
            copies[tuple(map(sys.intern, words))] += 1
        self._runs = _evidence_of_all(copies, n)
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


def report_instructions(items: int) -> None:
    if items:
        log.warning(
            "Ignored wording that many test items share, such as an instruction, in %s. "
            "It is no evidence of a leak.",
            counted(items, "item"),
        )


def _evidence_of_all(copies: Counter[_Words], n: int) -> set[_Words]:
    """The runs of words that show a leak. `overlap/evidence.sql` explains the rule."""
    long_enough = [words for words in copies if len(words) >= min(n, FEWEST_TO_LEAK)]
    sharers = Counter(run for words in long_enough for run in set(_runs(words, n)))
    many = max(_FEWEST_SHARERS, min(_ENOUGH_SHARERS, len(copies) / 2))
    if n < FEWEST_TO_LEAK or max(sharers.values(), default=0) < many:
        return set(sharers)
    found, instructed = set[_Words](), 0
    for words in long_enough:
        runs = _runs(words, n)
        is_evidence = _are_evidence([sharers[run] for run in runs], len(runs[0]), many)
        found.update(compress(runs, is_evidence))
        instructed += 0 if all(is_evidence) else copies[words]
    report_instructions(instructed)
    return found


def _runs(words: _Words, n: int) -> list[_Words]:
    return list(ngrams(words, min(n, len(words))))


def _are_evidence(sharers: list[int], length: int, many: float) -> list[bool]:
    """Takes, for each run of an item, the number of items that have it."""
    is_own = [True] * (len(sharers) + length - 1)
    for start, items in enumerate(sharers):
        if items >= many:
            is_own[start : start + length] = [False] * length
    totals = list(accumulate(is_own, initial=0))
    own_words = [last - first for first, last in zip(totals, totals[length:], strict=False)]
    if needed := min(FEWEST_TO_LEAK, max(own_words)):
        return [own >= needed for own in own_words]
    fewest = min(sharers)
    return [items == fewest for items in sharers]
