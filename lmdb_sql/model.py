"""A model in a store, and one in memory. Their questions are in `answers/methods.py`."""

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.methods import AskingMethods
from lmdb_sql.answers.sources import Source, StoredSource
from lmdb_sql.catalog.records import find_model
from lmdb_sql.options import StrPath
from lmdb_sql.outputs.files import whole_file
from lmdb_sql.outputs.guard import guarded


class LoadedModel(AskingMethods):
    """A model in memory. It needs no store, serves many threads and forks, and can be pickled."""


class Model(AskingMethods):
    """A model in a store. It follows its name: trained again, it gives the new answers."""

    _source: StoredSource

    @property
    def is_stale(self) -> bool:
        """Whether the corpus has changed since the model was trained."""
        return self._source.record.is_stale

    def load(self) -> LoadedModel:
        """The model as it is now, in memory, where it answers in microseconds."""
        asking = self._source.ask(
            lambda stored: Asking(stored.model, stored.codec, stored.load(), stored.writer())
        )
        return LoadedModel(Source(asking))

    def export_arpa(self, file: StrPath) -> None:
        """Writes the model as an ARPA file, compressed if the extension says so."""
        from lmdb_sql.arpa.writing import export_arpa

        database = self._source.database
        with whole_file(guarded(file, database)) as sink, database.working() as session:
            export_arpa(session, find_model(session, self.name), sink)
