"""Finds the member of a group that a text is most like, as `likelihoods.sql` does."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from lmdb_sql.core.constants import EOS, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.parallel import in_batches, map_on, usable_cores
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.scripts import UNSPACED
from lmdb_sql.query import LOWEST
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.tokens import Texts, Tokens, likely_tokens, tokens_of, words_of
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.patterns import compiled, lower

# Arrays of this many factors stay in the processor's cache.
_FACTORS_AT_ONCE = 2**16
_MOST_SCORES = 2**21
_FEWEST_FOR_THREADS = 5000
_WORDS_SHOWN = 5


class ClassifyOptions(NamedTuple):
    uniform: bool = False
    all: bool = False
    explain: bool = False

    @property
    def columns(self) -> list[str]:
        return ["label", "prob", "words"] if self.explain else ["label", "prob"]


def require_group(model: ModelRecord) -> None:
    if not model.is_group:
        raise UsageError(
            f"The model {model.name} has no labels to choose from. Train one with `by=`, which "
            "names the field that has them."
        )


def tables_of(
    predictor: Predictor, texts: Texts, first: int, how: ClassifyOptions
) -> list[pa.Table]:
    model, usual, tables = predictor.model, predictor.usual_case, []
    data = predictor.route(likely_tokens(predictor, texts) * len(model.members)) or predictor.data
    group = _Group(model, data, predictor.threads or usable_cores())
    least = _FACTORS_AT_ONCE * len(model.members) // _MOST_SCORES + 1
    per_token = model.tokenizer.characters_per_token

    def recased(word: str) -> int:
        """Finds a word's id as `recased` does in `query/groups/usual_case.sql`."""
        return usual.get(word) or usual.get(lower(word)) or data.vocabulary.id_of(word)

    for part in in_batches(
        texts, lambda text: len(text or "") // per_token + least, _FACTORS_AT_ONCE
    ):
        if usual:
            _, tokens = words_of(predictor, recased, part, bos=True, eos=True)
        else:
            tokens = tokens_of(predictor, data, part, bos=True, eos=True)
        rows, columns = group.ranked(tokens, how)
        start = {"row": first + rows, "text": strings(part).cast(pa.string()).take(rows)}
        tables.append(pa.table(start | columns))
        first += len(part)
    return tables


class _Group:
    def __init__(self, model: ModelRecord, data: ModelData, threads: int) -> None:
        self._model, self._data, self.vocabulary = model, data, data.vocabulary
        self._threads = threads

    def ranked(self, tokens: Tokens, how: ClassifyOptions) -> tuple[Any, dict[str, pa.Array]]:
        """Returns the place of each result row's text, and the columns of those rows."""
        members = self._model.members
        joint = self._log10_joint(tokens, how.uniform)
        has_label = self._has_evidence(tokens) & np.isfinite(joint).any(axis=1)
        joint[~has_label] = 0
        weights = 10 ** (joint - joint.max(axis=1, keepdims=True))
        posteriors = weights / weights.sum(axis=1, keepdims=True)
        documents = np.array([1 if how.uniform else member.documents for member in members])
        prior_weight = self._data.trust[3]
        probs = (1 - prior_weight) * posteriors + prior_weight * (documents / documents.sum())
        ranking = np.lexsort((-joint, -probs))
        shown = np.where(has_label & how.all, len(members), 1)
        rows, ranks = np.nonzero(np.arange(len(members)) < shown[:, None])
        places, is_null = ranking[rows, ranks], ~has_label[rows]
        labels = pa.array([member.label for member in members], pa.string())
        columns = {
            "label": labels.take(pa.array(places, mask=is_null)),
            "prob": pa.array(probs[rows, places], mask=is_null),
        }
        if how.explain:
            # The best label is set against the second, and any other against the best.
            rivals = ranking[rows, np.where(ranks == 0, min(1, len(members) - 1), 0)]
            words = [
                self._deciding(tokens, row, place, rival) if has_label[row] else None
                for row, place, rival in zip(rows.tolist(), places, rivals, strict=True)
            ]
            columns["words"] = pa.array(words, pa.list_(pa.string()))
        return rows, columns

    def _log10_joint(self, tokens: Tokens, is_uniform: bool) -> Any:
        """Returns log10 P(text, member), with a row for each text and a column for each member."""
        asked, (scale, exponent, longest) = self._asked(tokens), self._data.trust[:3]
        counts, members = asked.word_ids > UNK, range(1, len(self._model.members) + 1)

        def likelihoods(member_id: int) -> Any:
            logs = asked.logs(self._data, member_id)
            return asked.sums_of(self._data, np.where(counts, logs, 0))[0]

        is_long = self._data.is_compiled and len(counts) > _FEWEST_FOR_THREADS
        sums = map_on(likelihoods, members, self._threads if is_long else 1)
        words = np.maximum(_counted(tokens, tokens.word_ids > UNK), 1.0)
        tried = np.minimum(words, longest)
        trust = np.minimum(1, scale * tried**-exponent) * (tried / words)
        priors = 0 if is_uniform else np.log10([member.documents for member in self._model.members])
        return trust[:, None] * np.column_stack(sums) + priors

    def _asked(self, tokens: Tokens) -> Tokens:
        """In a model of characters, reads a sentence's end after a letter as a space."""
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

    def _has_evidence(self, tokens: Tokens) -> Any:
        word_ids = tokens.word_ids
        kinds = self._are(_has_letter, word_ids), word_ids > UNK, word_ids == UNK
        lettered, known, oov = (_counted(tokens, flags) for flags in kinds)
        return (lettered > 0) | ((known > 0) & (oov == 0))

    def _deciding(self, tokens: Tokens, row: int, place: int, rival: int) -> list[str]:
        """Returns the words of one text that most favour a member over its rival."""
        start, end = tokens.bounds[row : row + 2]
        text = Tokens(tokens.word_ids[start:end], np.array([0, end - start], np.int64), None)
        ours, theirs = (text.logs(self._data, one + 1).clip(LOWEST) for one in (place, rival))
        gains = [
            (self.vocabulary.word(word_id) if word_id > UNK else "", gain)
            for word_id, gain in zip(text.word_ids, ours - theirs, strict=True)
        ]
        totals: Counter[str] = Counter()
        for word, gain in _as_words(gains) if self._model.tokenizer.has_characters else gains:
            totals[word] += gain * bool(word)
        return [word for word, gain in totals.most_common(_WORDS_SHOWN) if gain > 0]


def _counted(tokens: Tokens, flags: Any) -> Any:
    """Counts the flagged tokens of each text."""
    return np.diff(np.append(0, np.cumsum(flags))[tokens.bounds])


def _has_letter(word: str) -> bool:
    if word.isascii():
        return word.lower() != word.upper()
    return bool(compiled(r"\p{L}", word).search(word))


def _is_spaced_letter(character: str) -> bool:
    return not re.search(f"[{UNSPACED}]", character) and _has_letter(character)


def _as_words(gains: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Joins the characters between spaces into words, and adds up their gains."""
    for is_gap, run in groupby(gains, lambda pair: pair[0] in ("", "▁")):
        if not is_gap:
            letters, logs = zip(*run, strict=True)
            yield "".join(letters), sum(logs)
