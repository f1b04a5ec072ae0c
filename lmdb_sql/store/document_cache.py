"""Mixes a model's factors with the n-grams of the document so far."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.build.fitting import fitted
from lmdb_sql.core.errors import InputError
from lmdb_sql.core.results import Factor
from lmdb_sql.core.templates import render
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.db.settings import Settings
from lmdb_sql.query import scoring
from lmdb_sql.query.score_options import WIDEST, WINDOWS
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages

# The windows take about 400 bytes for each.
_TOKENS_AT_ONCE = 500_000
_COLUMNS = ["document", "word", "prob", "is_new"]


class DocumentCache:
    """For one pass over some texts. A text file is one document, and so is any row or string."""

    def __init__(self, weights: list[float], documents: Iterable[int] = ()) -> None:
        self._weights = weights
        self._documents = deque(documents)
        self._earlier: pa.Table | None = None

    def watching(self, runs: Iterable[Passages]) -> Iterator[Passages]:
        """The runs, whose texts must then come to `mixed` in order."""
        last = 0
        for run in runs:
            for place in range(len(run.texts)):
                last += run.row_numbers is not None or (run.starts_file and not place)
                self._documents.append(last)
            yield run

    def mixed(self, factors: pa.Table, texts: int, first: int = 0) -> pa.Table:
        """`factors` of the next so many texts, numbered from `first`, with their new numbers."""
        stream, is_kept = self._stream(factors, texts, first)
        probs, found = stream["prob"].to_numpy().copy(), [np.zeros(0)]
        with _workspace() as session:
            for parts in self._parts(session, stream.filter(is_kept)):
                select = f"select list_dot_product(probs, ?) as prob from ({parts}) order by place"
                found.append(session.columns(select, self._weights)["prob"])
        probs[is_kept] = np.concatenate(found)
        with np.errstate(divide="ignore"):
            logs = np.log10(probs)
        numbers = {"prob": probs, "log10_prob": logs, "surprisal_bits": 0 - logs / math.log10(2)}
        for place, name in enumerate(factors.column_names):
            if name in numbers:
                factors = factors.set_column(place, name, pa.array(numbers[name]))
        return factors

    def _stream(self, factors: pa.Table, texts: int, first: int) -> tuple[pa.Table, Any]:
        """Also which tokens count: a blank text adds nothing to its document."""
        documents = np.array([self._documents.popleft() for _ in range(texts)], np.int64)
        text_ids, words = factors[0].to_numpy() - first, factors["word"].cast(pa.large_string())
        has_words = np.bincount(text_ids, pc.not_equal(words, "</s>").to_numpy(), texts) > 0
        is_new = pc.and_(factors["is_oov"], pc.not_equal(words, "<unk>"))
        columns = [documents[text_ids], words, 10 ** factors["log10_prob"].to_numpy(), is_new]
        return pa.table(columns, _COLUMNS), has_words[text_ids]

    def _parts(self, session: Session, stream: pa.Table) -> Iterator[str]:
        """A select for each slice. The tokens before a slice come along, at places below 0."""
        select = render("query/cache/parts.sql", windows=WINDOWS, widest=WIDEST)
        for start in range(0, len(stream), _TOKENS_AT_ONCE):
            own = stream.slice(start, _TOKENS_AT_ONCE)
            whole = pa.concat_tables([self._earlier, own]) if self._earlier else own
            self._earlier = whole.slice(max(0, len(whole) - WIDEST - 2))
            codes = whole["word"].combine_chunks().dictionary_encode().indices
            places = pa.arange(len(own) - len(whole), len(own))
            numbered = whole.set_column(1, "word", codes).append_column("place", places)
            with session.holding("_lm_stream", numbered):
                yield select

    def tuned(self, backend: Backend, runs: Iterable[Passages]) -> list[float]:
        """The weights under which the texts are likeliest."""
        record, tokens = backend.record, 0
        with _workspace() as session:
            for texts in batches(self.watching(runs), record.tokenizer, record.order):
                factors = backend.ask(partial(scoring.factors, texts=texts, bos=True, eos=True))
                stream, is_kept = self._stream(factors, len(texts), 0)
                tokens += is_kept.sum()
                for parts in self._parts(session, stream.filter(is_kept)):
                    session.add_to("held_out_tokens", parts)
            if not tokens:
                raise InputError("There is no text to tune on: every line is blank.")
            return fitted(session, len(WINDOWS) + 1)


def explained(factors: list[Factor], weights: list[float]) -> list[Factor]:
    """Of one text."""
    if not factors:
        return []
    cache = DocumentCache(weights, documents=[0])
    table = pa.Table.from_pylist([{"text_id": 0, **factor._asdict()} for factor in factors])
    return [Factor(**row) for row in cache.mixed(table, 1).drop_columns("text_id").to_pylist()]


@contextmanager
def _workspace() -> Iterator[Session]:
    """An empty DuckDB, because a loaded model has no store."""
    with closing(Database(None, Settings())) as database, database.working() as session:
        yield session
