"""Finishes what someone is typing, as `answers/complete.sql` does."""

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.single_words import context_of, last_sentence
from lmdb_sql.answers.writing import capitalised
from lmdb_sql.corpus.patterns import is_wordlike
from lmdb_sql.corpus.splitters import Sentences
from lmdb_sql.errors import UsageError
from lmdb_sql.results import Completion
from lmdb_sql.walking.fitting import mass, probs_of
from lmdb_sql.walking.levels import levels_after
from lmdb_sql.walking.ranking import likeliest


def complete(asking: Asking, text: str, k: int) -> list[Completion]:
    if not asking.model.tokenizer.has_words:
        raise UsageError(
            f"The tokens of the model {asking.model.name} are not words, so it completes none. "
            "`model.next_words()` gives its next tokens."
        )
    sentences, prefix = _typed(asking, text[text.rfind("\n") + 1 :])
    walker, history = asking.walker(2), last_sentence([[], *sentences])
    levels = levels_after(walker, context_of(walker, history))
    word_ids, _ = likeliest(walker, levels, k, prefix, only_words=True)
    words = map(walker.vocabulary.word, word_ids.tolist())
    probs = dict(zip(words, probs_of(walker, levels, word_ids).tolist(), strict=True))
    total = mass(walker, levels, prefix)

    before = history[-1] if any(map(is_wordlike, history[1:])) else "<s>"
    initial = text[len(text) - len(prefix) :][:1]
    completions = []
    # Equal probabilities of two levels can differ in their last bits.
    for word in sorted(probs, key=lambda word: (-float(f"{probs[word]:.10e}"), word))[:k]:
        spelling = asking.writer().spelled(word, before)
        spelling = capitalised(spelling) if initial != initial.lower() else spelling
        completions.append(Completion(spelling, min(probs[word] / total, 1)))
    return completions


def _typed(asking: Asking, text: str) -> tuple[Sentences, str]:
    """With one more letter, the last token is the word being typed, and shows its sentence."""
    sentences = asking.splitter.marked_sentences(text + " " * text.endswith((".", "!", "?")) + "X")
    return sentences, sentences[-1].pop()[:-1]
