"""Corrects spelling by the noisy channel: it finds the text for which the model's probability,
times that of the slips that would turn it into what was typed, is highest.
"""

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import NamedTuple

from lmdb_sql.core.constants import EOS, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.results import Change
from lmdb_sql.query import SCALE
from lmdb_sql.query.beam import Pruning
from lmdb_sql.query.lattice import NO_TAIL, Lattice, Span, require_words
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.spelling import LEAST, Costs, Speller
from lmdb_sql.query.tokens import Texts, likely_tokens
from lmdb_sql.query.typed_sentences import Sentence, sentences_in
from lmdb_sql.text.patterns import lower
from lmdb_sql.text.writing import cased_like

_WIDTH, _MARGIN = 4, 2.5 * SCALE
# A lattice has about this many tokens, and a longer sentence is cut, so that memory stays flat.
_TOKENS_AT_ONCE = 2000
# Each token is looked up about this often, with its candidates.
_LOOK_UPS = 50


class _Piece(NamedTuple):
    """A sentence, or part of a very long one."""

    text: str
    sentence: Sentence
    changes: list[Change]
    """Those of the whole text, to which this one's are added."""


class _Reading(NamedTuple):
    """The tokens from `first` up to `end` are read as these words, between those around them."""

    first: int
    end: int
    word_ids: list[int]
    before: list[int]
    after: list[int]


def changes_in(
    predictor: Predictor,
    texts: Texts,
    caution: float,
    costs: Costs = Costs(),  # noqa: B008
) -> list[list[Change]]:
    model = predictor.model
    if isinstance(caution, bool) or not (isinstance(caution, Real) and 0 <= caution <= 10):
        raise UsageError(f"`caution=` must be a number from 0 to 10, not {caution!r}.")
    require_words(model, "correct spelling")
    if model.smoothing == "mle":
        raise UsageError(
            f"The model {model.name} cannot correct spelling, because mle holds every new sentence "
            "impossible. Train it with another `smoothing=`."
        )
    lookup = predictor.lookup(_LOOK_UPS * likely_tokens(predictor, texts))
    speller, changes = Speller(lookup, costs), [list[Change]() for _ in texts]
    pieces = (
        _Piece(text, Sentence(*(one[at : at + _TOKENS_AT_ONCE] for one in sentence)), found)
        for text, found in zip(texts, changes, strict=True)
        if text
        for sentence in sentences_in(predictor, speller, text, caution)
        for at in range(0, len(sentence.tokens), _TOKENS_AT_ONCE)
    )
    for batch in in_batches(pieces, lambda piece: len(piece.sentence.tokens) + 2, _TOKENS_AT_ONCE):
        _correct(_SpellingLattice(lookup, speller, batch), batch)
    return changes


def with_changes(text: str, changes: Iterable[Change]) -> str:
    parts, done = list[str](), 0
    for change in changes:
        parts += text[done : change.start], change.new
        done = change.end
    return "".join([*parts, text[done:]])


class _SpellingLattice(Lattice):
    """A lattice with a node after each typed token."""

    def __init__(self, lookup: Lookup, speller: Speller, pieces: list[_Piece]) -> None:
        super().__init__(lookup)
        words = {token.word for piece in pieces for token in piece.sentence.tokens}
        self._speller, self._readings = speller, speller.readings(words)
        self._runs: dict[tuple[str, float], list[tuple[int, int, int, int]]] = {}

    def add(self, piece: _Piece, first: int, end: int, width: int) -> int:
        """Adds some tokens after the last node, and returns the new last node."""
        node, (tokens, word_ids, cautions), previous = len(self) - 1, piece.sentence, ""
        for at in range(first, end):
            word = tokens[at].word
            if (runs := self._runs.get(key := (word, cautions[at]))) is None:
                runs = self._runs[key] = self._runs_of(word_ids[at], *key)
            edges = [(node, *run) for run in runs]
            whole = self._speller.id_of(previous + word) if previous else UNK
            if whole != UNK and (joined := self._joined(piece, at, whole)):
                edges.append((node - 1, *joined, *NO_TAIL))
            node, previous = self.node(edges, width), word
        return node

    def _runs_of(self, word_id: int, word: str, caution: float) -> list[tuple[int, int, int, int]]:
        """Returns the choices and the tail of each edge that reads just this token."""
        if caution == math.inf or not (readings := self._readings.get(word)):
            return [(*self.run([word_id]), *NO_TAIL)]
        first, _ = self.run([word_id], readings.bonus)
        _, end = self.choices(readings.word_ids, readings.bonuses - caution)
        runs = [(first, end, *NO_TAIL)]
        for one, other, bonus in readings.pairs:
            runs.append((*self.run([one], bonus - caution), *self.run([other])))
        return runs

    def _joined(self, piece: _Piece, at: int, word_id: int) -> Span | None:
        """Offers a word in place of a token and the one before it, if only a space parts them."""
        one, other = piece.sentence.tokens[at - 1 : at + 1]
        cost = self._speller.costs.split * SCALE + max(piece.sentence.cautions[at - 1 : at + 1])
        is_word = (one.word + other.word).isalpha() and piece.text[one.end : other.start] == " "
        return self.run([word_id], -cost) if is_word and cost < math.inf else None


def _correct(lattice: _SpellingLattice, pieces: list[_Piece]) -> None:
    changed = list(_changed(lattice, pieces))
    # A second search weighs each change against its rivals, with the words around it fixed.
    lattice.clear()
    ends = []
    for piece, reading in changed:
        lattice.start(reading.before)
        node = lattice.add(piece, reading.first, reading.end, 3 * _WIDTH)
        ends.append(lattice.fixed(node, reading.after, 1))
    paths = lattice.search(Pruning(3 * _MARGIN, False, LEAST))
    for (piece, reading), node in zip(changed, ends, strict=True):
        tokens = piece.sentence.tokens
        start, end = tokens[reading.first].start, tokens[reading.end - 1].end
        old = piece.text[start:end]
        new = cased_like(
            old, lower(" ".join(map(lattice.lookup.vocabulary.word, reading.word_ids)))
        )
        piece.changes.append(Change(start, end, old, new, paths.share_of_best(node)))


def _changed(lattice: _SpellingLattice, pieces: list[_Piece]) -> Iterator[tuple[_Piece, _Reading]]:
    """Yields the places at which the best path is not what was typed."""
    starts, reach = [], lattice.lookup.model.order - 1
    for piece in pieces:
        starts.append(lattice.start([]))
        lattice.fixed(lattice.add(piece, 0, len(piece.sentence.tokens), _WIDTH), [EOS], 1)
    paths = lattice.search(Pruning(_MARGIN, True, LEAST))
    for piece, start in zip(pieces, starts, strict=True):
        typed, best, places = [*piece.sentence.word_ids, EOS], list[int](), []
        last = start + len(typed)
        for node, (source, _, _, tail, end), choice in paths.steps(last, paths.best(last)[0]):
            best.append(lattice.words[choice])
            if best[-1] != typed[source - start] or tail < end or source + 1 < node:
                places.append((source - start, node - start, len(best) - 1, len(best) + end - tail))
                best += lattice.words[tail:end]
        for first, end, at, stop in places:
            around = best[max(0, at - reach) : at], best[stop : stop + reach]
            yield piece, _Reading(first, end, best[at:stop], *around)
