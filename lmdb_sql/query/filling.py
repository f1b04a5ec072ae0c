"""Fills the blanks in a text. For one blank, `query/fill.sql` gives the same answer."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmdb_sql.core.constants import BLANK, BLANK_IN_WORD, BLANK_TOKEN, BOS, EOS
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.parallel import usable_cores
from lmdb_sql.core.results import Completion
from lmdb_sql.core.templates import render
from lmdb_sql.query import SCALE
from lmdb_sql.query.blank_words import BlankWords, best_words, summed
from lmdb_sql.query.lattice import Lattice, require_words
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.single_words import last_sentence
from lmdb_sql.text.writing import written_before

MOST_BLANKS = 10
# This many ways to fill the earlier blanks are each tried with every word for the next.
_WIDTH = 32
_MOST_WORDS_UNLOADED = 10_000

Filling = tuple[list[str], float]
"""A word for each blank, as it would be written there, and their probability together."""


class _Path(NamedTuple):
    word_ids: list[int]
    """The words of the blanks so far."""
    score: float


def fill(predictor: Predictor, text: str, k: int) -> list[Completion]:
    model, blanks = predictor.model, len(re.findall(BLANK, text))
    require_words(model, "fill a blank")
    if touching := re.search(BLANK_IN_WORD, text):
        raise UsageError(
            f"A blank stands for a whole word, but touches one at {touching[0][:20]!r}. Set it off "
            "with spaces, or use `model.complete()` to finish a word."
        )
    # The statement scores a window around the blank for each word.
    tokens = model.ngrams[0] * (2 * model.order - 1)
    if blanks == 1 and predictor.route(tokens, 0) is None:
        return _in_sql(predictor, text, k)
    return [Completion(" ".join(words), prob) for words, prob in _fillings(predictor, text, k)]


def _in_sql(predictor: Predictor, text: str, k: int) -> list[Completion]:
    import pyarrow as pa

    from lmdb_sql.text.arrow import strings

    model = predictor.model
    batch = pa.table(
        [strings([one]) for one in (text, str(k), model.label)], ["text", "k", "label"]
    )
    select = render("query/fill_one.sql", storage=model.schema)
    return list(map(Completion, *predictor.statement(select, batch).to_pydict().values()))


def _fillings(predictor: Predictor, text: str, k: int) -> list[Filling]:
    tokens = _tokens(predictor, text)
    places = [place for place, token in enumerate(tokens) if token == BLANK_TOKEN]
    if not places:
        raise UsageError("The text has no blank. Write one as ___ or [MASK].")
    if len(places) > MOST_BLANKS:
        raise UsageError(f"The text has {len(places):,} blanks. The most is {MOST_BLANKS}.")
    lookup = predictor.lookup(len(places) * predictor.model.ngrams[0])
    if not lookup.data.is_compiled and predictor.model.ngrams[0] > _MOST_WORDS_UNLOADED:
        raise UsageError(
            "Several blanks need the model in memory, and it does not fit. Raise `memory_limit=`, "
            "or ask the file that `model.compile()` writes."
        )
    found = []
    ids, threads = list(map(lookup.vocabulary.id_of, tokens)), predictor.threads or usable_cores()
    for word_ids, prob in _likeliest(lookup, ids, places, k, threads):
        filled = tokens.copy()
        for place, word_id, typed in zip(places, word_ids, re.split(BLANK, text), strict=False):
            history = last_sentence([filled[:place]])
            before = written_before(history, typed)
            filled[place] = predictor.writer.truecased(lookup.vocabulary.word(word_id), before)
        found.append(([filled[place] for place in places], prob))
    return found


def _tokens(predictor: Predictor, text: str) -> list[str]:
    """Returns the tokens with their markers. A last blank leaves its sentence open."""
    spaced = re.sub(BLANK, f" {BLANK_TOKEN} ", text.replace(BLANK_TOKEN, " "))
    sentences = predictor.splitter.sentences(spaced)
    tokens = [token for words in sentences for token in ("<s>", *words, "</s>")]
    return tokens[:-1] if tokens[-2:-1] == [BLANK_TOKEN] else tokens


def _likeliest(
    lookup: Lookup, word_ids: list[int], places: list[int], k: int, threads: int
) -> list[tuple[list[int], float]]:
    """A beam search fills all blanks but the last. Each of its paths tries every word there."""
    lattice, reach = Lattice(lookup), lookup.model.order - 1
    node, beam = lattice.start(word_ids[: places[0]]), [_Path([], 0.0)]
    choices = []
    for place, following in pairwise(places):
        found = _extended(lookup, word_ids, places, beam, _WIDTH, threads)
        choices.append(lattice.run(sorted({one for words in found for one in words.word_ids})))
        # The words that a blank can affect are on its edge, so they count before a path is dropped.
        after = word_ids[place + 1 : following]
        node = lattice.node([(node, *choices[-1], *lattice.run(after[:reach]))], _WIDTH)
        node = lattice.fixed(node, after[reach:], _WIDTH)
        paths, beam = lattice.search(), []
        for slot in paths.best(node):
            chosen = (place for _, edge, place in paths.steps(node, slot) if edge[1:3] in choices)
            beam.append(_Path([lattice.words[place] for place in chosen], paths.score(slot)))
    last = list(zip(beam, _extended(lookup, word_ids, places, beam, k, threads), strict=True))
    total = summed(np.array([path.score + words.total for path, words in last]))
    whole = [
        _Path([*path.word_ids, word_id], path.score + score)
        for path, words in last
        for word_id, score in zip(words.word_ids, words.scores, strict=True)
    ]
    best = sorted(whole, key=lambda path: -path.score)[:k]
    return [(path.word_ids, min(10 ** ((path.score - total) / SCALE), 1)) for path in best]


def _extended(
    lookup: Lookup, word_ids: list[int], places: list[int], beam: list[_Path], k: int, threads: int
) -> list[BlankWords]:
    """Returns for each path the best words for its next blank."""
    found, reach = [], lookup.model.order - 1
    for path in beam:
        filled, (place, *later) = word_ids.copy(), places[len(path.word_ids) :]
        for at, word_id in zip(places, path.word_ids, strict=False):
            filled[at] = word_id
        before, after = filled[:place][::-1][:reach], filled[place + 1 : [*later, None][0]][:reach]
        state = lookup.context(_up_to(BOS, before)[::-1])
        found.append(best_words(lookup, state, _up_to(EOS, after), k, threads))
    return found


def _up_to(marker: int, word_ids: list[int]) -> list[int]:
    return word_ids[: word_ids.index(marker) + 1] if marker in word_ids else word_ids
