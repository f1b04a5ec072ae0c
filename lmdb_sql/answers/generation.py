"""Draws sentences word by word."""

import random

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.single_words import context_of, last_sentence
from lmdb_sql.errors import UsageError
from lmdb_sql.templates import EOS
from lmdb_sql.walking.drawing import Sampling, draw
from lmdb_sql.walking.walker import Context, Walker

_USUAL_WORDS = 20


def generate(asking: Asking, prompt: str, count: int, sampling: Sampling) -> list[str]:
    split = asking.splitter.marked_sentences(asking.codec.contexts([prompt])[0])
    shown = [word for sentence in split for word in sentence if word not in ("<s>", "</s>")]
    walker = asking.walker(count * min(sampling.max_words, _USUAL_WORDS))
    context = context_of(walker, last_sentence([[], *(split or [[]])]))  # It starts a sentence.
    seed = random.random() if sampling.seed is None else sampling.seed
    # A generator each, so that a sentence does not depend on how many are asked for.
    dice = (random.Random(f"{seed} {number}") for number in range(count))
    return [asking.codec.join(shown + _continue(walker, context, sampling, one)) for one in dice]


def _continue(
    walker: Walker, context: Context, sampling: Sampling, dice: random.Random
) -> list[str]:
    words: list[str] = []
    while len(words) < sampling.max_words:
        word_id = draw(walker, context, sampling, dice)
        if word_id is None and not words:
            raise UsageError(
                "The model has never seen the end of this prompt, and does not back off. "
                "Try another prompt, or a kneser-ney model."
            )
        if word_id is None or word_id == EOS:
            break
        words.append(walker.vocabulary.word(word_id))
        context = walker.after(context, word_id)
    return words
