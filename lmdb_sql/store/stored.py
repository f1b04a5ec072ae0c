"""Runs the queries of a model in its store, where it may be trained again at any time."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any, Concatenate

from lmdb_sql.build.file_size import small_table
from lmdb_sql.core.constants import SMALL_TABLES
from lmdb_sql.core.errors import QueryError
from lmdb_sql.core.options import Paths
from lmdb_sql.core.records import Label, ModelRecord
from lmdb_sql.corpus.copies import longest_copies
from lmdb_sql.db.catalog import find_model
from lmdb_sql.db.connection import Database
from lmdb_sql.files.reading import input_files
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.store import loading
from lmdb_sql.store.backend import Arguments, Backend, Result
from lmdb_sql.store.stored_trie import StoredTrie, read_vocabulary
from lmdb_sql.store.training_text import with_notices
from lmdb_sql.text.passages import Passages, ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa

# These are the measured costs of the three routes, in seconds. Only their ratios matter.
QUERY = 6e-4
STATEMENT, STATEMENT_PER_NGRAM, STATEMENT_PER_TOKEN = 0.06, 2e-8, 8e-7
LOADING, LOADING_PER_NGRAM, IMPORTING_NUMBA = 0.03, 8e-8, 0.5


class StoredPredictor(Predictor):
    def __init__(self, database: Database, model: ModelRecord) -> None:
        self.database, self.model, self._lookup = database, model, None
        self._loaded: ModelData | None = None
        self._seconds_spent = 0.0

    @cached_property
    def threads(self) -> int:  # type: ignore[override]
        with self.database.reading() as session:
            return int(session.setting("threads"))

    @cached_property
    def data(self) -> ModelData:  # type: ignore[override]
        trust = []
        with self.database.reading() as session:
            vocabulary = read_vocabulary(session, self.model)
            if self.model.is_group:
                numbers = "[scale, exponent, longest, prior_weight]"
                trust = session.value(f"select {numbers} from {self.model.schema}.calibration")
        return ModelData(StoredTrie(self.database, self.model), vocabulary, trust)

    def route(self, tokens: int, seconds_in_python: float | None = None) -> ModelData | None:
        """Chooses the cheapest of small queries, one statement and the loaded model.

        The model is loaded once the other two would have cost more than that, all questions so far
        included. It then stays loaded.
        """
        ngrams, in_python = sum(self.model.ngrams), tokens * (seconds_in_python or 0)
        queries = tokens * (self.model.order - 1 + self.model.is_group) * QUERY + in_python
        statement = STATEMENT + ngrams * STATEMENT_PER_NGRAM + tokens * STATEMENT_PER_TOKEN
        statement = inf if seconds_in_python is None else statement
        if in_python < statement and self._loaded is None:
            self._seconds_spent += min(queries, statement) - in_python
            loads = LOADING + ngrams * LOADING_PER_NGRAM
            if self._seconds_spent > loads + IMPORTING_NUMBA * ("numba" not in sys.modules):
                self._seconds_spent = -inf  # A model that is too large is not tried again.
                with suppress(loading.TooLargeError):
                    self._loaded = self._in_arrays(None)
        if in_python < statement and self._loaded:
            return self._loaded
        return self.data if queries <= statement else None

    def _in_arrays(self, zeros: loading.Allocate | None) -> ModelData:
        zeros = zeros or loading.in_memory(self.database, self.model)
        return self._loaded or loading.read_arrays(self.data, zeros)

    def loaded(self, threads: int | None, zeros: loading.Allocate | None = None) -> Predictor:
        tables = {name: json.dumps(self.rows(name)).encode() for name in SMALL_TABLES}
        return Predictor(self.model, self._in_arrays(zeros), tables, threads)

    def rows(self, table: str) -> list[Any]:
        with self.database.reading() as session:
            return small_table(session, self.model, table)

    def statement(self, select: str, batch: "pa.Table") -> "pa.Table":
        """Runs a select that reads the batch under the name `_lm_batch`."""
        with self.database.reading() as session, session.holding("_lm_batch", batch):
            return session.arrow(select)

    def longest_copies(self, sentences: list[list[str]]) -> list[int]:
        return longest_copies(self.database, self.model, sentences)


class StoredBackend(Backend):
    predictor: StoredPredictor
    database: Database

    def __init__(self, database: Database, name: str | None, label: Label | None = None) -> None:
        self._label, self._version = label, database.version()
        with database.reading() as session:
            record = find_model(session, name, label)
        super().__init__(StoredPredictor(database, record), database=database)

    def __reduce__(self) -> Any:
        return self.database.__reduce__()

    def member(self, label: Label | None) -> Backend:
        return StoredBackend(self.database, self.predictor.model.name, label)

    def _look_again(self) -> StoredPredictor:
        version = self.database.version()
        with self.database.reading() as session:
            record = find_model(session, self.predictor.model.name, self._label)
        if record.storage != self.predictor.model.storage:
            self.predictor = StoredPredictor(self.database, record)
        self.predictor.model, self._version = record, version
        return self.predictor

    def ask(
        self,
        query: Callable[Concatenate[StoredPredictor, Arguments], Result],
        /,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """Starts again if the model was trained anew while the query ran."""
        while True:
            is_current = self._version == self.database.version()
            stored = self.predictor if is_current else self._look_again()
            try:
                return query(stored, *arguments, **named)
            except QueryError:
                if self._look_again() is stored:
                    raise

    def passages(self, paths: Paths, options: ReadOptions) -> Iterator[Passages]:
        """Reads the files, and gives a notice for any that the model was trained on."""
        record = self.record
        files = input_files(paths, options, record.tokenizer.is_prose, self.database.path)
        return with_notices(self.database, record.name, files)
