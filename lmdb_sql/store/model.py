"""A model in a store, and a loaded one. Their questions are in `store/methods.py`."""

import os
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MOST_THREADS, StrPath, check_integer
from lmdb_sql.core.records import warn_if_stale
from lmdb_sql.store.backend import Backend
from lmdb_sql.store.group_methods import GroupMethods

if TYPE_CHECKING:
    from lmdb_sql.files.writing import Target
    from lmdb_sql.query.predictor import Predictor
    from lmdb_sql.store.stored import StoredBackend


class LoadedModel(GroupMethods):
    """A model in memory or in a model file. It serves threads and forks, and can be pickled."""

    def compile(self, file: StrPath) -> None:
        """Writes the model as a model file, which `lmdb_sql.load` opens at once.

        Args:
            file: The file to write, such as "model.lm".
        """
        self.backend.suspect_damage()
        _write(self.backend.predictor, _model_file(self.backend, file))


class Model(GroupMethods):
    """A model in a store. It follows its name: trained again, it gives the new answers."""

    backend: "StoredBackend"

    def load(self, *, threads: int | None = None) -> LoadedModel:
        """Reads the model into memory, where it answers faster, and returns that snapshot.

        Args:
            threads: How many threads its batches use. The default is one for each core.

        Examples:
            >>> model.load().next_words("the", k=1)[0].word
            'whale'
        """
        predictor = self.backend.ask(lambda stored: stored.loaded(checked_threads(threads)))
        warn_if_stale(predictor.model)
        return LoadedModel(Backend(predictor))

    def compile(self, file: StrPath) -> None:
        """Writes the model, without its corpus, as a model file, which `lmdb_sql.load` opens.

        Args:
            file: The file to write, such as "model.lm".
        """
        from lmdb_sql.store.loading import TooLargeError

        target = _model_file(self.backend, file)
        with suppress(TooLargeError):
            _write(self.load().backend.predictor, target)
            return
        numbers = count()
        with self.backend.database.scratch_folder() as folder:

            def on_disk(size: int, kind: Any) -> Any:
                array = np.memmap(folder / str(next(numbers)), kind, "w+", shape=size or 1)
                return np.asarray(array)[:size]

            _write(self.backend.ask(lambda stored: stored.loaded(None, on_disk)), target)

    def export_arpa(self, file: StrPath) -> None:
        """Writes the model as an ARPA file.

        Args:
            file: The file to write. It is compressed if its extension says so.
        """
        from lmdb_sql.build.arpa_writing import check_arpa_name, export_arpa
        from lmdb_sql.db.catalog import find_model
        from lmdb_sql.files.writing import whole_file

        target = self.backend.guarded(file)
        check_arpa_name(file)
        with whole_file(target) as sink, self.backend.database.working() as session:
            export_arpa(session, find_model(session, self.name, self.label), sink)


AnyModel = Model | LoadedModel


def checked_threads(threads: int | None) -> int | None:
    return None if threads is None else check_integer("threads", threads, 1, MOST_THREADS)


def _model_file(backend: Backend, file: StrPath) -> "Target":
    from lmdb_sql.files.streams import COMPRESSION_SUFFIXES

    name = os.fspath(file)
    if name == "-" or name.lower().endswith((*COMPRESSION_SUFFIXES, ".arpa", ".klm", ".duckdb")):
        raise UsageError(f"{name} would not be what its name says. Name a file such as model.lm.")
    return backend.guarded(name)


def _write(predictor: "Predictor", target: "Target") -> None:
    from lmdb_sql.files.writing import whole_file
    from lmdb_sql.query import model_file

    with whole_file(target) as sink:
        model_file.write(predictor, sink)
