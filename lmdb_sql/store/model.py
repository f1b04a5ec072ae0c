"""A model in a store, and a loaded one. Their questions are in `store/methods.py`."""

import os
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MOST_THREADS, StrPath, check_integer
from lmdb_sql.core.records import Label, warn_if_stale
from lmdb_sql.db.catalog import find_model
from lmdb_sql.store.backend import Source
from lmdb_sql.store.group_methods import GroupMethods
from lmdb_sql.store.methods import AskingMethods

if TYPE_CHECKING:
    from lmdb_sql.files.writing import Target
    from lmdb_sql.query.predictor import Asking
    from lmdb_sql.store.stored import StoredSource


class LoadedModel(AskingMethods, GroupMethods):
    """A model in memory or in a model file. It serves threads and forks, and can be pickled."""

    def member(self, label: Label) -> "LoadedModel":
        """One model of a group. It shares the group's memory."""
        return LoadedModel(self._source.member(label))

    def compile(self, file: StrPath) -> None:
        """Writes the model as a model file, which `lmdb_sql.load` maps."""
        self._source.suspect_damage()
        _write(self._source.asking, _model_file(self._source, file))


class Model(AskingMethods, GroupMethods):
    """A model in a store. It follows its name: trained again, it gives the new answers."""

    _source: "StoredSource"

    def member(self, label: Label) -> "Model":
        """One model of a group."""
        return Model(type(self._source)(self._source.database, self.name, label))

    def load(self, *, threads: int | None = None) -> LoadedModel:
        """The model as it is now, in memory. Its batches use all cores, or so many `threads`."""
        asking = self._source.ask(lambda stored: stored.loaded(checked_threads(threads)))
        warn_if_stale(asking.model)
        return LoadedModel(Source(asking))

    def compile(self, file: StrPath) -> None:
        """Writes the model, without its corpus, as a model file, which `lmdb_sql.load` maps."""
        from lmdb_sql.store.loading import TooLargeError

        target = _model_file(self._source, file)
        with suppress(TooLargeError):
            _write(self.load()._source.asking, target)
            return
        numbers = count()
        with self._source.database.scratch_folder() as folder:

            def on_disk(size: int, kind: Any) -> Any:
                array = np.memmap(folder / str(next(numbers)), kind, "w+", shape=size or 1)
                return np.asarray(array)[:size]

            _write(self._source.ask(lambda stored: stored.loaded(None, on_disk)), target)

    def export_arpa(self, file: StrPath) -> None:
        """Writes the model as an ARPA file, compressed if the extension says so."""
        from lmdb_sql.build.arpa_writing import check_arpa_name, export_arpa
        from lmdb_sql.files.writing import whole_file

        target = self._source.guarded(file)
        check_arpa_name(file)
        with whole_file(target) as sink, self._source.database.working() as session:
            export_arpa(session, find_model(session, self.name, self.label), sink)


AnyModel = Model | LoadedModel


def checked_threads(threads: int | None) -> int | None:
    return None if threads is None else check_integer("threads", threads, 1, MOST_THREADS)


def _model_file(source: Source, file: StrPath) -> "Target":
    from lmdb_sql.files.streams import COMPRESSION_SUFFIXES

    name = os.fspath(file)
    if name == "-" or name.lower().endswith((*COMPRESSION_SUFFIXES, ".arpa", ".klm", ".duckdb")):
        raise UsageError(f"{name} would not be what its name says. Name a file such as model.lm.")
    return source.guarded(name)


def _write(asking: "Asking", target: "Target") -> None:
    from lmdb_sql.files.writing import whole_file
    from lmdb_sql.query import model_file

    with whole_file(target) as sink:
        model_file.write(asking, sink)
