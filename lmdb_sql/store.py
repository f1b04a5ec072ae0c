"""A store: one DuckDB file of corpora and models."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lmdb_sql.catalog.records import all_models
from lmdb_sql.catalog.tokenizers import tokenizer_named
from lmdb_sql.database import scratch
from lmdb_sql.database.connection import Database
from lmdb_sql.database.owner import has_writer
from lmdb_sql.database.settings import Settings
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.files import Paths, read_files, refuse_store
from lmdb_sql.model import LoadedModel, Model
from lmdb_sql.options import DEFAULT_WAIT, check_text
from lmdb_sql.reporting import Progress, no_progress
from lmdb_sql.results import Check, ImportSummary, Removal
from lmdb_sql.upkeep.versions import open_database, opened

if TYPE_CHECKING:
    import pyarrow as pa
    from sqlalchemy import Engine


StrPath = str | os.PathLike[str]


def connect(
    path: StrPath | None = None,
    *,
    read_only: bool = False,
    create: bool = True,
    wait: float = DEFAULT_WAIT,
    memory_limit: str | None = None,
    threads: int | None = None,
    temp_dir: StrPath | None = None,
    allow_path: StrPath | Iterable[StrPath] = (),
) -> "Store":
    """Opens a store, or one in memory if there is no path.

    A writer creates the file unless `create=False`, and upgrades an older one. `wait` is how
    many seconds to wait for another process's lock. Queries reach no file but `allow_path`.
    """
    settings = _settings(
        temp_dir,
        allow_path,
        read_only=read_only,
        wait=wait,
        memory_limit=memory_limit,
        threads=threads,
    )
    file = None if path in (None, ":memory:") else _absolute(path or "")
    return Store(open_database(file, settings, create))


def load(
    path: StrPath,
    model: str | None = None,
    *,
    wait: float = DEFAULT_WAIT,
    memory_limit: str | None = None,
    allow_path: StrPath | Iterable[StrPath] = (),
) -> LoadedModel:
    """A store's model, in memory. The store is open only while that is read."""
    read_only = not has_writer(_absolute(path))
    with connect(
        path,
        read_only=read_only,
        create=False,
        wait=wait,
        memory_limit=memory_limit,
        allow_path=allow_path,
    ) as store:
        return store.model(model).load()


@contextmanager
def creating(path: StrPath, **settings: Any) -> Iterator["Store"]:
    """Like `connect`, but a new store takes its place only once the block has succeeded."""
    file, chosen, draft = _absolute(path), _settings(**settings), None
    with ExitStack() as stack:
        if not scratch.is_present(file):
            with suppress(scratch.NameTakenError):
                draft = stack.enter_context(scratch.drafting(file, chosen.wait))
        database = opened(draft, chosen, True) if draft else open_database(file, chosen, True)
        database.home = file
        yield stack.enter_context(Store(database))


def _settings(
    temp_dir: StrPath | None = None, allow_path: StrPath | Iterable[StrPath] = (), **others: Any
) -> Settings:
    allowed = [allow_path] if isinstance(allow_path, str | os.PathLike) else allow_path
    folder = None if temp_dir is None else _absolute(temp_dir)
    return Settings(temp_dir=folder, allow_path=tuple(map(_absolute, allowed)), **others)


