"""Questions about one word: how likely it is, and which are likeliest."""

from collections.abc import Sequence
from typing import Any

from lmdb_sql.answers.asking import Asking
from lmdb_sql.errors import UsageError
from lmdb_sql.results import NextWord, WordProb
from lmdb_sql.templates import PAD, UNK


def last_sentence(sentences: list[list[str]]) -> list[str]:
    """What counts of a context, as in `steps/context_sequences.sql`."""
    words = [word for sentence in sentences for word in ["<s>", *sentence]][1:]
    for place in reversed(range(len(words))):
        if words[place] in ("<s>", "</s>"):
            return ["<s>", *words[place + 1 :]]
    return words


def _point_question(asking: Asking, word: str, context: str) -> tuple[str, str, int, list[int]]:
    """The kind of point macro that answers, the word and its id, and the macro's context."""
    model = asking.model
    [(sentences, word)] = asking.session.rows(
        f"select {asking.tokenizer}.marked_sentences(?), {asking.tokenizer}.spelling(?)",
        *asking.codec.contexts([context]),
        word,
    )
    words = [*last_sentence(sentences), word][-model.order :]
    *history_ids, word_id = asking.word_ids.of(asking.session, words)
    padding = [PAD] * (model.order - len(words))
    is_fragment = bool(padding) and words[:-1][:1] != ["<s>"] and model.has_fragments
    kind = "counted" if is_fragment or not model.smoother.backs_off else "stored"
    return kind, word, word_id, [len(words), *reversed(history_ids), *padding]


def _call(asking: Asking, macro: str, *arguments: object) -> Sequence[Any]:
    places = ", ".join("?" * len(arguments))
    return asking.session.rows(f"from {asking.storage}.{macro}({places})", *arguments)


def prob(asking: Asking, word: str, context: str) -> WordProb:
    kind, spelled, word_id, ids = _point_question(asking, asking.codec.words([word])[0], context)
    if word_id == UNK:
        _check_single_words(asking, [word])
    [(probability, log10_prob, matched_order)] = _call(asking, f"{kind}_prob", word_id, *ids)
    return WordProb(spelled, context, probability, log10_prob, matched_order, word_id == UNK)


def next_words(asking: Asking, context: str, k: int, prefix: str) -> list[NextWord]:
    kind, spelled, _, ids = _point_question(asking, prefix, context)
    return [NextWord(*row) for row in _call(asking, f"{kind}_next_words", k, spelled, *ids)]


def prob_many(asking: Asking, words: list[str], contexts: list[str]) -> list[WordProb]:
    if len(words) == 1:
        return [prob(asking, words[0], contexts[0])]
    rows = asking.session.rows(
        f"select word, prob, log10_prob, matched_order, is_oov"
        f" from {asking.storage}.prob_many($words, $contexts)",
        words=asking.codec.words(words),
        contexts=asking.codec.contexts(contexts),
    )
    if unknown := [word for word, row in zip(words, rows, strict=True) if row.is_oov]:
        _check_single_words(asking, unknown)
    return [
        WordProb(word, context, *rest)
        for context, (word, *rest) in zip(contexts, rows, strict=True)
    ]


def _check_single_words(asking: Asking, words: list[str]) -> None:
    """Two words, or none, would otherwise pass as one unknown word."""
    for word, tokens in asking.session.rows(
        f"select word, flatten({asking.tokenizer}.marked_sentences(prepared)) as tokens"
        " from (select unnest($words) as word, unnest($prepared) as prepared)"
        " where len(tokens) <> 1 limit 1",
        words=words,
        prepared=asking.codec.words(words),
    ):
        if not tokens:
            raise UsageError("The word is empty. Give one word.")
        raise UsageError(
            f"{word!r} is not one word to this model, but {len(tokens)}: {' '.join(tokens[:10])}. "
            "Move all but the last into the context, or use `score`."
        )


def next_words_many(
    asking: Asking, contexts: list[str], k: int, prefix: str
) -> list[list[NextWord]]:
    if len(contexts) == 1:
        return [next_words(asking, contexts[0], k, prefix)]
    answers: list[list[NextWord]] = [[] for _ in contexts]
    for number, *columns in asking.session.rows(
        "select context_number, word, prob, log10_prob, matched_order"
        f" from {asking.storage}.next_words_many($contexts, $k, $prefix)",
        contexts=asking.codec.contexts(contexts),
        k=k,
        prefix=prefix,
    ):
        answers[number - 1].append(NextWord(*columns))
    return answers
