"""Which member of a group a text is most like. `schema/groups/likelihoods.sql` has the rule."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.scoring import likely_tokens, steps_of
from lmdb_sql.answers.sources import Source
from lmdb_sql.answers.token_rows import Tokens, positions_in, tokens_of
from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.corpus.batches import batches
from lmdb_sql.corpus.patterns import compiled, lower
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.parallel import in_batches
from lmdb_sql.scripts import UNSPACED
from lmdb_sql.templates import EOS, UNK
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.vocabulary import Vocabulary
from lmdb_sql.walking.walker import LOWEST, Numbers, Walker

# Arrays of so many factors stay in the processor's cache.
_FACTORS_AT_ONCE = 2**16
_MOST_SCORES = 2**21
_WORDS_SHOWN = 5


class Wanted(NamedTuple):
    uniform: bool = False
    all: bool = False
    explain: bool = False

    @property
    def columns(self) -> list[str]:
        return ["label", "prob"] + ["words"] * self.explain


def require_group(model: ModelRecord) -> None:
    if not model.is_group:
        raise UsageError(
            f"The model {model.name} has no labels to choose from. Train one with `by=`, which "
            "names the field that has them."
        )


def classified(source: Source, runs: Iterable[Passages], wanted: Wanted) -> Iterator[pa.Table]:
    """Tables of `row`, which numbers the texts from 0, `text` and the wanted columns."""
    record, done = source.record, 0
    require_group(record)
    for texts in batches(runs, record.tokenizer, order=1):
        yield from source.ask(partial(_tables, texts=texts, first=done, wanted=wanted))
        done += len(texts)


def _tables(asking: Asking, texts: list[str | None], first: int, wanted: Wanted) -> list[pa.Table]:
    model, tables = asking.model, []
    group = _Group(model, asking.numbers(likely_tokens(asking, texts) * len(model.members)))
    usual = asking.usual_case()
    vocabulary = _Recased(group.vocabulary, usual) if usual else group.vocabulary
    least = _FACTORS_AT_ONCE * len(model.members) // _MOST_SCORES + 1
    per_token = model.tokenizer.characters_per_token
    for part in in_batches(
        texts, lambda text: len(text or "") // per_token + least, _FACTORS_AT_ONCE
    ):
        tokens = tokens_of(asking, vocabulary, part, bos=True, eos=True)
        rows, columns = group.ranked(tokens, wanted)
        start = {"row": first + rows, "text": strings(part).cast(pa.string()).take(rows)}
        tables.append(pa.table(start | columns))
        first += len(part)
    return tables


class _Recased(dict[str, int]):
    """Gives each token the id that `recased` gives it in `groups/usual_case.sql`."""

    def __init__(self, vocabulary: Vocabulary, usual: dict[str, int]) -> None:
        self._id_of, self._usual = vocabulary.id_of, usual

    def __missing__(self, word: str) -> int:
        self[word] = self._usual.get(word) or self._usual.get(lower(word)) or self._id_of(word)
        return self[word]

    def ids_of(self, words: Iterable[str]) -> Iterable[int]:
        return map(self.__getitem__, words)


class _Group:
    def __init__(self, model: ModelRecord, numbers: Numbers) -> None:
        self._model, self._numbers, self.vocabulary = model, numbers, numbers.vocabulary

    def _walker(self, place: int) -> Walker:
        return Walker(replace(self._model, member=self._model.members[place]), self._numbers)

    def ranked(self, tokens: Tokens, wanted: Wanted) -> tuple[Any, dict[str, pa.Array]]:
        """The text of each row, by its place, and the rows' columns."""
        members = self._model.members
        joint = self._log10_joint(tokens, wanted.uniform)
        has_label = self._has_evidence(tokens) & np.isfinite(joint).any(axis=1)
        joint[~has_label] = 0
        weights = 10 ** (joint - joint.max(axis=1, keepdims=True))
        probs = weights / weights.sum(axis=1, keepdims=True)
        ranking = np.argsort(-joint, axis=1, kind="stable")
        shown = np.where(has_label & wanted.all, len(members), 1)
        rows, ranks = np.nonzero(np.arange(len(members)) < shown[:, None])
        places, is_null = ranking[rows, ranks], ~has_label[rows]
        labels = pa.array([member.label for member in members], pa.string())
        columns = {
            "label": labels.take(pa.array(places, mask=is_null)),
            "prob": pa.array(probs[rows, places], mask=is_null),
        }
        if wanted.explain:
            # The best label is set against the second, and any other against the best.
            rivals = ranking[rows, np.where(ranks == 0, min(1, len(members) - 1), 0)]
            words = [
                self._deciding(tokens, row, place, rival) if has_label[row] else None
                for row, place, rival in zip(rows.tolist(), places, rivals, strict=True)
            ]
            columns["words"] = pa.array(words, pa.list_(pa.string()))
        return rows, columns

    def _log10_joint(self, tokens: Tokens, is_uniform: bool) -> Any:
        """A row for each text, and a column for each member."""
        asked, (scale, exponent, longest) = self._asked(tokens), self._numbers.trust
        counts = asked.word_ids > UNK
        sums = [
            tokens.by_text(np.where(counts, steps, 0), np.float64) for steps in self._steps(asked)
        ]
        words = np.maximum(tokens.by_text(tokens.word_ids > UNK, np.int64), 1.0)
        tried = np.minimum(words, longest)
        trust = np.minimum(1, scale * tried**-exponent) * (tried / words)
        priors = 0 if is_uniform else np.log10([member.documents for member in self._model.members])
        return trust[:, None] * np.concatenate(sums).T / STEPS + priors

    def _asked(self, tokens: Tokens) -> Tokens:
        if not self._model.tokenizer.has_characters:
            return tokens
        ends = np.flatnonzero(tokens.word_ids == EOS)
        ends = ends[self._are(_is_spaced_letter, tokens.word_ids[ends - 1])]
        word_ids = tokens.word_ids.copy()
        word_ids[ends] = self.vocabulary.id_of("▁")
        return tokens._replace(word_ids=word_ids)

    def _are(self, fits: Callable[[str], bool], word_ids: Any) -> Any:
        words, places = np.unique(word_ids, return_inverse=True)
        found = [word > UNK and fits(self.vocabulary.word(word)) for word in words]
        return np.array(found, bool)[places]

    def _steps(self, tokens: Tokens) -> Iterator[Any]:
        """For some members at a time: a row each, with the factor of each token."""
        walker, members, lengths = self._walker(0), len(self._model.members), tokens.lengths
        word_ids = tokens.word_ids
        if not (walker.arrays and walker.backs_off and len(word_ids)):
            for place in range(members):
                yield steps_of(self._walker(place), word_ids, lengths)[None]
            return
        positions = positions_in(lengths)
        words, places = np.unique(word_ids, return_inverse=True)
        at_once = -(-_FACTORS_AT_ONCE // len(word_ids))
        for first in range(0, members, at_once):
            member_ids = np.arange(first, min(first + at_once, members)) + 1
            ids = walker.arrays.unigram_ids(member_ids, words).take(places, axis=1)
            times = len(member_ids)
            steps = walker.steps_of_many(
                np.tile(word_ids, times), np.tile(positions, times), ids.ravel()
            )
            yield np.where(steps < LOWEST, -np.inf, steps).reshape(ids.shape)

    def _has_evidence(self, tokens: Tokens) -> Any:
        word_ids = tokens.word_ids
        kinds = self._are(_has_letter, word_ids), word_ids > UNK, word_ids == UNK
        lettered, known, oov = (tokens.by_text(flags, np.int64) for flags in kinds)
        return (lettered > 0) | ((known > 0) & (oov == 0))

    def _deciding(self, tokens: Tokens, row: int, place: int, rival: int) -> list[str]:
        """The words of one text that most favour a member over its rival."""
        start, end = tokens.bounds[row : row + 2]
        text = Tokens(tokens.word_ids[start:end], np.array([0, end - start]), None)
        ours, theirs = (
            steps_of(self._walker(one), text.word_ids, text.lengths).clip(LOWEST)
            for one in (place, rival)
        )
        gains = [
            (self.vocabulary.word(word_id) if word_id > UNK else "", gain)
            for word_id, gain in zip(text.word_ids, ours - theirs, strict=True)
        ]
        totals: Counter[str] = Counter()
        for word, gain in _as_words(gains) if self._model.tokenizer.has_characters else gains:
            totals[word] += gain * bool(word)
        return [word for word, gain in totals.most_common(_WORDS_SHOWN) if gain > 0]


def _has_letter(word: str) -> bool:
    if word.isascii():
        return word.lower() != word.upper()
    return bool(compiled(r"\p{L}", word).search(word))


def _is_spaced_letter(character: str) -> bool:
    return not re.search(f"[{UNSPACED}]", character) and _has_letter(character)


def _as_words(gains: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Characters, joined between their spaces."""
    for is_gap, run in groupby(gains, lambda pair: pair[0] in ("", "▁")):
        if not is_gap:
            letters, steps = zip(*run, strict=True)
            yield "".join(letters), sum(steps)
