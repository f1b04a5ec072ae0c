"""Questions about one word: how likely it is, and which are likeliest."""

from lmdb_sql.answers.asking import Asking, Stored
from lmdb_sql.errors import UsageError
from lmdb_sql.results import NextWord, WordProb
from lmdb_sql.templates import UNK, render
from lmdb_sql.walking.drawing import tempered
from lmdb_sql.walking.levels import levels_after
from lmdb_sql.walking.ranking import likeliest
from lmdb_sql.walking.walker import Context, Walker


def last_sentence(sentences: list[list[str]]) -> list[str]:
    """What counts of a context, as in `shared/histories.sql`."""
    words = ["<s>"] * (len(sentences) > 1) + (sentences[-1] if sentences else [])
    for place in reversed(range(len(words))):
        if words[place] in ("<s>", "</s>"):
            return ["<s>", *words[place + 1 :]]
    return words


def context_of(walker: Walker, words: list[str]) -> Context:
    return walker.context(list(walker.vocabulary.ids_of(words[-walker.order :])))


def _histories(asking: Asking, contexts: list[str]) -> list[list[str]]:
    distinct = list(dict.fromkeys(contexts))
    split = map(asking.splitter.marked_sentences, asking.codec.contexts(distinct))
    histories = dict(zip(distinct, map(last_sentence, split), strict=True))
    return [histories[context] for context in contexts]


def prob_many(asking: Asking, words: list[str], contexts: list[str]) -> list[WordProb]:
    steps = len(words) + (asking.model.order - 1) * len(set(contexts))
    if isinstance(asking, Stored) and len(words) > 1 and asking.prefers_sql(steps):
        answers = _in_sql(asking, words, contexts)
    else:
        answers = _walked(asking, words, contexts)
    for word, answer in zip(words, answers, strict=True):
        if answer.is_oov:
            _check_single_word(asking, word)
    return answers


def _walked(asking: Asking, words: list[str], contexts: list[str]) -> list[WordProb]:
    walker, answers, last = asking.walker(), [], None
    spelled = map(asking.splitter.spelling, asking.codec.words(words))
    for word, text, history in zip(spelled, contexts, _histories(asking, contexts), strict=True):
        if history is not last:
            context, last = context_of(walker, history), history
        word_id = walker.vocabulary.id_of(word)
        answers.append(WordProb(word, text, *walker.answer(context, word_id), word_id == UNK))
    return answers


def _in_sql(asking: Stored, words: list[str], contexts: list[str]) -> list[WordProb]:
    words = asking.codec.words(words)
    select = render("answers/prob_many.sql", storage=asking.storage)
    with asking.database.reading() as session:
        asked = {"words": words, "contexts": asking.codec.contexts(contexts)}
        rows = session.rows(select, member_id=asking.model.member_id, **asked)
    answers = zip(map(asking.splitter.spelling, words), contexts, rows, strict=True)
    return [WordProb(word, context, *row) for word, context, row in answers]


def _check_single_word(asking: Asking, word: str) -> None:
    """Two words, or none, would otherwise pass as one unknown word."""
    sentences = asking.splitter.marked_sentences(asking.codec.words([word])[0])
    tokens = [token for sentence in sentences for token in sentence]
    if not tokens:
        raise UsageError("The word is empty. Give one word.")
    if len(tokens) > 1:
        raise UsageError(
            f"{word!r} is not one word to this model, but {len(tokens)}: {' '.join(tokens[:10])}. "
            "Move all but the last into the context, or use `model.score()`."
        )


def next_words_many(
    asking: Asking, contexts: list[str], k: int, prefixes: list[str], temperature: float
) -> list[list[NextWord]]:
    walker, spelling = asking.walker(2 * len(contexts)), asking.splitter.spelling
    return [
        next_words(walker, history, k, prefix and spelling(prefix), temperature)
        for history, prefix in zip(_histories(asking, contexts), prefixes, strict=True)
    ]


def next_words(
    walker: Walker, history: list[str], k: int, prefix: str = "", temperature: float = 1
) -> list[NextWord]:
    context = context_of(walker, history)
    levels = levels_after(walker, context)
    word_ids, _ = likeliest(walker, levels, k, prefix)
    words = [
        NextWord._make([walker.vocabulary.word(word_id), *walker.answer(context, word_id)])
        for word_id in word_ids.tolist()
    ]
    words = sorted(words, key=lambda word: (-word.log10_prob, word.word))[:k]
    if temperature == 1 or not words:
        return words
    if temperature == 0:
        [best] = next_words(walker, history, 1)
        return [best._replace(prob=1.0, log10_prob=0.0)] if best == words[0] else []
    logs = tempered(walker, levels, [word.log10_prob for word in words], temperature)
    pairs = zip(words, logs, strict=True)
    return [word._replace(prob=10**log, log10_prob=log) for word, log in pairs if 10**log > 0]
