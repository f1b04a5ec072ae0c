"""Draws text, sentence by sentence and word by word."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from lmdb_sql.core.constants import EOS
from lmdb_sql.core.errors import NotFoundError, UsageError
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.query.drawing import Sampler, Sampling
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.single_words import context_of, last_sentence
from lmdb_sql.text.patterns import is_wordlike
from lmdb_sql.text.splitters import Sentences
from lmdb_sql.text.writing import Writer

_USUAL_WORDS = 20
# The corpus is searched once a round, for this many tries of each sentence.
_ROUNDS, _TRIES = 5, 20


@dataclass
class _Text:
    rng: Random
    sentences: Sentences = field(default_factory=list)
    """The sentences drawn so far. The first one continues the prompt."""


def generate(
    predictor: Predictor,
    prompt: str,
    count: int,
    sentences: int,
    sampling: Sampling,
    original: bool,
) -> tuple[list[str], list[Sentences]]:
    """Returns the last sentence of the prompt, and the sentences that each text adds."""
    split = _split(predictor, prompt)
    has_ended = not split or prompt.rstrip(" \t").endswith(("\n", "\r"))
    history = last_sentence([[], [] if has_ended else split[-1]])  # A prompt starts a sentence.
    lookup = predictor.lookup(count * sentences * min(sampling.max_words, _USUAL_WORDS))
    seed = Random().random() if sampling.seed is None else sampling.seed
    # Each text has its own generator, so that it does not depend on how many are asked for.
    texts = [_Text(Random(f"{seed} {number}")) for number in range(count)]

    writer = predictor.writer if predictor.model.tokenizer.is_prose else None

    def sentence(start: list[str], rng: Random) -> list[str]:
        if writer:
            return _drawn_as_written(lookup, writer, start, sampling, rng)
        return _drawn(lookup, start, sampling, rng)

    def next_sentence(text: _Text) -> Sentences:
        words = sentence(["<s>"] if text.sentences else history, text.rng)
        if words or text.sentences or is_wordlike(history[-1]):
            return [words]
        return [[], sentence(["<s>"], text.rng)]  # The prompt was a whole sentence.

    for _ in range(sentences):
        if original:
            texts = _with_originals(predictor, texts, next_sentence)
        else:
            for text in texts:
                text.sentences += next_sentence(text)
    if len(texts) < count:
        found = counted(len(texts), "original text")
        problem = f"Found {found} in {_ROUNDS * _TRIES} tries for each: the rest copy the corpus."
        problem += " Raise `temperature=`, or train on more text or with a lower `order=`."
        if not texts:
            raise NotFoundError(problem)
        log.warning("%s", problem)
    return history[1:], [text.sentences for text in texts]


def _drawn(lookup: Lookup, history: list[str], sampling: Sampling, rng: Random) -> list[str]:
    context, words = context_of(lookup, history), list[str]()
    draw = Sampler(lookup, sampling).draw
    while len(words) < sampling.max_words:
        word_id = draw(context, rng)
        if word_id is None and not words:
            raise UsageError(
                "The model has never seen the end of this prompt, and does not back off. "
                "Try another prompt, or a kneser-ney model."
            )
        if word_id is None or word_id == EOS:
            break
        words.append(lookup.vocabulary.word(word_id))
    return words


def _drawn_as_written(
    lookup: Lookup, writer: Writer, history: list[str], sampling: Sampling, rng: Random
) -> list[str]:
    """Draws a sentence whole, even if the tokenizer cut it in two, as it cuts "type !roll now".

    The second part is called a sequel, and is never drawn by itself.
    """
    for _ in range(_TRIES):
        words = _drawn(lookup, history, sampling, rng)
        if history != ["<s>"] or not words or not writer.is_only_a_sequel(words[0]):
            break
    while len(words) < sampling.max_words and (sequels := writer.sequels(history + words)):
        sequel = rng.choice(sequels) if sampling.temperature else sequels[0]
        words += [sequel, *_drawn(lookup, ["<s>", sequel], sampling, rng)]
    return words[: sampling.max_words]


def _with_originals(
    predictor: Predictor, texts: list[_Text], next_sentence: Callable[[_Text], Sentences]
) -> list[_Text]:
    """Adds a sentence to each text, and returns the texts for which an original one was found.

    A sentence is original if no run of more than half of it occurs in the corpus.
    """
    waiting = dict(enumerate(texts))
    for _ in range(_ROUNDS):
        tries = [(at, next_sentence(text)) for at, text in waiting.items() for _ in range(_TRIES)]
        copies = predictor.longest_copies([drawn[-1] for _, drawn in tries])
        for (at, drawn), copied in zip(tries, copies, strict=True):
            if at in waiting and 0 < 2 * max(copied, 0.5) <= len(drawn[-1]):
                waiting.pop(at).sentences += drawn
        if not waiting:
            break
    return [text for at, text in enumerate(texts) if at not in waiting]


def as_tokens(predictor: Predictor, prompt: str, drawn: Sentences) -> str:
    """Writes the tokens of the prompt and of what was drawn, with a line for each sentence."""
    sentences = [_tokens_of(predictor, prompt) + drawn[0], *drawn[1:]]
    return "\n".join(map(predictor.codec.join, sentences))


def _split(predictor: Predictor, prompt: str) -> Sentences:
    return predictor.splitter.marked_sentences(predictor.codec.contexts([prompt])[0])


def _tokens_of(predictor: Predictor, prompt: str) -> list[str]:
    split = _split(predictor, prompt)
    return [word for sentence in split for word in sentence if word not in ("<s>", "</s>")]


def as_text(predictor: Predictor, prompt: str, begun: list[str], drawn: Sentences) -> str:
    """Writes the prompt as it was typed, without markers, and then what was drawn."""
    typed = re.sub(r"</?s> ?", "", prompt)
    if predictor.model.tokenizer.is_prose:
        writer = predictor.writer
        given = {len(begun) - 1: typed.rstrip()[-len(begun[-1]) :]} if begun else {}
        last = begun + drawn[0]
        added = "".join(writer.forms(last, given)[len(begun) :])
        for words in filter(None, drawn[1:]):
            # Only a line break ends a sentence that has no stop.
            end = last[-1] if last else "."
            added += "\n" if is_wordlike(end) else " " * (end not in "。！？」』")
            added, last = added + "".join(writer.forms(words, {})), words
        added = " " * bool(typed and added and not begun) + added
    else:
        start = predictor.codec.join(_tokens_of(predictor, prompt))
        added = as_tokens(predictor, prompt, drawn).removeprefix(start)
    return typed + (added.lstrip(" ") if typed[-1:].isspace() else added)
