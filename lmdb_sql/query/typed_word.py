"""Finds the word that is being typed at the end of a text, and what comes before it."""

import re
from typing import NamedTuple

from lmdb_sql.core.constants import UNK
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.near_words import EditCosts
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.single_words import context_of, last_sentence
from lmdb_sql.text.spans import tokens_in
from lmdb_sql.text.splitters import Sentences

# l', qu' and dell' are elided words. The apostrophe of an English plural, as in boys', is not.
_ELIDED = re.compile(r"([^\W\d_]{0,5}[^\W\d_sS]|[sS])'(?=[^']*$)")
_FEWEST_ELISIONS, _SHORTEST_WITH_SLIP = 5, 4
_LONGEST_TOKEN = 100


class TypedWord(NamedTuple):
    sentences: Sentences
    """The tokens of its line that come before it."""
    prefix: str
    """Its letters so far, as the model has them."""
    start: int
    """Where those begin in the text."""
    elided: str = ""
    """An elided word that is written before those letters, such as l'."""

    @property
    def history(self) -> list[str]:
        return last_sentence([[], *self.sentences])


def typed_word(predictor: Predictor, lookup: Lookup, text: str) -> TypedWord:
    """A letter is appended before splitting, so that the last token is always that word."""
    line, letter = text.rpartition("\n")[2], " X" if text.endswith((".", "!", "?")) else "X"
    sentences = predictor.splitter.marked_sentences(line + letter)
    typed = TypedWord(sentences, prefix := sentences[-1].pop()[:-1], len(text) - len(prefix))
    if not prefix:
        return typed
    chunk = line[-_LONGEST_TOKEN:].rpartition(" ")[2]
    if predictor.model.tokenizer.is_prose and not (chunk.isascii() and chunk.isalpha()):
        typed = _within_chunk(predictor, lookup, typed, chunk, len(text) - len(chunk))
    return _after_elision(lookup, typed, text) if "'" in typed.prefix else typed


def _within_chunk(
    predictor: Predictor, lookup: Lookup, typed: TypedWord, chunk: str, offset: int
) -> TypedWord:
    """Half a word may split into several tokens, as 1,0 does on its way to 1,000."""
    tokens = tokens_in(predictor.model.tokenizer, predictor.codec, chunk + "X")[-1]
    for at, token in enumerate(tokens[:-1]):
        glued = "".join(one.word for one in tokens[at:])[:-1]
        if len(tokens) - at <= len(typed.sentences[-1]) + 1 and _count(lookup, glued):
            earlier = [*typed.sentences[:-1], typed.sentences[-1][: at + 1 - len(tokens)]]
            return TypedWord(earlier, glued, offset + token.start)
    is_whole = tokens[-1].word[:-1] == typed.prefix
    return typed._replace(start=offset + tokens[-1].start) if is_whole else typed


def _after_elision(lookup: Lookup, typed: TypedWord, text: str) -> TypedWord:
    """If no word of the model goes on from l'ho, the word being typed is the one after l'."""
    match, id_of = _ELIDED.match(typed.prefix), lookup.vocabulary.id_of
    if not match or _count(lookup, typed.prefix) > (id_of(typed.prefix) != UNK):
        return typed
    rest = typed.prefix[match.end() :]
    if lookup.near(
        [(typed.prefix, int(len(rest) >= _SHORTEST_WITH_SLIP))], EditCosts(), True
    ).costs.any():
        return typed  # The model has the two as one word, but for an accent or a slip.
    if id_of(match[0]) != UNK:
        tokens = [match[0]]
    elif lookup.answer(context_of(lookup, [match[1]]), id_of("'")).matched_order > 1:
        tokens = [match[1], "'"]
    elif _count(lookup, match[0]) >= _FEWEST_ELISIONS:
        tokens = ["<unk>"]
    else:
        return typed
    start = max(text.rfind(sign) for sign in "'‘’‚‛") + 1
    sentences = [*typed.sentences[:-1], typed.sentences[-1] + tokens]
    return TypedWord(sentences, rest, start, text[typed.start : start])


def _count(lookup: Lookup, prefix: str) -> int:
    return len(lookup.vocabulary.beginning_with(prefix))
