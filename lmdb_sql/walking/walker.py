"""The back-off rule of Python. That of SQL is in `answers/families/`."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.templates import BOS, EOS, IMPOSSIBLE, ROOT
from lmdb_sql.walking import ABSENT, STEPS
from lmdb_sql.walking.arrays import ArrayTrie
from lmdb_sql.walking.cache import Cache
from lmdb_sql.walking.counted import Counted, Discounts, additive, discounted
from lmdb_sql.walking.members import MemberTrie
from lmdb_sql.walking.trie import Integers, Run, Trie
from lmdb_sql.walking.vocabulary import Vocabulary

LOWEST = IMPOSSIBLE / 2 * STEPS
"""A sum below this has the stored logarithm of 0 in it."""

Suffixes = tuple[tuple[int, int, int], ...]
"""The length, id and back-off weight of each end of a context that is stored, shortest first."""


class Context(NamedTuple):
    suffixes: Suffixes
    length: int
    is_counted: bool
    """Whether the raw counts after the whole context have the last word."""


class Answer(NamedTuple):
    prob: float | None
    log10_prob: float | None
    matched_order: int


class Numbers(NamedTuple):
    """What SQL stored of a model. The members of a group share it."""

    trie: Trie
    vocabulary: Vocabulary
    discounts: dict[int, list[Discounts]]
    """By member and order."""
    trust: list[float]
    """A group's three numbers for `_lmdb.trust`."""


