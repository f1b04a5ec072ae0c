"""A store: one DuckDB file of corpora and models."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import DEFAULT_WAIT, Paths, StrPath, check_text
from lmdb_sql.core.records import Label
from lmdb_sql.core.reporting import Progress, no_progress
from lmdb_sql.core.results import Check, ImportSummary, Removal
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import tokenizer_named
from lmdb_sql.corpus import counting
from lmdb_sql.corpus.guard import guarded
from lmdb_sql.db import scratch
from lmdb_sql.db.catalog import all_models
from lmdb_sql.db.connection import Database
from lmdb_sql.db.settings import Settings, absolute
from lmdb_sql.files.pages import show_tables_in_notebook
from lmdb_sql.files.places import place_of_name, places_of
from lmdb_sql.files.reading import read_files, refuse_store
from lmdb_sql.store.model import Model
from lmdb_sql.store.stored import StoredBackend
from lmdb_sql.store.versions import open_database, opened
from lmdb_sql.text.passages import Reading, ReadOptions
from lmdb_sql.text.strings import read_strings

if TYPE_CHECKING:
    import pyarrow as pa
    from sqlalchemy import Engine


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
    settings = Settings.of(read_only, wait, memory_limit, threads, temp_dir, allow_path)
    file = None if path in (None, ":memory:") else absolute(path or "")
    show_tables_in_notebook()
    return Store(open_database(file, settings, create))


@contextmanager
def creating(path: StrPath, settings: Settings) -> Iterator["Store"]:
    """Like `connect`, but a new store takes its place only once the block has succeeded."""
    file, draft = absolute(path), None
    with ExitStack() as stack:
        if not scratch.is_present(file):
            with suppress(scratch.NameTakenError):
                draft = stack.enter_context(scratch.drafting(file, settings.wait))
        database = opened(draft, settings, True) if draft else open_database(file, settings, True)
        database.home = file
        yield stack.enter_context(Store(database))


class Store:
    """Made by `connect`. Threads may share one; its writes take turns, and are all or nothing."""

    def __init__(self, database: Database) -> None:
        self.database = database
        """For the package's own jobs. It may change in any release."""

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
        id_column: str | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[Reading],
    ) -> ImportSummary:
        """Adds files, folders and standard input (`-`) to a corpus.

        With `id_column`, a table that comes again adds its new rows, and replaces its changed ones.
        """
        from lmdb_sql.corpus import importing

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column
        )
        options = ReadOptions.of(reading)
        return importing.import_files(self.database, paths, options, destination, progress)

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
        name: str | None = None,
        id_column: str | None = None,
        replace: bool = False,
        append: bool = False,
    ) -> ImportSummary:
        """Adds each row of a pandas, Polars or Arrow table to a corpus as a document.

        A table with a `name` is known again, as a file is, and its ids are its own.
        """
        from lmdb_sql.corpus import importing
        from lmdb_sql.files.arrow_tables import read_frame

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column
        )
        if replace and name is None:
            raise UsageError("`replace=True` needs the `name=` of the table to replace.")
        rows, source = read_frame(table, text_column), check_text("The name", name or "<table>")
        places = [place_of_name(name)] if name else None
        return importing.import_object(self.database, source, rows, destination, lines, places)

    def import_query(
        self,
        source: StrPath,
        query: str,
        *,
        corpus: str | None = None,
        text_column: str | None = None,
        tokenizer: str | None = None,
        keep_case: bool | None = None,
        lines: str = "auto",
        name: str | None = None,
        id_column: str | None = None,
        replace: bool = False,
        append: bool = False,
        progress: Progress = no_progress,
    ) -> ImportSummary:
        """Adds the rows of a query on a DuckDB file, or on the database at a SQLAlchemy URL.

        A query is known again, as a file is. Different ones with the same `name` count as one.
        """
        from lmdb_sql.corpus import importing
        from lmdb_sql.files.databases import Query

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column
        )
        asked = Query(os.fspath(source), check_text("The query", query))
        if asked.file:
            refuse_store(os.fspath(asked.file), self.path)
        rows = asked.read(ReadOptions(text_column=text_column))
        places = [place_of_name(name or asked.name)]
        if asked.file and not name:  # It is known by its path, however that was typed.
            path = Path(f"{asked.file}#{asked.digest}")
            places = [place_of_name(str(path)), *places_of(path, self.database.home)]
        return importing.import_object(
            self.database, name or asked.name, rows, destination, lines, places, progress
        )

    def train(
        self,
        corpus: str | None = None,
        *,
        model: str | None = None,
        order: int | None = None,
        smoothing: str = "kneser-ney",
        k: float | None = None,
        prune: Sequence[int] | str | None = None,
        min_count: int | None = None,
        max_vocab: int | None = None,
        vocab_file: StrPath | None = None,
        where: str | None = None,
        by: str | None = None,
        replace: bool = False,
        memory_limit: str | None = None,
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> Model:
        """Estimates a model, which is named after the corpus unless `model` names it.

        `by` makes a member for each value of that field. `order` is 3, or with `by`, the one that
        classifies held-out documents best.
        """
        from lmdb_sql.build import training
        from lmdb_sql.build.settings import Training

        given = smoothing, k, prune, min_count, max_vocab, vocab_file, where, by
        checked = Training(3 if order is None else order, *given, order is None and by is not None)
        with self.database.writing(memory_limit, threads) as session:
            name = training.train(self.database, session, checked, corpus, model, replace, progress)
        return self.model(name)

    def refresh(self, *, progress: Progress = no_progress) -> list[str]:
        """Makes every stale model again with its own settings, and returns their names."""
        from lmdb_sql.build.refreshing import refresh

        return refresh(self.database, progress)

    def mix(
        self,
        models: Sequence[str],
        *,
        into: str,
        weights: Sequence[float] | str | None = None,
        tune: Paths | None = None,
        replace: bool = False,
        **reading: Unpack[Reading],
    ) -> Model:
        """Mixes models by the given weights, or by those that fit the files `tune` best."""
        from lmdb_sql.build import mixing

        with self.database.writing() as session:
            options = ReadOptions.of(reading)
            held_out = None if tune is None else partial(read_files, tune, options, self.path)
            mixing.mix(session, models, into, weights, held_out, replace)
        return self.model(into)

    def prune(
        self,
        model: str | None = None,
        *,
        into: str,
        entropy: float | None = None,
        max_size: int | str | None = None,
        replace: bool = False,
    ) -> Model:
        """Copies a model without the n-grams that raise its perplexity by under `entropy`.

        `max_size`, in bytes or such as "50MB", finds the `entropy` at which its model file fits.
        """
        from lmdb_sql.build import pruning

        with self.database.writing() as session:
            pruning.prune(session, model, into, pruning.limit_of(entropy, max_size), replace)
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
        from lmdb_sql.build import arpa_reading

        name, splitter = os.fspath(file), tokenizer_named(tokenizer, keep_case)
        refuse_store(name, self.path)
        with self.database.writing() as session:
            arpa_reading.import_arpa(session, name, model, splitter, encoding, replace, progress)
        return self.model(model)

    def model(self, name: str | None = None, *, label: Label | None = None) -> Model:
        """The model of that name, or the only one. `label` picks one member of a group."""
        return Model(StoredBackend(self.database, name, label))

    def count(self, phrase: str, *, corpus: str | None = None, where: str | None = None) -> int:
        """How often the phrase occurs in the corpus."""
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
        with self.database.working() as session:
            return counting.top_ngrams(session, n, top, all, corpus, where)

    def export_ngrams(
        self,
        file: StrPath,
        n: int = 2,
        *,
        top: int | None = None,
        all: bool = False,
        corpus: str | None = None,
        where: str | None = None,
        raw: bool = False,
    ) -> None:
        """Writes `ngrams` as a table or, to `.counts` or `.txt`, in SRILM's format."""
        from lmdb_sql.corpus.count_files import write_counts

        ngrams_of = partial(self.ngrams, top=top, all=all, corpus=corpus, where=where)
        write_counts(guarded(file, self.database), ngrams_of, n, raw)

    def sql(
        self, query: str, parameters: Mapping[str, Any] | Sequence[Any] | None = None
    ) -> "pa.Table":
        """Runs a query, with `$name` or `?` for the parameters."""
        values = dict(parameters) if isinstance(parameters, Mapping) else tuple(parameters or ())
        return self.database.run_users_sql(check_text("The query", query), values)

    def info(self) -> "pa.Table":
        """A row for each corpus and each model. `file_bytes` is a model's size as a model file."""
        with self.database.reading() as session:
            return session.arrow(render("db/info.sql"))

    def remove(
        self,
        *,
        model: str | None = None,
        corpus: str | None = None,
        source: StrPath | None = None,
        sheet: str | None = None,
        where: str | None = None,
        keep_models: bool = False,
        confirm: Callable[[Removal], bool] | None = None,
        progress: Progress = no_progress,
    ) -> Removal | None:
        """Removes a model, a corpus, or the documents of a corpus that `source` or `where` picks.

        The models of removed documents are made again, unless `keep_models`. `confirm` sees what
        would go. If it returns False, nothing does, and the result is None.
        """
        from lmdb_sql.store import removing

        confirm = confirm or (lambda going: True)
        picks_documents = source is not None or where is not None
        if sheet is not None and source is None:
            raise UsageError("`sheet=` needs the `source=` that has the sheet.")
        if model is None and picks_documents:
            choice = removing.Choice(None if source is None else os.fspath(source), sheet, where)
            return removing.remove_documents(
                self.database, corpus, choice, keep_models, confirm, progress
            )
        if model is None and corpus is not None:
            return removing.remove_corpus(self.database, corpus, confirm)
        if model is None or corpus is not None or picks_documents:
            raise UsageError(
                "Say what to remove: either `model=`, or `corpus=`, alone or with `source=` or "
                "`where=`."
            )
        return removing.remove_model(self.database, model, confirm)

    def compact(self) -> tuple[int, int]:
        """Rewrites the file without what was removed. Returns its bytes before and after."""
        from lmdb_sql.store.compacting import compact

        return compact(self.database)

    def upgrade(self, model: str) -> None:
        """Writes the files of an external model of an older format anew, beside the old ones."""
        from lmdb_sql.store.upgrading import upgrade_external

        upgrade_external(self.database, model)

    def backup(self, path: StrPath) -> None:
        """Writes a whole, checked copy of the store to a new file."""
        from lmdb_sql.store.backing_up import back_up

        back_up(self.database, absolute(path))

    def check(self) -> list[Check]:
        """Verifies that the tables agree, and that sampled distributions sum to 1."""
        from lmdb_sql.store.checking import check

        with self.database.working() as session:
            return check(session, all_models(session))