def _absolute(path: StrPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Expected a path, but got {type(path).__name__}.")
    return Path(path).expanduser().resolve()


class Store:
    """Made by `connect`. Threads may share one; its writes take turns, and are all or nothing."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def engine(self) -> "Engine":
        return self.database.engine

    @property
    def path(self) -> Path | None:
        return self.database.path

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {self.path or 'in memory'}>"

    def import_files(
        self,
        paths: Paths,
        *,
        corpus: str | None = None,
        tokenizer: str | None = None,
        keep_case: bool | None = None,
        replace: bool = False,
        append: bool = False,
        progress: Progress = no_progress,
        **reading: str | None,
    ) -> ImportSummary:
        """Adds files, folders and standard input (`-`) to a corpus.

        `reading` takes `lines`, `encoding`, `input_format`, `text_column` and `sheet`.
        """
        from lmdb_sql.corpus import importing

        destination = importing.Destination(corpus, tokenizer, keep_case, replace, append)
        return importing.import_files(self.database, paths, reading, destination, progress)

    def import_texts(
        self,
        texts: Iterable[str | None],
        *,
        corpus: str | None = None,
        tokenizer: str | None = None,
        keep_case: bool | None = None,
        lines: str = "auto",
    ) -> ImportSummary:
        """Adds each string to a corpus as a document. `lines` is as for a file."""
        from lmdb_sql.corpus import importing
        from lmdb_sql.inputs.strings import read_strings

        destination = importing.Destination(corpus, tokenizer, keep_case)
        rows = read_strings(texts)
        return importing.import_object(self.database, "<texts>", rows, destination, lines)

    def import_table(
        self,
        table: Any,
        *,
        corpus: str | None = None,
        text_column: str | None = None,
        tokenizer: str | None = None,
        keep_case: bool | None = None,
        lines: str = "auto",
    ) -> ImportSummary:
        """Adds each row of a pandas, Polars or Arrow table to a corpus as a document."""
        from lmdb_sql.corpus import importing
        from lmdb_sql.inputs.arrow_tables import read_frame

        destination = importing.Destination(corpus, tokenizer, keep_case)
        rows = read_frame(table, text_column)
        return importing.import_object(self.database, "<table>", rows, destination, lines)

    def train(
        self,
        corpus: str | None = None,
        *,
        model: str | None = None,
        replace: bool = False,
        memory_limit: str | None = None,
        threads: int | None = None,
        progress: Progress = no_progress,
        **settings: Any,
    ) -> Model:
        """Estimates a model, which is named after the corpus unless `model` names it.

        `settings` takes `order` (3), `smoothing` ("kneser-ney"), `k`, `prune`, `min_count`,
        `max_vocab`, `vocab_file` and `where`.
        """
        from lmdb_sql.estimation import training
        from lmdb_sql.estimation.settings import Training

        checked = Training(**settings)
        with self.database.writing(memory_limit, threads) as session:
            name = training.train(
                self.database,
                session,
                checked,
                corpus_name=corpus,
                model_name=model,
                may_replace=replace,
                progress=progress,
            )
        return self.model(name)

    def mix(
        self,
        models: Sequence[str],
        *,
        into: str,
        weights: Sequence[float] | str | None = None,
        tune: Paths | None = None,
        replace: bool = False,
        **reading: str | None,
    ) -> Model:
        """Mixes models by the given weights, or by those that fit the files `tune` best."""
        from lmdb_sql.derivation import mixing

        with self.database.writing() as session:
            held_out = None if tune is None else partial(read_files, tune, reading, self.path)
            mixing.mix(session, models, into, weights, held_out, replace)
        return self.model(into)

    def prune(
        self, model: str | None = None, *, into: str, entropy: float, replace: bool = False
    ) -> Model:
        """Copies a model without the n-grams that raise its perplexity by under `entropy`."""
        from lmdb_sql.derivation import pruning

        with self.database.writing() as session:
            pruning.prune(session, model, into, entropy, replace)
        return self.model(into)

    def import_arpa(
        self,
        file: StrPath,
        *,
        model: str = "main",
        tokenizer: str = "whitespace",
        keep_case: bool = False,
        encoding: str = "utf-8",
        replace: bool = False,
        progress: Progress = no_progress,
    ) -> Model:
        """Reads a model from an ARPA file. The tokenizer splits what it is asked about."""
        from lmdb_sql.arpa import reading

        name, splitter = os.fspath(file), tokenizer_named(tokenizer, keep_case)
        refuse_store(name, self.path)
        with self.database.writing() as session:
            reading.import_arpa(session, name, model, splitter, encoding, replace, progress)
        return self.model(model)

    def model(self, name: str | None = None) -> Model:
        """The model of that name, or the only one."""
        return Model(self.database, name)

    def count(self, phrase: str, *, corpus: str | None = None, where: str | None = None) -> int:
        """How often the phrase occurs within a sentence of the corpus."""
        from lmdb_sql.corpus import counting

        with self.database.working() as session:
            return counting.count_phrase(session, phrase, corpus, where)

    def ngrams(
        self,
        n: int = 2,
        *,
        top: int | None = 20,
        all: bool = False,
        corpus: str | None = None,
        where: str | None = None,
    ) -> "pa.Table":
        """The commonest n-grams of a corpus; those with markers or punctuation only with `all`."""
        from lmdb_sql.corpus import counting

        with self.database.working() as session:
            return counting.top_ngrams(session, n, top, all, corpus, where)

    def export_ngrams(
        self, file: StrPath, n: int = 2, *, top: int | None = None, raw: bool = False, **which: Any
    ) -> None:
        """Writes `ngrams` as a table or, to `.counts` or `.txt`, in SRILM's format."""
        from lmdb_sql.corpus.count_files import write_counts
        from lmdb_sql.outputs.guard import guarded

        write_counts(guarded(file, self.database), partial(self.ngrams, top=top, **which), n, raw)

    def sql(
        self, query: str, parameters: Mapping[str, Any] | Sequence[Any] | None = None
    ) -> "pa.Table":
        """Runs a query, with `$name` or `?` for the parameters."""
        values = dict(parameters) if isinstance(parameters, Mapping) else tuple(parameters or ())
        return self.database.run_users_sql(check_text("The query", query), values)

    def info(self) -> "pa.Table":
        """A row for each corpus and each model."""
        from lmdb_sql.templates import render

        return self.sql(render("views/info.sql"))

    def remove(
        self,
        *,
        model: str | None = None,
        corpus: str | None = None,
        source: StrPath | None = None,
        where: str | None = None,
        confirm: Callable[[Removal], bool] | None = None,
    ) -> Removal | None:
        """Removes a model, a corpus, or the documents of a corpus that `source` or `where` picks.

        `confirm` sees what would go. If it returns False, nothing does, and the result is None.
        """
        from lmdb_sql.upkeep.removing import remove

        return remove(self.database, model, corpus, source, where, confirm)

    def compact(self) -> tuple[int, int]:
        """Rewrites the file without what was removed. Returns its bytes before and after."""
        from lmdb_sql.upkeep.compacting import compact

        return compact(self.database)

    def upgrade(self, model: str) -> None:
        """Writes the files of an external model of an older format anew, beside the old ones."""
        from lmdb_sql.upkeep.upgrading import upgrade_external

        upgrade_external(self.database, model)

    def backup(self, path: StrPath) -> None:
        """Writes a whole, checked copy of the store to a new file."""
        from lmdb_sql.upkeep.backing_up import back_up

        back_up(self.database, _absolute(path))

    def check(self) -> list[Check]:
        """Verifies that the tables agree, and that sampled distributions sum to 1."""
        from lmdb_sql.upkeep.checking import check

        with self.database.working() as session:
            return check(session, all_models(session))
