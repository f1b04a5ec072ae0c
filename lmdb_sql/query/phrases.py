"""Extends the likeliest first words into the likeliest phrases."""

import math

import numpy as np

from lmdb_sql.core.constants import BOS, UNK
from lmdb_sql.query import SCALE
from lmdb_sql.query.lattice import NO_TAIL, Lattice
from lmdb_sql.query.levels import levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.prefixes import probs_of
from lmdb_sql.query.ranking import likeliest

MOST_WORDS = 20
WIDTH = 100
"""So many phrases of each length are kept, however few are asked for."""
_FOLLOWERS = 20

Phrase = tuple[str, ...]


def phrases(
    lookup: Lookup, history: list[str], firsts: dict[str, float], length: int
) -> dict[Phrase, float]:
    """Returns the probability of the best phrases, given that of each first word.

    A phrase shorter than `length` includes the probability that punctuation or the end of the
    sentence comes next. So no phrase stands for any text that another stands for.
    """
    vocabulary, lattice = lookup.vocabulary, Lattice(lookup)
    context = list(map(vocabulary.id_of, history))
    [ends] = (~vocabulary.is_word).nonzero()
    ends = ends[(ends > BOS) & (ends != UNK)]
    # A first word's bonus replaces the model's probability by the given one.
    first_ids = np.array(list(map(vocabulary.id_of, firsts)))
    own = probs_of(lookup, levels_after(lookup, lookup.context(context)), first_ids)
    choices = lattice.choices(first_ids, np.log10(np.array([*firsts.values()]) / own) * SCALE)
    spelling = dict(enumerate(firsts, choices[0]))
    node, found = lattice.start(context[1:]), dict[Phrase, float]()
    for size in range(1, length + 1):
        node = lattice.node([(node, *choices, *NO_TAIL)], WIDTH)
        paths, following = lattice.search(), set[int]()
        for slot in paths.best(node):
            places = [choice for *_, choice in paths.steps(node, slot)]
            word_ids = [lattice.words[place] for place in places]
            phrase = spelling[places[0]], *map(vocabulary.word, word_ids[1:])
            found[phrase] = math.pow(10, paths.score(slot) / SCALE)
            if size < length:
                levels = levels_after(lookup, lookup.context(context + word_ids))
                found[phrase] *= float(probs_of(lookup, levels, ends).sum())
                following.update(likeliest(lookup, levels, _FOLLOWERS, only_words=True)[0].tolist())
        choices = lattice.run(sorted(following))
    return {phrase: prob for phrase, prob in found.items() if prob > 0}
