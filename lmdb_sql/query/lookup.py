"""Looks up probabilities and counts in one model, by word ids."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.constants import BOS, EOS, PAD, ROOT
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.query import ABSENT, NONE, SCALE, backoff, loops
from lmdb_sql.query.backoff import State, power_of_ten
from lmdb_sql.query.near_words import EditCosts, Near, find_near, letters_of, new_room
from lmdb_sql.query.row_cache import RowCache
from lmdb_sql.query.vocabulary import PackedVocabulary, Vocabulary


class Answer(NamedTuple):
    prob: float | None
    log10_prob: float | None
    matched_order: int


class Run(NamedTuple):
    """The words after one context, in the order of their ids."""

    word_ids: Any
    probs: Any


class ModelData:
    """Holds a model's trie and vocabulary. The members of a group share them."""

    def __init__(self, trie: Any, vocabulary: Vocabulary, trust: list[float]) -> None:
        self.trie, self.vocabulary = trie, vocabulary
        self.trust = trust
        """A group's three numbers for `_lmdb.trust`, and the weight of its prior."""
        self.is_compiled = isinstance(vocabulary, PackedVocabulary)
        self._ready: dict[Callable[..., Any], Callable[..., Any]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelData, (self.trie, self.vocabulary, self.trust)

    def ready(self, function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
        """Returns a function of `loops.py`, compiled if the model is in arrays. Its arguments must
        always have the types that they have the first time.
        """
        if self.is_compiled and function not in self._ready:
            from lmdb_sql.query.compiled import entry_point

            self._ready[function] = entry_point(function, *arguments)
        return self._ready.get(function, function)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.ready(function, *arguments)(*arguments)


class Lookup:
    def __init__(self, model: ModelRecord, data: ModelData) -> None:
        self.model, self.data, self.vocabulary = model, data, data.vocabulary
        self.trie = data.trie.of_member(model.member_id)
        self.cache: RowCache[Any] = RowCache()

    @cached_property
    def advance(self) -> Callable[[State, int], tuple[float, int, float]]:
        """A function like `backoff.predict` that also moves the state past the word."""
        return partial(self.data.ready(loops.advance, self.trie, backoff.new_state(), 0), self.trie)

    def context(self, word_ids: Sequence[int]) -> State:
        word_ids = word_ids[max(0, len(word_ids) + 1 - self.model.order) :]
        state, is_sentence = backoff.new_state(), list(word_ids[:1]) == [BOS]
        for word_id in word_ids:
            self.advance(state, word_id)
        state[backoff.IS_COUNTED] = backoff.is_counted(self.trie, len(word_ids), is_sentence)
        return state

    def answer(self, state: State, word_id: int) -> Answer:
        """Moves the state past the word, so give it a copy to ask about several."""
        log_prob, matched, prob = self.advance(state, word_id)
        if prob < 0:
            return Answer(power_of_ten(log_prob / SCALE), log_prob / SCALE, matched)
        if math.isnan(prob):
            return Answer(None, None, 0)
        log10_prob = math.log10(prob) if prob else -math.inf
        return Answer(10**log10_prob if self.model.backs_off else prob, log10_prob, matched)

    def count(self, word_ids: Sequence[int]) -> int:
        """Counts these words in a row in the training text. No words at all count every token."""
        if not word_ids:
            return self._tokens
        *before, last = [EOS] if list(word_ids) == [BOS] else word_ids
        state = backoff.new_state()
        for word_id in before:
            self.advance(state, word_id)
        key = backoff.key_of(state, len(before))
        return 0 if key == NONE else int(self.data.call(loops.raw_count, self.trie, key, last))

    @cached_property
    def _tokens(self) -> int:
        return int(self.trie.followers(ROOT)[0])

    def run(self, key: int) -> Run:
        """Returns the words after a context, without those that only lead to longer n-grams."""
        if (run := self.cache.get(key)) is None:
            word_ids, probs = self.trie.run(key)
            if self.trie.has_gaps:
                word_ids, probs = word_ids[probs != ABSENT], probs[probs != ABSENT]
            run = self.cache.keep(key, Run(word_ids, probs), len(probs))
        return run  # type: ignore[no-any-return]

    def near(self, typed: Iterable[tuple[str, int]], costs: EditCosts, is_prefix: bool) -> Near:
        """Searches the vocabulary's letter trie for some words, each within so many edits."""
        trie, room, found = self.vocabulary.letter_trie, new_room(), []
        find = self.data.ready(find_near, trie, costs, 0, is_prefix, letters_of(""), room)
        for word, edits in typed:
            size = find(trie, costs, edits, is_prefix, letters_of(word), room)
            found.append(room[0, :size].copy())
        nodes, _, _, totals = np.concatenate([room[0, :0], *found]).T
        owners = np.arange(len(found)).repeat(list(map(len, found)))
        return Near(owners, nodes.astype(np.int64), totals)

    @cached_property
    def unigram_probs(self) -> Any:
        """The log probability of each word id. Words that a member never saw get that of PAD."""
        return self._by_word_id(*self.trie.run(ROOT))

    @cached_property
    def unigram_backoffs(self) -> Any:
        word_ids = self.trie.run(ROOT)[0]
        return self._by_word_id(word_ids, self.trie.run_backoffs(ROOT) + np.zeros_like(word_ids))

    def _by_word_id(self, word_ids: Any, values: Any) -> Any:
        spread = np.full(len(self.vocabulary) + 1, values[PAD])
        spread[word_ids] = values
        return spread

    @cached_property
    def words_before(self) -> tuple[Any, Any]:
        """For each word id, where its run begins, and the runs of the words seen before each."""
        firsts, seconds = self.trie.bigrams()
        pairs = np.sort(seconds.astype(np.int64) << 32 | firsts)
        return pairs.searchsorted(np.arange(len(self.vocabulary) + 2) << 32), pairs.astype(np.int32)

    @cached_property
    def ranked_unigrams(self) -> Run:
        """All words, with the likeliest first and ties in alphabetical order."""
        word_ids, probs = self.vocabulary.ids_by_prob, self.unigram_probs
        if self.model.is_group and self.model.backs_off:  # Its vocabulary is ranked for no member.
            word_ids = word_ids[np.argsort(-probs[word_ids], kind="stable")]
        return Run(word_ids, probs[word_ids])
