"""Where a model's answers come from: memory, or a store in which it may be trained again."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from lmdb_sql.answers.asking import Asking, Stored
from lmdb_sql.answers.training_text import with_notices
from lmdb_sql.catalog.records import Label, ModelRecord, find_model
from lmdb_sql.database.connection import Database
from lmdb_sql.errors import QueryError
from lmdb_sql.inputs.files import Paths, input_files, read_files
from lmdb_sql.inputs.passage import Passages, ReadOptions

Answer = TypeVar("Answer")


class Source:
    def __init__(self, asking: Asking) -> None:
        self._asking = asking

    def ask(self, question: Callable[[Asking], Answer]) -> Answer:
        return question(self._asking)

    @property
    def record(self) -> ModelRecord:
        return self.ask(lambda asking: asking.model)

    def passages(self, paths: Paths, options: ReadOptions) -> Iterator[Passages]:
        return read_files(paths, options, None, self.record.tokenizer.is_prose)


class StoredSource(Source):
    _asking: Stored

    def __init__(self, database: Database, name: str | None, label: Label | None = None) -> None:
        self.database, self._label, self._version = database, label, database.version()
        with database.reading() as session:
            record = find_model(session, name, label)
        super().__init__(Stored(database, record))

    def _look_again(self) -> Stored:
        version = self.database.version()
        with self.database.reading() as session:
            record = find_model(session, self._asking.model.name, self._label)
        if record.storage != self._asking.model.storage:
            self._asking = Stored(self.database, record)
        self._asking.model, self._version = record, version
        return self._asking

    def ask(self, question: Callable[[Stored], Answer]) -> Answer:
        while True:
            is_current = self._version == self.database.version()
            stored = self._asking if is_current else self._look_again()
            try:
                return question(stored)
            except QueryError:
                if self._look_again() is stored:  # Or it was trained again in mid-question.
                    raise

    def passages(self, paths: Paths, options: ReadOptions) -> Iterator[Passages]:
        """With a notice for any file that the model was trained on."""
        record = self.record
        files = input_files(paths, options, record.tokenizer.is_prose, self.database.path)
        return with_notices(self.database, record.name, files)
