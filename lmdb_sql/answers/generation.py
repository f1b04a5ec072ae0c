"""Draws sentences word by word. Python supplies the random numbers, and SQL does the drawing."""

import math
import random
from dataclasses import dataclass

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.single_words import last_sentence
from lmdb_sql.errors import UsageError
from lmdb_sql.options import check_integer

# One statement ranks the whole vocabulary for each sentence that it extends.
_ROWS_PER_STATEMENT = 2_000_000


@dataclass(frozen=True)
class Sampling:
    seed: int | None = None
    temperature: float = 1
    top_k: int | None = None
    top_p: float = 1
    max_words: int = 100

    def __post_init__(self) -> None:
        check_integer("max_words", self.max_words, 1)
        if self.top_k is not None:
            check_integer("top_k", self.top_k, 1)
        if not 0 <= self.temperature < math.inf:
            raise UsageError(f"The temperature must be 0 or more, not {self.temperature}.")
        if not 0 < self.top_p <= 1:
            raise UsageError(f"top_p must be above 0 and at most 1, not {self.top_p}.")


def generate(asking: Asking, prompt: str, count: int, sampling: Sampling) -> list[str]:
    split = asking.session.value(
        f"select {asking.tokenizer}.marked_sentences($prompt)",
        prompt=asking.codec.contexts([prompt])[0],
    )
    history = last_sentence([[], *split]) if split else ["<s>"]  # The prompt starts a sentence.
    shown = [word for sentence in split for word in sentence if word not in ("<s>", "</s>")]

    seed = random.random() if sampling.seed is None else sampling.seed
    group = max(1, _ROWS_PER_STATEMENT // asking.model.ngrams[0])
    texts = []
    for first in range(0, count, group):
        # A generator each, so that a sentence does not depend on how many are asked for.
        dice = [random.Random(f"{seed} {n}") for n in range(first, min(first + group, count))]
        for drawn in _continue(asking, history, dice, sampling):
            texts.append(asking.codec.join(shown + drawn))
    return texts


def _continue(
    asking: Asking, history: list[str], dice: list[random.Random], sampling: Sampling
) -> list[list[str]]:
    sentences = [list(history) for _ in dice]
    unfinished = list(range(len(dice)))
    top_k = 1 if sampling.temperature == 0 else sampling.top_k or asking.model.ngrams[0]
    context_length = asking.model.order - 1
    for _ in range(sampling.max_words):
        rows = asking.session.rows(
            f"select history_number, word from {asking.storage}.sample("
            "cast($histories as varchar[][]), $draws, $temperature, $top_k, $top_p)",
            histories=[
                sentences[n][-context_length:] if context_length else [] for n in unfinished
            ],
            draws=[dice[n].random() for n in unfinished],
            temperature=float(sampling.temperature or 1),
            top_k=top_k,
            top_p=float(sampling.top_p),
        )
        if not rows and len(sentences[0]) == len(history):
            raise UsageError(
                "The model has never seen the end of this prompt, and does not back off. "
                "Try another prompt, or a kneser-ney model."
            )
        drawn = sorted((unfinished[number - 1], word) for number, word in rows if word != "</s>")
        for n, word in drawn:
            sentences[n].append(word)
        unfinished = [n for n, _ in drawn]
        if not unfinished:
            break
    return [sentence[len(history) :] for sentence in sentences]
