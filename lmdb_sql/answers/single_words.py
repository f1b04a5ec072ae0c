"""Questions about one word: how likely it is, and which are likeliest."""

from lmdb_sql.answers.asking import Asking
from lmdb_sql.errors import UsageError
from lmdb_sql.results import NextWord, WordProb


def probs(asking: Asking, words: list[str], contexts: list[str]) -> list[WordProb]:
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


def next_words(asking: Asking, contexts: list[str], k: int, prefix: str) -> list[list[NextWord]]:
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
