"""A model in a store, and one in memory. Their questions are in `answers/methods.py`."""

from dataclasses import replace

from lmdb_sql.answers.asking import Asking
from lmdb_sql.answers.group_methods import GroupMethods
from lmdb_sql.answers.methods import AskingMethods
from lmdb_sql.answers.sources import Source, StoredSource
from lmdb_sql.catalog.records import Label, find_model, warn_if_stale
from lmdb_sql.options import StrPath
from lmdb_sql.outputs.files import whole_file
from lmdb_sql.outputs.guard import guarded


class LoadedModel(AskingMethods, GroupMethods):
    """A model in memory. It needs no store, serves many threads and forks, and can be pickled."""

    def member(self, label: Label) -> "LoadedModel":
        """One model of a group. It shares the group's memory."""
        asking = self._source.ask(lambda group: replace(group, model=group.model.labelled(label)))
        return LoadedModel(Source(asking))


class Model(AskingMethods, GroupMethods):
    """A model in a store. It follows its name: trained again, it gives the new answers."""

    _source: StoredSource

    def member(self, label: Label) -> "Model":
        """One model of a group."""
        return Model(StoredSource(self._source.database, self.name, label))

    def load(self) -> LoadedModel:
        """The model as it is now, in memory, where it answers in microseconds."""
        asking = self._source.ask(
            lambda stored: Asking(
                stored.model, stored.codec, stored.load(), stored.writer(), stored.usual_case()
            )
        )
        warn_if_stale(asking.model)
        return LoadedModel(Source(asking))

    def export_arpa(self, file: StrPath) -> None:
        """Writes the model as an ARPA file, compressed if the extension says so."""
        from lmdb_sql.arpa.writing import check_arpa_name, export_arpa

        database = self._source.database
        target = guarded(file, database)
        check_arpa_name(file)
        with whole_file(target) as sink, database.working() as session:
            export_arpa(session, find_model(session, self.name, self.label), sink)