class Walker:
    def __init__(self, model: ModelRecord, numbers: Numbers) -> None:
        self.model, self.numbers, member_id = model, numbers, model.member_id
        self.trie, self.vocabulary = numbers.trie, numbers.vocabulary
        self.arrays = self.trie if isinstance(self.trie, ArrayTrie) else None
        if model.is_group:
            self.trie = MemberTrie(self.trie, member_id, len(self.vocabulary.alphabet))
        self.discounts = numbers.discounts.get(member_id, [])
        self.order, self.backs_off = model.order, model.backs_off
        # A model that was counted has every suffix of its n-grams, so a first miss is the last.
        self._has_gaps = not model.is_trained
        # A fixed weight is stored with every n-gram, but also holds for contexts that are not.
        self.fixed_weight = 0 if model.sums_to_one else self._unigram(BOS)[2]
        self.cache: Cache[Any] = Cache()

    def _unigram(self, word_id: int) -> tuple[int, int, int]:
        row = self.trie.child(ROOT, word_id)
        assert row is not None
        return row

    def step(self, suffixes: Suffixes, word_id: int) -> tuple[int, int, Suffixes]:
        """ARPA's rule: a word has its own probability after a context, or else that after the
        shorter context, times the weight. Also gives the matched order, and the next suffixes.
        """
        child, has_gaps = self.trie.child, self._has_gaps
        unigram_id, steps, backoff = child(ROOT, word_id)  # type: ignore[misc]
        matched, following = 1, [(1, unigram_id, backoff)]
        for length, context_id, weight in suffixes:
            if (has_gaps or length == matched) and (row := child(context_id, word_id)):
                following.append((length + 1, row[0], row[2]))
                if row[1] != ABSENT:
                    steps, matched = row[1], length + 1
                    continue
            steps += weight
        if following[-1][0] == self.order:
            following.pop()
        return steps, matched, tuple(following)

    def context(self, word_ids: Sequence[int]) -> Context:
        word_ids = word_ids[max(0, len(word_ids) + 1 - self.order) :]
        suffixes: Suffixes = ()
        for word_id in word_ids:
            suffixes = self.step(suffixes, word_id)[2]
        is_fragment = len(word_ids) < self.order - 1 and list(word_ids[:1]) != [BOS]
        is_counted = not self.backs_off or (is_fragment and self.model.has_fragments)
        return Context(suffixes, len(word_ids), is_counted)

    def after(self, context: Context, word_id: int) -> Context:
        return self._longer(context, self.step(context.suffixes, word_id)[2])

    def _longer(self, context: Context, suffixes: Suffixes) -> Context:
        length = min(context.length + 1, self.order - 1)
        is_counted = context.is_counted and (length < self.order - 1 or not self.backs_off)
        return Context(suffixes, length, is_counted)

    def answer(self, context: Context, word_id: int) -> Answer:
        if context.is_counted:
            return self._from_counts(context, word_id)
        steps, matched, _ = self.step(context.suffixes, word_id)
        return self._from_steps(context, word_id, steps, matched)

    def factors(self, context: Context, word_ids: Iterable[int]) -> Iterable[Answer]:
        """`answer` for each word in turn."""
        for word_id in word_ids:
            steps, matched, suffixes = self.step(context.suffixes, word_id)
            if context.is_counted:
                yield self._from_counts(context, word_id)
            else:
                yield self._from_steps(context, word_id, steps, matched)
            context = self._longer(context, suffixes)

    def _from_steps(self, context: Context, word_id: int, steps: int, matched: int) -> Answer:
        steps += self.fixed_weight * (context.length - len(context.suffixes))
        log10_prob = -math.inf if word_id == BOS or steps < LOWEST else steps / STEPS
        return Answer(power_of_ten(log10_prob), log10_prob, matched)

    def _from_counts(self, context: Context, word_id: int) -> Answer:
        counted = self.counted(context)
        shorter = Answer(None, None, 0)
        if self.backs_off:
            shorter = self.answer(self.shortened(context), word_id)
        if counted is None:
            return shorter
        place = bisect_left(counted.word_ids.data, word_id)
        is_seen = place < len(counted.word_ids) and counted.word_ids[place] == word_id
        prob = float(counted.shares[place]) if is_seen else float(counted.unseen_share)
        if counted.leftover:
            prob += counted.leftover * (shorter.prob or 0)
        prob *= word_id != BOS
        log10_prob = math.log10(prob) if prob else -math.inf
        matched = context.length + 1 if is_seen else shorter.matched_order
        return Answer(10**log10_prob if self.backs_off else prob, log10_prob, matched)

    def shortened(self, context: Context) -> Context:
        suffixes = tuple(suffix for suffix in context.suffixes if suffix[0] < context.length)
        return Context(suffixes, max(context.length - 1, 0), False)

    def whole_id(self, context: Context) -> int | None:
        length, context_id, _ = context.suffixes[-1] if context.suffixes else (0, ROOT, 0)
        return context_id if length == context.length else None

    def counted(self, context: Context) -> Counted | None:
        """None if nothing follows the context, and the family has no answer for that."""
        context_id = self.whole_id(context)
        if known := self.cache.get(("counted", context_id)):
            return known  # type: ignore[no-any-return]
        counts: Integers = np.zeros(0, np.int32)
        word_ids = counts
        if context_id is not None:
            counts = self.trie.counts(context_id)
            word_ids, counts = self.trie.run(context_id).word_ids[counts > 0], counts[counts > 0]
        discounts = self.discounts[context.length]
        counted = (discounted if self.backs_off else additive)(word_ids, counts, discounts)
        if counted and counted.leftover and context_id == ROOT:  # Below it, all words are alike.
            unseen = counted.leftover * discounts.uniform_prob
            counted = Counted(word_ids, counted.shares + unseen, unseen, 0)
        return self.cache.keep(("counted", context_id), counted, len(counts))  # type: ignore[no-any-return]

    def count(self, word_ids: Sequence[int]) -> int:
        """How often the training text has these in a row. The empty run precedes each token."""
        if not word_ids:
            return self._tokens
        context_id = ngram_id = ROOT
        for word_id in [EOS] if list(word_ids) == [BOS] else word_ids:
            if not (row := self.trie.child(ngram_id, word_id)):
                return 0
            context_id, ngram_id = ngram_id, row[0]
        return self.trie.count(context_id, ngram_id)

    @cached_property
    def _tokens(self) -> int:
        return int(self.trie.counts(ROOT).sum())

    def followers(self, context_id: int) -> Run:
        run = self.trie.run(context_id)
        if self._has_gaps and not (is_stored := run.probs != ABSENT).all():
            return Run(run.word_ids[is_stored], run.probs[is_stored])
        return run

    @cached_property
    def ranked_unigrams(self) -> Run:
        """Likeliest first, and ties by the alphabet."""
        word_ids, probs = self.vocabulary.ids_by_prob, self.trie.run(ROOT).probs
        if self.model.is_group and self.backs_off:  # Its vocabulary is ranked for no member.
            word_ids = word_ids[np.argsort(-probs[word_ids - 1], kind="stable")]
        return Run(word_ids, probs[word_ids - 1])

    def steps_of_many(
        self, word_ids: Integers, positions: Integers, ids: Integers | None = None
    ) -> Integers:
        """`step` for all tokens of many sentences at once, an order at a time. Needs arrays.

        `ids` are those of the tokens' unigrams, for asking other members of the group too.
        """
        trie = self.arrays
        assert trie is not None
        if ids is None and self.model.is_group:
            words, places = np.unique(word_ids, return_inverse=True)
            ids = trie.unigram_ids(np.array([self.model.member_id]), words)[0, places]
        ids = word_ids if ids is None else ids
        steps = trie.probs[ids].astype(np.int64)
        if self.fixed_weight:
            steps += self.fixed_weight * np.minimum(positions, self.order - 1)
        goes_on = np.append(positions[1:] > 0, False)
        # The tokens at which a stored n-gram of each length ends, and its id.
        ends = np.arange(len(word_ids))
        for length in range(1, self.order):
            is_context = goes_on[ends]
            ends, context_ids = ends[is_context] + 1, ids[is_context]
            ids = trie.children(context_ids, word_ids[ends])
            own = trie.probs[ids]
            if self.fixed_weight:
                rest = self.fixed_weight * (np.minimum(positions[ends], self.order - 1) - length)
                steps[ends] = np.where(own == ABSENT, steps[ends], own + rest)
            else:
                backed_off = steps[ends] + trie.backoffs[context_ids]
                steps[ends] = np.where(own == ABSENT, backed_off, own)
            ends, ids = ends[ids != ROOT], ids[ids != ROOT]
        return steps


def power_of_ten(exponent: float) -> float:
    return math.inf if exponent > 308.25 else math.pow(10, exponent)
