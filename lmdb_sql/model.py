"""A model in a store, and one in memory. Their questions are in `answers/methods.py`."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from lmdb_sql.answers.asking import Asking, Stored
from lmdb_sql.answers.methods import Answer, AskingMethods
from lmdb_sql.catalog.records import find_model
from lmdb_sql.database.connection import Database
from lmdb_sql.errors import QueryError
from lmdb_sql.inputs.files import Paths, input_files, read_files
from lmdb_sql.inputs.passage import Passages, ReadOptions


class Model(AskingMethods):
    """A model in a store. It follows its name: trained again, it gives the new answers."""

    def __init__(self, database: Database, name: str | None) -> None:
        self.database = database
        self._version = database.version()
        with database.reading() as session:
            record = find_model(session, name)
        self._stored, self.name = Stored(database, record), record.name

    def _look_again(self) -> Stored:
        version = self.database.version()
        with self.database.reading() as session:
            record = find_model(session, self.name)
        if record.storage != self._stored.model.storage:
            self._stored = Stored(self.database, record)
        self._stored.model, self._version = record, version
        return self._stored

    def ask(self, question: Callable[[Stored], Answer]) -> Answer:
        while True:
            is_current = self._version == self.database.version()
            stored = self._stored if is_current else self._look_again()
            try:
                return question(stored)
            except QueryError:
                if self._look_again() is stored:  # Or it was trained again in mid-question.
                    raise

    @property
    def is_stale(self) -> bool:
        """Whether the corpus has changed since the model was trained."""
        return self._current().is_stale

    def passages(self, paths: Paths, reading: dict[str, Any]) -> Iterator[Passages]:
        """Reads files for scoring, with a notice for any that the model was trained on."""
        from lmdb_sql.answers.training_text import with_notices

        joins_lines = self._current().tokenizer.joins_wrapped_lines
        files = input_files(paths, ReadOptions.of(reading), joins_lines, self.database.path)
        return with_notices(self.database, self.name, files)

    def load(self) -> "LoadedModel":
        """The model as it is now, in memory, where it answers in microseconds."""
        return LoadedModel(
            self.ask(lambda stored: Asking(stored.model, stored.codec, stored.load()))
        )

    def export_arpa(self, file: str | os.PathLike[str]) -> None:
        """Writes the model as an ARPA file, compressed if the extension says so."""
        from lmdb_sql.arpa.writing import export_arpa
        from lmdb_sql.outputs.files import whole_file
        from lmdb_sql.outputs.guard import guarded

        with whole_file(guarded(file, self.database)) as sink, self.database.working() as session:
            export_arpa(session, find_model(session, self.name), sink)


class LoadedModel(AskingMethods):
    """A model in memory. It needs no store, serves many threads and forks, and can be pickled."""

    def __init__(self, asking: Asking) -> None:
        self._asking, self.name = asking, asking.model.name

    def ask(self, question: Callable[[Asking], Answer]) -> Answer:
        return question(self._asking)

    def passages(self, paths: Paths, reading: dict[str, Any]) -> Iterator[Passages]:
        return read_files(paths, reading, None, self._current().tokenizer.joins_wrapped_lines)
