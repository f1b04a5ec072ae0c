"""The back-off rule over many words. Like the rule, these run as they are or compiled."""

import math
from typing import Any

import numpy as np

from lmdb_sql.core.constants import BOS, EOS, UNK
from lmdb_sql.query import LOWEST, SCALE
from lmdb_sql.query.arrays import whole
from lmdb_sql.query.backoff import (
    IS_COUNTED,
    STATE_SIZE,
    SUFFIXES,
    WORDS,
    State,
    Trie,
    back_off,
    begin,
    new_state,
    predict,
)

# What each byte of a packed text is to its tokens.
IN_WORD, BETWEEN_WORDS, BETWEEN_SENTENCES = range(3)
SHORT_BYTES = 2000
"""A text up to this length is scored in one call, which allocates nothing."""
SHORT_TOKENS = 2 * SHORT_BYTES
_WARMED = STATE_SIZE - 2


def short_ids() -> Any:
    return np.empty(SHORT_TOKENS, np.int32)


def short_logs() -> Any:
    return np.empty(SHORT_TOKENS, np.float64)


def advance(trie: Trie, state: State, word: int) -> tuple[float, int, float]:
    """`predict`, where the next context takes the place of this one."""
    before = new_state()
    copy_state(state, before)
    after = new_state()
    answer = predict(trie, before, after, word)
    copy_state(after, state)
    return answer


def copy_state(source: State, target: State) -> None:
    for place in range(2 * source[SUFFIXES] + 3):
        target[place] = source[place]


def score_texts(trie: Trie, word_ids: Any, bounds: Any, logs: Any) -> None:
    """Writes the fixed-point factor of each token. Each <s> starts anew, and has 0."""
    before, after, warm, end = new_state(), new_state(), 0, bounds[len(bounds) - 1]
    for text in range(len(bounds) - 1):
        begin(trie, before, False)
        for place in range(bounds[text], bounds[text + 1]):
            if place >= warm:
                warm = min(place + _WARMED, end)
                trie.warm(word_ids, max(place - 2, 0), warm)
            if word_ids[place] == BOS:
                begin(trie, before, True)
                logs[place] = 0
            else:
                logs[place] = predict(trie, before, after, whole(word_ids[place]))[0]
                before, after = after, before


def score_in_blank(
    trie: Trie, state: State, tail: Any, rests: Any, word_ids: Any, scores: Any
) -> None:
    """Writes the score of each word with a tail after it. Once the context is within the tail, the
    remaining words score the same after any word, and `rests` has that for each place.
    """
    before, after = new_state(), new_state()
    for place in range(len(word_ids)):
        copy_state(state, before)
        score, word, done = 0.0, whole(word_ids[place]), 0
        while True:
            score += predict(trie, before, after, word)[0]
            if done == len(tail) or after[SUFFIXES] <= done:
                break
            before, after, word, done = after, before, whole(tail[done]), done + 1
        scores[place] = score + rests[done]


def sum_texts(word_ids: Any, bounds: Any, logs: Any, sums: Any) -> None:
    """Writes for each text: its score, the same without unknown words, its tokens and those."""
    for text in range(len(bounds) - 1):
        total = known = tokens = unknown = 0.0
        for place in range(bounds[text], bounds[text + 1]):
            total += logs[place]
            known += 0.0 if word_ids[place] == UNK else logs[place]
            tokens += word_ids[place] != BOS
            unknown += word_ids[place] == UNK
        sums[0, text], sums[1, text] = total / SCALE, known / SCALE
        sums[2, text], sums[3, text] = tokens, unknown


def encode_text(
    words: Any, text: Any, span: tuple[int, int], bos: bool, eos: bool, word_ids: Any, size: int
) -> tuple[int, int]:
    """Appends the ids of a packed text to the `size` that `word_ids` has, with their markers, as
    `text/sequences.sql` does. Gives the new size, and the number of sentences.
    """
    (place, end), first, sentences, kinds = span, size, 0, words.byte_kinds
    while place < end:
        opening, length, word = size + (bos or size > first), 0, 0
        while place < end and kinds[text[np.uint64(place)]] != BETWEEN_SENTENCES:
            start = place
            while place < end and kinds[text[np.uint64(place)]] == IN_WORD:
                place += 1
            if place == start:
                place += 1
                continue
            # A line may bring its own <s> and </s>. Anywhere else, they are unknown words.
            is_first, word = word == 0, words.find(text, start, place)
            if word != BOS or not is_first:
                word_ids[opening + length] = UNK if word <= UNK else word
                length += 1
        length -= word == EOS
        if length > 0:
            size, sentences = _closed(word_ids, size, opening, length), sentences + 1
        place += 1
    if sentences == 0:
        size = _closed(word_ids, size, size + bos, 0)
    return size - (not eos), sentences


