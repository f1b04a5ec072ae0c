"""Tells the page what can come at the caret: the completions, and the next words."""

import re
from itertools import takewhile
from typing import Any

from lmdb_sql.core.constants import BLANK, MARKERS, UNK
from lmdb_sql.query.completion import complete
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.score_options import score_options_of
from lmdb_sql.query.single_words import last_sentence, next_words
from lmdb_sql.query.typed_word import TypedWord, typed_word
from lmdb_sql.text.patterns import is_wordlike
from lmdb_sql.text.writing import direction_of

_COMPLETIONS, _NEXT_WORDS = 5, 10
_STOPS, _CLOSING_QUOTES = ".,;:!?…)]}»،؛؟।॥", "”’"


def at_caret(
    predictor: Predictor, text: str, caret: int, cache: bool, reach: int | None
) -> dict[str, Any]:
    before, after, lookup = text[:caret], text[caret:], predictor.lookup()
    if predictor.model.tokenizer.is_prose:  # A blank is one unknown token, and not three signs.
        before = re.sub(BLANK, lambda blank: "□".rjust(len(blank[0])), before)
    line = before.rpartition("\n")[2]
    completions, letters, is_word = [], "", False
    if predictor.model.tokenizer.has_words:
        typed = typed_word(predictor, lookup, before)
        weights = score_options_of(predictor.model, True, True, cache).cache_weights
        completions = [
            {"word": word, "prob": prob, "edit": _edit(predictor, typed, word, before, after)}
            for word, prob in complete(predictor, before, _COMPLETIONS, weights)
        ]
        letters, is_word = before[typed.start :], lookup.vocabulary.id_of(typed.prefix) != UNK
        history = [*typed.history, typed.prefix] if is_word else typed.history
    else:
        [coded] = predictor.codec.contexts([line])
        history = last_sentence([[], *predictor.splitter.marked_sentences(coded)])
    longest = min(len(history), predictor.model.order - 1)
    context = history[len(history) - min(longest, longest if reach is None else reach) :]
    words = next_words(lookup, context, _NEXT_WORDS)
    # On an empty line, the model's own words say which way the text will run.
    offered = "".join(row.word for row in words if row.word not in MARKERS)
    return {
        "completions": completions,
        "closers": _closers(predictor, line),
        "direction": direction_of(line + after.partition("\n")[0] + offered),
        "letters": letters,
        "is_word": is_word,
        "context": context,
        "longest": longest,
        "words": [{"word": row.word, "prob": row.prob} for row in words],
    }


def _edit(
    predictor: Predictor, typed: TypedWord, word: str, before: str, after: str
) -> dict[str, Any]:
    """Returns the range that a completion replaces, and the text that it puts there."""
    tokenizer, start, end = predictor.model.tokenizer, typed.start - len(typed.elided), len(before)
    if start < end:
        # The letters after the caret go too, but only if they are the end of this very word.
        rest = "".join(takewhile(is_wordlike, after[: len(word)]))
        is_whole = not is_wordlike(after[len(rest) : len(rest) + 1])
        end += len(rest) * (is_whole and word.lower().endswith(rest.lower()))
    elif before[-1:].strip() and _needs_space(predictor, word, before):
        word = f" {word}"
    following = (before + after)[end : end + 1]
    wants_space = not tokenizer.is_prose or predictor.writer.is_spaced(word[-1], "a")
    if wants_space and (following in ("", "\n") or is_wordlike(following)):
        word += " "
    return {"start": start, "end": end, "text": word}


def _needs_space(predictor: Predictor, word: str, before: str) -> bool:
    """Whether a word that follows the text's last sign at once must be set off from it."""
    if not predictor.model.tokenizer.is_prose:
        return True
    if before[-1] in _CLOSING_QUOTES + "\"'":
        # A quote opens if a space or a bracket comes before it.
        return bool(before[-2:-1].strip()) and before[-2] not in "([{-–—"
    return before[-1] not in "“‘„" and predictor.writer.is_spaced(before[-1], word)


def _closers(predictor: Predictor, line: str) -> str:
    """Returns the signs that take the place of the space after a completion, when typed."""
    if not predictor.model.tokenizer.is_prose:
        return ""
    is_open = {sign: len(re.findall(rf"(?<!\w){sign}|{sign}(?!\w)", line)) % 2 for sign in "\"'"}
    stops = [sign for sign in _STOPS if not predictor.writer.is_spaced("a", sign)]
    return "".join([*stops, _CLOSING_QUOTES, *filter(is_open.get, is_open)])
