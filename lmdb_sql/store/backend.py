"""Runs the queries of a loaded model, whose numbers are in memory or in a model file."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from lmdb_sql.core.errors import Error, InputError
from lmdb_sql.core.options import StrPath
from lmdb_sql.core.records import Label, ModelRecord
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.text.passages import Passages, ReadOptions

if TYPE_CHECKING:
    from lmdb_sql.core.options import Paths
    from lmdb_sql.db.connection import Database
    from lmdb_sql.files.writing import Target
    from lmdb_sql.query.kenlm_file import KenlmFile
    from lmdb_sql.query.model_file import ModelFile

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(eq=False)
class Backend:
    predictor: Predictor
    file: "ModelFile | KenlmFile | None" = None
    opener: "Callable[[], Backend] | None" = None
    """Opens that file again."""
    database: "Database | None" = None
    """The model's store, unless the model is loaded."""

    def __reduce__(self) -> Any:
        """A model in a file is pickled as the way to open it."""
        model = self.predictor.model
        if self.opener is None:
            return Backend, (self.predictor,)
        return _reopened, (self.opener, model.storage, model.member and model.member.label)

    def member(self, label: Label | None) -> "Backend":
        group = self.predictor
        member = Predictor(group.model.labelled(label), group.data, group.tables, group.threads)
        return replace(self, predictor=member)

    def ask(
        self,
        query: Callable[Concatenate[Predictor, Arguments], Result],
        /,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """Calls a function of `lmdb_sql.query` with the predictor and the other arguments."""
        try:
            return query(self.predictor, *arguments, **named)
        except Exception as error:
            if not isinstance(error, Error):
                self.suspect_damage()
            raise

    def suspect_damage(self) -> None:
        """Raises a clear error if the model file is damaged. Call it after an unexpected error."""
        if self.file:
            self.file.verify()

    @property
    def record(self) -> ModelRecord:
        return self.ask(lambda predictor: predictor.model)

    @property
    def path(self) -> Path | None:
        home = self.file or self.database
        return home.path if home else None

    def passages(self, paths: "Paths", options: ReadOptions) -> Iterator[Passages]:
        from lmdb_sql.files.reading import read_files

        return read_files(paths, options, None, self.record.tokenizer.is_prose)

    def guarded(self, output: StrPath, inputs: "Paths" = ()) -> "Target":
        from lmdb_sql.corpus.guard import guarded
        from lmdb_sql.files.reading import names_in

        return guarded(output, self.database, [*names_in(inputs), *filter(None, [self.path])])

    def workspace(self) -> AbstractContextManager["Database"]:
        """Gives the store, or else an empty database, for a job that runs SQL over scores."""
        from lmdb_sql.db.connection import Database
        from lmdb_sql.db.settings import Settings

        return nullcontext(self.database) if self.database else closing(Database(None, Settings()))


def _reopened(opener: Callable[[], Backend], storage: str, label: Label | None) -> Backend:
    backend = opener()
    if backend.record.storage != storage:
        raise InputError(f"{backend.path} has been replaced by another model. Load it again.")
    return backend.member(label)