def _closed(word_ids: Any, start: int, opening: int, length: int) -> int:
    """Puts the markers around a sentence, and gives the place after them."""
    if opening > start:
        word_ids[start] = BOS
    word_ids[opening + length] = EOS
    return opening + length + 1


def encode_texts(
    words: Any, data: Any, offsets: Any, is_null: Any, bos: bool, eos: bool, tokens: Any
) -> None:
    """Fills `Tokens` from the bytes and offsets of an Arrow array."""
    word_ids, bounds, sentences = tokens
    for text in range(len(is_null)):
        found, span = (bounds[text], 0), (offsets[text], offsets[text + 1])
        if not is_null[text]:
            found = encode_text(words, data, span, bos, eos, word_ids, bounds[text])
        bounds[text + 1], sentences[text] = found


def score_short(trie: Trie, words: Any, text: bytes, bos: bool, eos: bool) -> tuple[float, int]:
    """Of one packed text. Also gives the number of unknown words, if they are most."""
    word_ids, logs = short_ids(), short_logs()
    size, sentences = encode_text(words, text, (0, len(text)), bos, eos, word_ids, 0)
    score_texts(trie, word_ids, (0, size), logs)
    total, unknown = 0.0, 0
    for place in range(size):
        total += logs[place]
        unknown += word_ids[place] == UNK
    return total / SCALE, unknown if 2 * unknown > size - 2 * sentences else 0


def raw_count(trie: Trie, context: int, word: int) -> int:
    return trie.raw_count(context, word)


def find_word(words: Any, word: bytes) -> int:
    return words.find(word, 0, len(word))  # type: ignore[no-any-return]


# `lmdb_sql.kenlm` goes by ARPA's rule alone, and takes markers as words. `habits` are the id that
# stands for unknown words, and what is added to the stored probability of <s>.


def arpa_word(
    trie: Trie, habits: tuple[int, int], before: State, after: State, word: int
) -> tuple[float, int, bool]:
    word = habits[0] if word == UNK else word
    log_prob, matched = back_off(trie, before, after, word, before[SUFFIXES])
    log_prob += habits[1] * (word == BOS and matched == 1)
    return -math.inf if log_prob < LOWEST else log_prob / SCALE, matched, word == habits[0]


def arpa_step(
    trie: Trie, words: Any, habits: tuple[int, int], source: State, word: bytes, target: State
) -> tuple[float, int, bool]:
    before, after = new_state(), new_state()
    copy_state(source, before)
    answer = arpa_word(trie, habits, before, after, find_word(words, word))
    after[WORDS] = after[IS_COUNTED] = 0
    copy_state(after, target)
    return answer


def arpa_sentence(
    trie: Trie, words: Any, habits: tuple[int, int], text: bytes, bos: bool, eos: bool
) -> float:
    before, after = new_state(), new_state()
    begin(trie, before, bos)
    word_ids, total, size, start = short_ids(), 0.0, 1, 0
    word_ids[0] = BOS
    for place in range(len(text) + 1):
        # Only ASCII's white space parts words.
        if place == len(text) or text[place] == 32 or 9 <= text[place] <= 13:
            if place > start:
                word_ids[size], size = words.find(text, start, place), size + 1
            start = place + 1
        if place == len(text) and eos:
            word_ids[size], size = EOS, size + 1
        if place == len(text) or size >= _WARMED:
            trie.warm(word_ids, 0, size)
            for one in range(1, size):
                total += arpa_word(trie, habits, before, after, whole(word_ids[one]))[0]
                before, after = after, before
            word_ids[0], size = word_ids[size - 1], 1
    return total
