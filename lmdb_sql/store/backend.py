"""Runs the queries of a loaded model, whose numbers are in memory or in a model file."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from lmdb_sql.core.errors import Error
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


class Backend:
    is_loaded = True

    def __init__(self, predictor: Predictor, file: "ModelFile | KenlmFile | None" = None) -> None:
        self.predictor, self.file = predictor, file

    def __reduce__(self) -> Any:
        """A model file is pickled as its path."""
        predictor = self.predictor
        if self.file is None:
            return Backend, (predictor,)
        label = predictor.model.member and predictor.model.member.label
        return of_file, (self.file.path, label, predictor.threads, predictor.model.storage)

    def member(self, label: Label | None) -> "Backend":
        group = self.predictor
        member = Predictor(group.model.labelled(label), group.data, group.tables, group.threads)
        return Backend(member, self.file)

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
        return self.file.path if self.file else None

    def passages(self, paths: "Paths", options: ReadOptions) -> Iterator[Passages]:
        from lmdb_sql.files.reading import read_files

        return read_files(paths, options, None, self.record.tokenizer.is_prose)

    def guarded(self, output: StrPath, inputs: "Paths" = ()) -> "Target":
        from lmdb_sql.corpus.guard import guarded
        from lmdb_sql.files.reading import names_in

        return guarded(output, None, [*names_in(inputs), *filter(None, [self.path])])

    def workspace(self) -> AbstractContextManager["Database"]:
        """Opens an empty database, for a job that runs SQL over the model's scores."""
        from lmdb_sql.db.connection import Database
        from lmdb_sql.db.settings import Settings

        return closing(Database(None, Settings()))


def of_file(
    path: Path, label: Label | None, threads: int | None, identity: str | None = None
) -> Backend:
    from lmdb_sql.query.model_file import ModelFile

    file = ModelFile(path)
    return Backend(file.model(threads, identity), file).member(label)
