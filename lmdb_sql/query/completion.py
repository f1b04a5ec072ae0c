"""Finishes what someone is typing, as `query/complete.sql` does."""

import re

import numpy as np

from lmdb_sql.core.constants import MARKERS, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.results import Completion
from lmdb_sql.query.cache import REMEMBERED, next_token
from lmdb_sql.query.levels import levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.prefixes import probs_of, with_prefix
from lmdb_sql.query.single_words import context_of, last_sentence
from lmdb_sql.text.patterns import is_wordlike
from lmdb_sql.text.splitters import Sentences
from lmdb_sql.text.writing import capitalised


def complete(
    predictor: Predictor, text: str, k: int, weights: list[float] | None
) -> list[Completion]:
    if not predictor.model.tokenizer.has_words:
        raise UsageError(
            f"The tokens of the model {predictor.model.name} are not words, so it completes none. "
            "`model.next_words()` gives its next tokens."
        )
    earlier, _, line = text.rpartition("\n")
    sentences, prefix = _typed(predictor, line)
    lookup, history = predictor.lookup(2), last_sentence([[], *sentences])
    levels = levels_after(lookup, context_of(lookup, history))
    word_ids, found, total = with_prefix(lookup, levels, k, prefix)
    probs = dict(zip(map(lookup.vocabulary.word, word_ids.tolist()), found.tolist(), strict=True))
    if weights:
        tokens = _remembered(predictor, lookup, earlier) + _ended(sentences)[:-1]
        own, masses = next_token(tokens, weights)
        offered = [word for word in masses if _fits(word, prefix)]
        ids = np.fromiter(map(lookup.vocabulary.id_of, offered), np.int32)
        known = np.where(ids == UNK, 0, probs_of(lookup, levels, ids))
        probs |= zip(offered, known.tolist(), strict=True)
        probs = {word: own * prob + masses.get(word, 0) for word, prob in probs.items()}
        total = own * total + sum(masses[word] for word in offered)

    start = len(text) - len(prefix)
    letters, before = text[start:], "<s>"
    if any(map(is_wordlike, history[1:])):
        before = text[:start].rstrip()[-len(history[-1]) :]
    completions = []
    # Equal probabilities of two levels can differ in their last bits.
    for word in sorted(probs, key=lambda word: (-float(f"{probs[word]:.10e}"), word))[:k]:
        cased = predictor.writer.truecased(word, before)
        if weights and lookup.vocabulary.id_of(word) == UNK:
            cased = _as_typed(word, text, cased)
        cased = _like(letters, cased, predictor.model.tokenizer.keep_case)
        completions.append(Completion(cased, min(probs[word] / total, 1)))
    return completions


def _typed(predictor: Predictor, text: str) -> tuple[Sentences, str]:
    """Returns the sentences before the word that is being typed, and its letters so far.

    A letter is appended before splitting, so that the last token is always that word.
    """
    letter = " X" if text.endswith((".", "!", "?")) else "X"
    sentences = predictor.splitter.marked_sentences(text + letter)
    return sentences, sentences[-1].pop()[:-1]


def _like(letters: str, cased: str, keeps_case: bool) -> str:
    """Gives a word the capitals and the apostrophe of the letters that were typed."""
    if not keeps_case and letters == letters.upper() and letters[1:] != letters[1:].lower():
        cased = cased.upper()
    elif not keeps_case and letters[:1] != letters[:1].lower():
        cased = capitalised(cased)
    return cased.replace("'", "’") if "’" in letters else cased


def _remembered(predictor: Predictor, lookup: Lookup, lines: str) -> list[str]:
    """Returns enough of the lines' last tokens for the cache. They are kept between keystrokes."""
    if (tokens := lookup.cache.get(("typed", lines))) is None:
        tokens = []
        for line in reversed(lines.split("\n")):
            if len(tokens) < REMEMBERED:
                tokens[:0] = _ended(predictor.splitter.sentences(line))
        lookup.cache.keep(("typed", lines), tokens, len(lines))
    return tokens


def _ended(sentences: Sentences) -> list[str]:
    return [token for words in sentences for token in (*words, "</s>")]


def _fits(word: str, prefix: str) -> bool:
    starts = word.startswith(prefix) or (prefix[-1] == "ς" and word.startswith(prefix[:-1] + "σ"))
    return starts and word not in MARKERS and is_wordlike(word)


def _as_typed(word: str, text: str, usual: str) -> str:
    """A word that only the text has keeps its capitals, unless the text also has it without."""
    pattern = re.escape(word).replace("'", "['’]")
    found: list[str] = re.findall(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)
    return usual if word in found or not found else found[-1]
