"""Finds how likely a word is after a context, and which words are likeliest there."""

import re

from lmdb_sql.core.constants import BLANK, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.core.results import NextWord, WordProb
from lmdb_sql.core.templates import render
from lmdb_sql.query import NONE
from lmdb_sql.query.backoff import SUFFIXES, WORDS, State, key_of
from lmdb_sql.query.drawing import tempered
from lmdb_sql.query.levels import levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.ranking import likeliest

# Python adds this much to the look-up of each token.
_SECONDS_PER_WORD = 2e-6
# Here a blank stands apart from any letter, so that a name like __init__ is none.
_BLANK = re.compile(rf"(?<!\w)(?:{BLANK})(?!\w)", re.ASCII)
_LAST_BLANK = re.compile(rf"{_BLANK.pattern}\s*\Z", re.ASCII)


def last_sentence(sentences: list[list[str]]) -> list[str]:
    """Returns the part of a context that counts, as in `query/shared/histories.sql`."""
    words = ["<s>"] * (len(sentences) > 1) + (sentences[-1] if sentences else [])
    for place in reversed(range(len(words))):
        if words[place] in ("<s>", "</s>"):
            return ["<s>", *words[place + 1 :]]
    return words


def context_of(lookup: Lookup, words: list[str]) -> State:
    return lookup.context(list(map(lookup.vocabulary.id_of, words[-lookup.model.order :])))


def _histories(predictor: Predictor, contexts: list[str]) -> list[list[str]]:
    distinct = list(dict.fromkeys(contexts))
    split = map(predictor.splitter.marked_sentences, predictor.codec.contexts(distinct))
    histories = dict(zip(distinct, map(last_sentence, split), strict=True))
    return [histories[context] for context in contexts]


def prob_many(predictor: Predictor, words: list[str], contexts: list[str]) -> list[WordProb]:
    tokens = len(words) + (predictor.model.order - 1) * len(set(contexts))
    if (data := predictor.route(tokens, _SECONDS_PER_WORD if len(words) > 1 else None)) is None:
        answers = _in_sql(predictor, words, contexts)
    else:
        answers = _looked_up(predictor, predictor.lookup(data=data), words, contexts)
    for word, answer in zip(words, answers, strict=True):
        if answer.is_oov:
            _check_single_word(predictor, word)
    return answers


def _looked_up(
    predictor: Predictor, lookup: Lookup, words: list[str], contexts: list[str]
) -> list[WordProb]:
    answers, last = [], None
    tokens = map(predictor.splitter.normalised, predictor.codec.words(words))
    for word, text, history in zip(tokens, contexts, _histories(predictor, contexts), strict=True):
        if history is not last:
            state, last = context_of(lookup, history), history
        word_id = lookup.vocabulary.id_of(word)
        answers.append(WordProb(word, text, *lookup.answer(state[:], word_id), word_id == UNK))
    return answers


def _in_sql(predictor: Predictor, words: list[str], contexts: list[str]) -> list[WordProb]:
    import pyarrow as pa

    words, size = predictor.codec.words(words), len(words)
    members = pa.repeat(pa.scalar(predictor.model.member_id, pa.int32()), size)
    columns = [pa.arange(0, size), members, words, predictor.codec.contexts(contexts)]
    batch = pa.table(columns, ["text_id", "member_id", "asked_word", "context_text"])
    select = render("query/prob_many.sql", storage=predictor.model.schema)
    rows = zip(*predictor.statement(select, batch).to_pydict().values(), strict=True)
    answers = zip(map(predictor.splitter.normalised, words), contexts, rows, strict=True)
    return [WordProb(word, context, *row) for word, context, row in answers]


def _check_single_word(predictor: Predictor, word: str) -> None:
    """Refuses two words, or none, which would otherwise pass as one unknown word."""
    sentences = predictor.splitter.marked_sentences(predictor.codec.words([word])[0])
    tokens = [token for sentence in sentences for token in sentence]
    if not tokens:
        raise UsageError("The word is empty. Give one word.")
    if len(tokens) > 1:
        raise UsageError(
            f"{word!r} is not one word to this model, but {len(tokens)}: {' '.join(tokens[:10])}. "
            "Move all but the last into the context, or use `model.score()`."
        )


def next_words_many(
    predictor: Predictor,
    contexts: list[str],
    k: int,
    prefixes: list[str],
    temperature: float,
    order: int | None,
) -> list[tuple[list[NextWord], list[str]]]:
    """Returns for each context its likeliest words, and those of its tokens that were used."""
    lookup, normalised = predictor.lookup(2 * len(contexts)), predictor.splitter.normalised
    reach, found = (order or lookup.model.order) - 1, []
    histories = _histories(predictor, _without_blanks(lookup, contexts))
    for history, prefix in zip(histories, prefixes, strict=True):
        history = history[max(0, len(history) - reach) :]
        words = next_words(lookup, history, k, prefix and normalised(prefix), temperature)
        found.append((words, history[len(history) - used_tokens(lookup, history) :]))
    return found


def _without_blanks(lookup: Lookup, contexts: list[str]) -> list[str]:
    """Drops the blanks that end contexts, unless they are words of the model."""
    blanks = {blank for context in contexts for blank in _BLANK.findall(context)}
    if not lookup.model.tokenizer.has_words or UNK not in map(lookup.vocabulary.id_of, blanks):
        return contexts
    contexts = [_LAST_BLANK.sub("", context) for context in contexts]
    if any(map(_BLANK.search, contexts)):
        log.warning("These words follow the end of the context. For its blank, use `model.fill()`.")
    return contexts


def used_tokens(lookup: Lookup, history: list[str]) -> int:
    """Returns the length of the longest end of a context after which the model has seen a word."""
    state = context_of(lookup, history)
    if not lookup.model.backs_off:
        return int(state[WORDS])
    keys = {words: key_of(state, words) for words in range(state[SUFFIXES], 0, -1)}
    seen = (words for words, key in keys.items() if key != NONE and len(lookup.run(key).probs))
    return next(seen, 0)


def next_words(
    lookup: Lookup, history: list[str], k: int, prefix: str = "", temperature: float = 1
) -> list[NextWord]:
    context = context_of(lookup, history)
    levels = levels_after(lookup, context)
    word_ids, _ = likeliest(lookup, levels, k, prefix)
    words = [
        NextWord._make([lookup.vocabulary.word(word_id), *lookup.answer(context[:], word_id)])
        for word_id in word_ids.tolist()
    ]
    words = sorted(words, key=lambda word: (-word.log10_prob, word.word))[:k]
    if temperature == 1 or not words:
        return words
    if temperature == 0:
        [best] = next_words(lookup, history, 1)
        return [best._replace(prob=1.0, log10_prob=0.0)] if best == words[0] else []
    logs = tempered(lookup, levels, [word.log10_prob for word in words], temperature)
    pairs = zip(words, logs, strict=True)
    return [word._replace(prob=10**log, log10_prob=log) for word, log in pairs if 10**log > 0]
