"""Mixes a model's factors with the n-grams of the document so far."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.results import Factor
from lmdb_sql.query import cache, scoring
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages

# The windows take about 400 bytes for each token, and small arrays are sorted more quickly.
_TOKENS_AT_ONCE = 50_000
_COLUMNS = ["document", "word", "prob", "is_new"]


class DocumentCache:
    """Serves one pass over some texts. A text file is one document, and so is a row or string."""

    def __init__(self, weights: list[float], documents: Iterable[int] = ()) -> None:
        self._weights = weights
        self._documents = deque(documents)
        self._earlier: pa.Table | None = None

    def watching(self, runs: Iterable[Passages]) -> Iterator[Passages]:
        """Notes the document of each text. The texts must then be given to `mixed` in order."""
        last = 0
        for run in runs:
            for place in range(len(run.texts)):
                last += run.row_numbers is not None or (run.starts_file and not place)
                self._documents.append(last)
            yield run

    def mixed(self, factors: pa.Table, texts: int, first: int = 0) -> pa.Table:
        """Mixes the cache into the factors of the next texts, which are numbered from `first`."""
        stream, is_kept = self._stream(factors, texts, first)
        probs, weights = stream["prob"].to_numpy().copy(), np.array(self._weights)[:, None]
        found = [(weights * parts).sum(axis=0) for parts in self._parts(stream.filter(is_kept))]
        probs[is_kept] = np.concatenate([[], *found])
        with np.errstate(divide="ignore"):
            logs = np.log10(probs)
        numbers = {"prob": probs, "log10_prob": logs, "surprisal_bits": 0 - logs / math.log10(2)}
        for place, name in enumerate(factors.column_names):
            if name in numbers:
                factors = factors.set_column(place, name, pa.array(numbers[name]))
        return factors

    def _stream(self, factors: pa.Table, texts: int, first: int) -> tuple[pa.Table, Any]:
        """Returns the tokens, and which of them count: a blank text adds nothing to a document."""
        documents = np.array([self._documents.popleft() for _ in range(texts)], np.int64)
        text_ids, words = factors[0].to_numpy() - first, factors["word"].cast(pa.large_string())
        has_words = np.bincount(text_ids, pc.not_equal(words, "</s>").to_numpy(), texts) > 0
        is_new = pc.and_(factors["is_oov"], pc.not_equal(words, "<unk>"))
        columns = [documents[text_ids], words, 10 ** factors["log10_prob"].to_numpy(), is_new]
        return pa.table(columns, _COLUMNS), has_words[text_ids]

    def _parts(self, stream: pa.Table) -> Iterator[Any]:
        """Yields `cache.parts` for a slice at a time, each of which sees the tokens before it."""
        for start in range(0, len(stream), _TOKENS_AT_ONCE):
            own = stream.slice(start, _TOKENS_AT_ONCE)
            whole = pa.concat_tables([self._earlier, own]) if self._earlier else own
            self._earlier = whole.slice(max(0, len(whole) - cache.REMEMBERED))
            codes = whole["word"].combine_chunks().dictionary_encode().indices
            columns = whole.set_column(1, "word", codes).columns
            yield cache.parts(*(column.to_numpy() for column in columns))[:, -len(own) :]


def tuned_weights(backend: Backend, runs: Iterable[Passages]) -> list[float]:
    """Returns the cache's weights under which the texts are likeliest."""
    from lmdb_sql.build.fitting import fitted

    record, memory, tokens = backend.record, DocumentCache(cache.DEFAULT_WEIGHTS), 0
    with backend.workspace() as database, database.working() as session:
        for texts in batches(memory.watching(runs), record.tokenizer, record.order):
            factors = backend.ask(scoring.factors, texts, bos=True, eos=True)
            stream, is_kept = memory._stream(factors, len(texts), 0)
            tokens += is_kept.sum()
            for parts in memory._parts(stream.filter(is_kept)):
                probs = pa.FixedSizeListArray.from_arrays(parts.T.ravel(), len(parts))
                with session.holding("_lm_parts", pa.table({"probs": probs})):
                    session.add_to(
                        "held_out_tokens", "select probs::double[] as probs from _lm_parts"
                    )
        if not tokens:
            raise InputError("There is no text to tune on: every line is blank.")
        return fitted(session, len(cache.DEFAULT_WEIGHTS))


def explained(factors: list[Factor], weights: list[float]) -> list[Factor]:
    """Returns the factors of one text, mixed with its own cache."""
    if not factors:
        return []
    table = pa.Table.from_pylist([{"text_id": 0, **factor._asdict()} for factor in factors])
    mixed = DocumentCache(weights, documents=[0]).mixed(table, 1)
    return [Factor(**row) for row in mixed.drop_columns("text_id").to_pylist()]
