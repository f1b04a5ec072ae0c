"""Searches a text for the items of a test set, as `jobs/overlap/holders.sql` does."""

import hashlib
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, count, groupby

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.text.loose_words import FEWEST_TO_LEAK, halves, loose_words, ngrams

_Words = tuple[str, ...]
# A run of words is an instruction if half of the items share it, within these bounds.
_FEWEST_SHARERS, _ENOUGH_SHARERS = 3, 10


class Exclusion:
    def __init__(self, items: Iterable[str | None], n: int) -> None:
        self._seed = min(n, FEWEST_TO_LEAK)
        digest, short = hashlib.sha256(str(n).encode()), 0
        copies = Counter[_Words]()
        for words in filter(None, map(loose_words, filter(None, items))):
            digest.update(" ".join([*words, "\n"]).encode())
            short += _is_short(words, n)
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
    """The runs of words that show a leak. `jobs/overlap/evidence.sql` explains the rule."""
    long_enough = [words for words in copies if not _is_short(words, n)]
    sharers = Counter(run for words in long_enough for run in _runs(words, n))
    many = max(_FEWEST_SHARERS, min(_ENOUGH_SHARERS, len(copies) / 2))
    if n < FEWEST_TO_LEAK or max(sharers.values(), default=0) < many:
        return set(sharers)
    found, instructed = set[_Words](), 0
    for words in long_enough:
        evidence = _evidence(words, n, sharers, many)
        found |= evidence
        instructed += 0 if evidence == _runs(words, n) else copies[words]
    report_instructions(instructed)
    return found


def _is_short(words: Sequence[str], n: int) -> bool:
    return sum(halves(words)) < 2 * min(n, FEWEST_TO_LEAK)


def _places(words: _Words, n: int) -> list[slice]:
    """Gives the shortest run of n words up to each word, or else the whole of a shorter item."""
    reach = list(accumulate(halves(words), initial=0))
    span = min(2 * n, reach[-1])
    return [
        slice(bisect_right(reach, so_far - span) - 1, end)
        for end, so_far in enumerate(reach)
        if so_far >= span
    ]


def _runs(words: _Words, n: int) -> set[_Words]:
    return {words[place] for place in _places(words, n)}


def _evidence(words: _Words, n: int, sharers: Counter[_Words], many: float) -> set[_Words]:
    places, own = _places(words, n), halves(words)
    for place in places:
        if sharers[words[place]] >= many:
            own[place] = [0] * (place.stop - place.start)
    stretches = groupby(zip(words, own, strict=True), lambda pair: pair[1] > 0)
    own_parts = (tuple(word for word, _ in pairs) for is_own, pairs in stretches if is_own)
    if remainders := [part for part in own_parts if not _is_short(part, n)]:
        return {run for part in remainders for run in _runs(part, n)}
    runs, own_halves = [words[place] for place in places], [sum(own[place]) for place in places]
    if needed := min(2 * FEWEST_TO_LEAK, max(own_halves)):
        return set(compress(runs, (size >= needed for size in own_halves)))
    fewest = min(sharers[run] for run in runs)
    return {run for run in runs if sharers[run] == fewest}
