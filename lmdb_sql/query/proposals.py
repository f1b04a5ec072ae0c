"""Draws a word by rejection. Like the back-off rule, this runs as it is or compiled.

A word is proposed from some suffix of the context, by its weight there. It is accepted if the
back-off rule finds it at that suffix. That is exact, and each suffix's sum can be used again.
"""

import math
from typing import Any, NamedTuple

from lmdb_sql.core.constants import BOS, UNK
from lmdb_sql.query import ABSENT, LOWEST, NONE, SCALE, backoff, loops
from lmdb_sql.query.arrays import MOST_SUMMED, PROB, ArrayTrie, passing, place_in, whole
from lmdb_sql.query.backoff import State, Trie, backoff_weight, key_of


class Unigrams(NamedTuple):
    word_ids: Any
    sums: Any
    """The running sums of their weights, relative to the best."""
    peak: float
    """The likeliest word's fixed-point log probability."""
    temperature: float


class RunningSums(NamedTuple):
    """Holds running sums for an `ArrayTrie`'s long runs, each filled in when first needed."""

    starts: Any
    """The place in `values` at which each of the trie's summed contexts begins."""
    values: Any
    """For each run, its peak and then its sums."""
    temperature: float

    def weight(self, trie: ArrayTrie, ngram: int, peak: float) -> float:
        log_prob = trie.logarithm(trie.cell_of(ngram) + PROB)
        return 0.0 if log_prob == ABSENT else tempered(log_prob - peak, self.temperature)

    def peak_of(self, trie: ArrayTrie, first: int, end: int) -> float:
        peak = LOWEST
        for ngram in range(first, end):
            log_prob = trie.logarithm(trie.cell_of(ngram) + PROB)
            peak = peak if log_prob == ABSENT else max(peak, log_prob)
        return peak

    def mass(self, trie: ArrayTrie, key: int) -> tuple[float, float]:
        """Returns a run's best log probability, and the sum of its weights relative to that."""
        (first, end), start, total = trie.children(key), 0, 0.0
        if end - first > MOST_SUMMED:
            start = self.starts[place_in(trie.summed_contexts, key)]
            if self.values[start + end - first]:  # The last is written last, for other threads.
                return self.values[start], self.values[start + end - first]
        peak = self.peak_of(trie, first, end)
        for ngram in range(first, end):
            total += self.weight(trie, ngram, peak)
            if end - first > MOST_SUMMED:
                self.values[start], self.values[start + 1 + ngram - first] = peak, total
        return peak, total

    def pick(self, trie: ArrayTrie, key: int, peak: float, target: float) -> int:
        """Returns the word at which the running sum passes the target."""
        (ngram, end), total = trie.children(key), 0.0
        if end - ngram > MOST_SUMMED:
            start = self.starts[place_in(trie.summed_contexts, key)] + 1
            ngram += passing(self.values, start, start + end - ngram, target) - start
        else:
            while ngram < end - 1 and (total := total + self.weight(trie, ngram, peak)) <= target:
                ngram += 1
        return trie.cell(trie.cell_of(ngram))


def tempered(log_ratio: float, temperature: float) -> float:
    return math.exp(log_ratio * (math.log(10) / SCALE) / temperature)


def propose(
    trie: Trie, runs: Any, unigrams: Unigrams, state: State, first: float, second: float
) -> int:
    """Proposes a word from two uniform numbers, and moves the state past it. NONE is a refusal."""
    longest = state[backoff.SUFFIXES] if trie.backs_off else state[backoff.WORDS]
    peaks, totals, sums = loops.short_logs(), loops.short_logs(), loops.short_logs()
    best, size = LOWEST, len(unigrams.sums)
    for words in range(longest + 1):
        key = key_of(state, words) if trie.backs_off or words == longest else NONE
        peaks[words], totals[words] = LOWEST, 0.0
        if words == 0 and (trie.backs_off or longest == 0):
            peaks[0], totals[0] = unigrams.peak, unigrams.sums[size - 1]
        elif words == 0:  # Without backing off, all the words that were not seen are alike.
            peaks[0], totals[0] = _unseen(trie, state), size
        elif key != NONE:
            peaks[words], totals[words] = runs.mass(trie, key)
        shift = backoff_weight(state, words + 1, longest) if trie.backs_off else 0
        sums[longest - words] = peaks[words] + shift
        best = max(best, sums[longest - words])
    total = 0.0
    for place in range(longest + 1):
        total += totals[longest - place] * tempered(sums[place] - best, unigrams.temperature)
        sums[place] = total
    words = longest - passing(sums, 0, longest + 1, first * total)
    if best <= LOWEST or not totals[words]:
        return NONE
    word: int
    if words:
        word = runs.pick(trie, key_of(state, words), peaks[words], second * totals[words])
    elif trie.backs_off or longest == 0:
        word = whole(unigrams.word_ids[passing(unigrams.sums, 0, size, second * totals[0])])
    else:
        word = whole(unigrams.word_ids[int(second * size)])
    before, after = backoff.new_state(), backoff.new_state()
    loops.copy_state(state, before)
    matched = backoff.predict(trie, before, after, word)[1]
    if word in (BOS, UNK) or max(matched, 1) != words + 1:
        return NONE
    loops.copy_state(after, state)
    return word


def _unseen(trie: Trie, state: State) -> float:
    words = state[backoff.WORDS]
    key = key_of(state, words)
    prob = backoff.additive(
        0, 0 if key == NONE else trie.followers(key)[0], trie.discounts_of(words)
    )
    return math.log10(prob) * SCALE if prob > 0 else LOWEST
