"""The back-off rule of Python. That of SQL is in `schema/query/families/`.

These functions run as they are over a trie in a store, and compiled over one in arrays, so they
keep to what numba can compile: see `compiled.py`.
"""

import math
from array import array
from typing import Any, Protocol

from lmdb_sql.core.constants import BOS, ROOT
from lmdb_sql.core.options import MAX_ORDER
from lmdb_sql.query import ABSENT, LOWEST, NONE, SCALE

State = Any
"""A context, as whole numbers. The first three are named below. After them, each end of the
context, from the shortest, has its key in the trie and its back-off weight.
"""
SUFFIXES = 0
"""How many ends can still change an answer."""
WORDS = 1
"""How many words the context has, up to one fewer than the order."""
IS_COUNTED = 2
"""Whether the next word is answered from the raw counts after the whole context."""
STATE_SIZE = 2 * MAX_ORDER + 1

Found = tuple[int, int, int, int]
"""An n-gram's id, its key as a context, its log probability and its back-off weight."""


class Trie(Protocol):
    """What the rule needs of a model. A key is NONE if no longer n-gram can begin with it."""

    @property
    def order(self) -> int: ...
    @property
    def has_gaps(self) -> bool:
        """Whether an n-gram may be stored although its suffix is not."""

    @property
    def unseen_weight(self) -> int:
        """The back-off weight of a context that is not stored. Only stupid backoff has one."""

    @property
    def backs_off(self) -> bool: ...
    @property
    def has_fragments(self) -> bool: ...

    def unigram(self, word: int) -> Found: ...

    def longer(self, n: int, suffix: int, context: int, word: int) -> Found:
        """The n-gram of a context's key and a word. `suffix` is its id without its first word."""

    def warm(self, word_ids: Any, start: int, end: int) -> None:
        """A hint that these tokens are about to be looked up. They are at most STATE_SIZE."""

    def raw_count(self, context: int, word: int) -> int: ...

    def followers(self, context: int) -> tuple[int, int, int, int]:
        """The total count after a context, and how many words have any count, 1, and 2."""

    def discounts_of(self, words: int) -> tuple[float, float, float, float]:
        """d1, d2, d3 and the uniform probability, after a context of so many words."""


def new_state() -> State:
    """The empty context."""
    return array("q", bytes(8 * STATE_SIZE))


def identity(state: State) -> bytes:
    """Equal for contexts that give equal answers from now on."""
    return bytes(state[: 2 * state[SUFFIXES] + 3])


def key_of(state: State, words: int) -> int:
    """Of the last so many words."""
    if words == 0:
        return ROOT
    return state[2 * words + 1] if words <= state[SUFFIXES] else NONE


def backoff_weight(state: State, n: int, suffixes: int) -> int:
    """What an n-gram's probability is multiplied by: the weight of each longer context."""
    total = 0
    for words in range(n, suffixes + 1):
        total += state[2 * words + 2]
    return total


def back_off(trie: Trie, before: State, after: State, word: int, suffixes: int) -> tuple[int, int]:
    """ARPA's rule: the longest stored n-gram that ends in the word, times the weight of each longer
    context. Gives that and the n-gram's length, and writes the next context's ends to `after`.
    """
    ngram, key, log_prob, weight = trie.unigram(word)
    matched, after[SUFFIXES] = 1, 0
    for words in range(1, trie.order):
        after[2 * words + 1], after[2 * words + 2] = key, weight
        if key != NONE or weight != 0:
            after[SUFFIXES] = words
        if words > suffixes:
            break
        context = before[2 * words + 1]
        if context != NONE and (ngram != NONE or trie.has_gaps):
            ngram, key, stored, weight = trie.longer(words + 1, ngram, context, word)
            if stored != ABSENT:
                log_prob, matched = stored, words + 1
        else:
            ngram, key, weight = NONE, NONE, trie.unseen_weight
    return log_prob + backoff_weight(before, matched, suffixes), matched


def interpolated(count: Any, followers: Any, discounts: Any, shorter: Any) -> Any:
    """Kneser-Ney's last step, on raw counts. `count` and `shorter` may be arrays."""
    (total, types, once, twice), (d1, d2, d3, _) = followers, discounts
    discount = d1 * (count == 1) + d2 * (count == 2) + d3 * (count > 2)
    weight = (d1 * once + d2 * twice + d3 * (types - once - twice)) / total
    return (count - discount) / total + weight * shorter


def additive(count: Any, total: int, discounts: Any) -> Any:
    """For a model that never backs off. It is NaN for an unseen context, unless k is added."""
    k = 0 - discounts[0]
    whole = total + k * round(1 / discounts[3])
    return (count + k) / (whole if whole else math.nan)


def power_of_ten(exponent: float) -> float:
    return math.inf if exponent > 308.25 else math.pow(10, exponent)


def is_counted(trie: Trie, words: int, is_sentence: bool) -> bool:
    """A fragment is a context that is shorter than the model's, and does not begin with <s>."""
    is_fragment = words < trie.order - 1 and not is_sentence
    return (is_fragment and trie.has_fragments) or not trie.backs_off


def begin(trie: Trie, state: State, is_sentence: bool) -> None:
    """Makes `state` the context <s>, or else the empty one."""
    state[SUFFIXES] = state[WORDS] = 0
    state[IS_COUNTED] = is_counted(trie, 0, is_sentence)
    if is_sentence:
        back_off(trie, state, state, BOS, 0)
        state[WORDS] = min(1, trie.order - 1)


def predict(trie: Trie, before: State, after: State, word: int) -> tuple[float, int, float]:
    """The word's fixed-point log probability, and its matched order. The last number is its exact
    probability if that comes from counts, NaN if there is none, and otherwise -1.
    """
    words, suffixes = before[WORDS], before[SUFFIXES]
    after[WORDS] = min(words + 1, trie.order - 1)
    after[IS_COUNTED] = before[IS_COUNTED] and is_counted(trie, words + 1, False)
    if before[IS_COUNTED]:
        return _from_counts(trie, before, after, word)
    log_prob, matched = back_off(trie, before, after, word, suffixes)
    return _possible(log_prob, word), matched, -1.0


def _possible(log_prob: int, word: int) -> float:
    return -math.inf if word == BOS or log_prob < LOWEST else float(log_prob)


def _from_counts(trie: Trie, before: State, after: State, word: int) -> tuple[float, int, float]:
    words, suffixes = before[WORDS], before[SUFFIXES]
    shorter, matched = back_off(trie, before, after, word, min(suffixes, words - 1))
    back_off(trie, before, after, word, suffixes)
    context, discounts = key_of(before, words), trie.discounts_of(words)
    followers = (0, 0, 0, 0) if context == NONE else trie.followers(context)
    count = trie.raw_count(context, word) if followers[0] else 0
    if not trie.backs_off:
        prob, matched = additive(count, followers[0], discounts), 0
    elif followers[0]:
        below = power_of_ten(_possible(shorter, word) / SCALE) if words else discounts[3]
        prob = interpolated(count, followers, discounts, below)
    else:
        return _possible(shorter, word), matched, -1.0
    prob *= word != BOS
    log_prob = float(round(math.log10(prob) * SCALE)) if prob > 0 else -math.inf
    return log_prob, words + 1 if count else matched, prob
