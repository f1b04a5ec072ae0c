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
    """Opens a store, which is one DuckDB file of corpora and models.

    Args:
        path: The file. Without one, the store lives in memory.
        read_only: Whether to open it only for reading, which other readers may do at the same time.
            Otherwise a store of an older format is upgraded.
        create: Whether to create the file if it is missing.
        wait: How many seconds to wait if another process has the store locked.
        memory_limit: The most memory to use, such as "4GB".
        threads: How many threads to use. The default is one for each core.
        temp_dir: The folder for work in progress. By default that is kept beside the store.
        allow_path: Files or folders that queries may read and write. They can reach no others.

    Examples:
        >>> with lmdb_sql.connect("sea.duckdb") as sea:
        ...     sea.import_texts(["The ship sailed."]).words
        4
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
        """A SQLAlchemy engine for the store, as pandas takes it."""
        return self.database.engine

    @property
    def path(self) -> Path | None:
        """The store's file, or None if it lives in memory."""
        return self.database.path

    def close(self) -> None:
        """Closes the store, as the end of a `with` block does."""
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
        weight_column: str | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[Reading],
    ) -> ImportSummary:
        """Adds the text of files to a corpus, and returns a summary of what was added.

        Args:
            paths: A file or a folder, or a list of them. "-" is standard input.
            corpus: The corpus to add to. By default it is the only one, or a new one called "main".
            tokenizer: "words", "whitespace", "chars", "hf:NAME_OR_PATH" or "sp:FILE". A new corpus
                has "words" by default, and keeps its tokenizer.
            keep_case: Whether the tokenizer "words" keeps capitals.
            replace: Whether the new text takes the place of what the same source gave before.
            append: Whether to add all the text, even if its source was imported before.
            id_column: The column of ids. A later import then adds new rows, and replaces changed
                ones.
            weight_column: The column that says how many times each row counts.
            progress: Called with a description of the step and the share of the job that is done.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.

        Examples:
            >>> with open("log.txt", "w") as file:
            ...     print("The ship rose. The whale sailed.", file=file)
            >>> store.import_files("log.txt", corpus="log").sentences
            2
        """
        from lmdb_sql.corpus import importing

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column, weight_column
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
        """Adds each string to a corpus as a document, and returns a summary of what was added.

        Args:
            texts: The strings.
            corpus: The corpus to add to. By default it is the only one, or a new one called "main".
            tokenizer: "words", "whitespace", "chars", "hf:NAME_OR_PATH" or "sp:FILE". A new corpus
                has "words" by default, and keeps its tokenizer.
            keep_case: Whether the tokenizer "words" keeps capitals.
            lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".

        Examples:
            >>> store.import_texts(["The ship rose.", "It sailed."]).documents
            2
        """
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
        weight_column: str | None = None,
        replace: bool = False,
        append: bool = False,
    ) -> ImportSummary:
        """Adds each row of a table to a corpus as a document, and returns a summary.

        Args:
            table: A pandas, Polars or Arrow table. Its other columns become the metadata.
            corpus: The corpus to add to. By default it is the only one, or a new one called "main".
            text_column: The column of a table that has the text, if it is not called "text".
            tokenizer: "words", "whitespace", "chars", "hf:NAME_OR_PATH" or "sp:FILE". A new corpus
                has "words" by default, and keeps its tokenizer.
            keep_case: Whether the tokenizer "words" keeps capitals.
            lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".
            name: A name by which the table is recognised when it is imported again.
            id_column: The column of ids. A later import then adds new rows, and replaces changed
                ones.
            weight_column: The column that says how many times each row counts.
            replace: Whether the new text takes the place of what the same source gave before.
            append: Whether to add all the text, even if its source was imported before.
        """
        from lmdb_sql.corpus import importing
        from lmdb_sql.files.arrow_tables import read_frame

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column, weight_column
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
        weight_column: str | None = None,
        replace: bool = False,
        append: bool = False,
        progress: Progress = no_progress,
    ) -> ImportSummary:
        """Adds each row of a query's result to a corpus as a document, and returns a summary.

        Args:
            source: A DuckDB file, or the SQLAlchemy URL of a database.
            query: The SQL that selects the rows.
            corpus: The corpus to add to. By default it is the only one, or a new one called "main".
            text_column: The column of a table that has the text, if it is not called "text".
            tokenizer: "words", "whitespace", "chars", "hf:NAME_OR_PATH" or "sp:FILE". A new corpus
                has "words" by default, and keeps its tokenizer.
            keep_case: Whether the tokenizer "words" keeps capitals.
            lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".
            name: Queries with the same name count as one source, even if their text differs.
            id_column: The column of ids. A later import then adds new rows, and replaces changed
                ones.
            weight_column: The column that says how many times each row counts.
            replace: Whether the new text takes the place of what the same source gave before.
            append: Whether to add all the text, even if its source was imported before.
            progress: Called with a description of the step and the share of the job that is done.
        """
        from lmdb_sql.corpus import importing
        from lmdb_sql.files.databases import Query

        destination = importing.Destination(
            corpus, tokenizer, keep_case, replace, append, id_column, weight_column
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
        """Estimates a model from a corpus, saves it in the store, and returns it.

        Args:
            corpus: The name of the corpus. It may be left out if the store has only one.
            model: The name of the model. By default it is that of the corpus.
            order: The length of the longest n-gram, from 1 to 32. The default is 3, or with `by`,
                the order that classifies held-out documents best.
            smoothing: "kneser-ney", "witten-bell", "absolute", "katz", "stupid-backoff", "add-k" or
                "mle".
            k: What "add-k" adds to each count. The default is 1.
            prune: For each order, the highest count to drop, such as `[0, 0, 1]`.
            min_count: Words that occur less often than this become `<unk>`.
            max_vocab: Only so many of the commonest words are kept. The others become `<unk>`.
            vocab_file: A file that lists the vocabulary exactly, with a word on each line.
            where: A SQL condition on the view `documents`. Only the documents that meet it are
                used.
            by: A field of the metadata, or "source". It makes a group, with a member for each
                value.
            replace: Whether to overwrite a model of that name that has other settings.
            memory_limit: The most memory to use, such as "4GB".
            threads: How many threads to use. The default is one for each core.
            progress: Called with a description of the step and the share of the job that is done.

        Examples:
            >>> counts = store.train(model="counts", order=2, smoothing="mle")
            >>> round(counts.prob("whale", context="the"), 3)
            0.667
        """
        from lmdb_sql.build import training
        from lmdb_sql.build.settings import Training

        given = smoothing, k, prune, min_count, max_vocab, vocab_file, where, by
        checked = Training(3 if order is None else order, *given, order is None and by is not None)
        with self.database.writing(memory_limit, threads) as session:
            name = training.train(self.database, session, checked, corpus, model, replace, progress)
        return self.model(name)

    def refresh(self, *, progress: Progress = no_progress) -> list[str]:
        """Makes every stale model again with its own settings, and returns their names.

        Args:
            progress: Called with a description of the step and the share of the job that is done.
        """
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
        """Makes one model that is a weighted sum of several, and returns it.

        Args:
            models: The names of the models, which must have the same tokenizer.
            into: The name of the new model.
            weights: A weight for each model.
            tune: Files of held-out text to fit the weights to, in place of `weights`.
            replace: Whether to overwrite a model of that name.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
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
        """Makes a smaller copy of a model, and returns it.

        Args:
            model: The name of the model. It may be left out if the store has only one.
            into: The name of the new model.
            entropy: An n-gram is dropped if that raises the model's perplexity by less than this
                share.
            max_size: In place of `entropy`, the size that the model file must fit, in bytes or as a
                string such as "50MB".
            replace: Whether to overwrite a model of that name.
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
        """Reads a model from an ARPA file or a KenLM binary into the store, and returns it.

        Args:
            file: The ARPA file, which may be compressed, or a binary that build_binary wrote.
            model: The name to give the model.
            tokenizer: The tokenizer that splits the texts that the model is asked about.
            keep_case: Whether the tokenizer "words" keeps capitals.
            encoding: The encoding of the file.
            replace: Whether to overwrite a model of that name.
            progress: Called with a description of the step and the share of the job that is done.
        """
        from lmdb_sql.build.arpa_reading import import_arpa as read
        from lmdb_sql.store.opening import is_kenlm_binary

        name, splitter = os.fspath(file), tokenizer_named(tokenizer, keep_case)
        refuse_store(name, self.path)
        if is_kenlm_binary(name):
            from lmdb_sql.build.kenlm_reading import import_kenlm as read
        with self.database.writing() as session:
            read(session, name, model, splitter, encoding, replace, progress)
        return self.model(model)

    def model(self, name: str | None = None, *, label: Label | None = None) -> Model:
        """Returns a model of the store.

        Args:
            name: Its name. It may be left out if the store has only one model.
            label: The label of one member of a group.
        """
        return Model(StoredBackend(self.database, name, label))

    def count(self, phrase: str, *, corpus: str | None = None, where: str | None = None) -> int:
        """Returns how often a phrase occurs in a corpus.

        Args:
            phrase: The phrase, in which `*` stands for any one word.
            corpus: The name of the corpus. It may be left out if the store has only one.
            where: A SQL condition on the view `documents`. Only the documents that meet it are
                used.

        Examples:
            >>> store.count("the whale"), store.count("the * sank")
            (2, 2)
        """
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
        by: str | None = None,
        per: str | None = None,
    ) -> "pa.Table":
        """Returns a table of the commonest n-grams of a corpus.

        Args:
            n: How many tokens each n-gram has.
            top: How many rows to give, or None for all.
            all: Whether to include n-grams with punctuation, `<s>` or `</s>`.
            corpus: The name of the corpus. It may be left out if the store has only one.
            where: A SQL condition on the view `documents`. Only the documents that meet it are
                used.
            by: A field or a SQL expression. Each of its values gets its own `top` rows.
            per: Groups the times in `by` by the "hour", "day", "week", "month" or "year".

        Examples:
            >>> store.ngrams(2, top=1).select(["context", "word", "count"]).to_pylist()
            [{'context': 'the', 'word': 'whale', 'count': 2}]
        """
        with self.database.working() as session:
            return counting.top_ngrams(session, n, top, all, corpus, where, by, per)

    def export_ngrams(
        self,
        file: StrPath,
        n: int = 2,
        *,
        top: int | None = None,
        all: bool = False,
        corpus: str | None = None,
        where: str | None = None,
        by: str | None = None,
        per: str | None = None,
        raw: bool = False,
    ) -> None:
        """Writes the n-grams of a corpus to a file, with their counts.

        Args:
            file: The file. Its extension chooses the kind of table, and `.counts` or `.txt` chooses
                SRILM's format.
            n: How many tokens each n-gram has.
            top: How many rows to give, or None for all.
            all: Whether to include n-grams with punctuation, `<s>` or `</s>`.
            corpus: The name of the corpus. It may be left out if the store has only one.
            where: A SQL condition on the view `documents`. Only the documents that meet it are
                used.
            by: A field or a SQL expression. Each of its values gets its own `top` rows.
            per: Groups the times in `by` by the "hour", "day", "week", "month" or "year".
            raw: Whether to leave unescaped the cells of CSV that a spreadsheet would take for
                formulas.
        """
        from lmdb_sql.corpus.count_files import write_counts

        ngrams_of = partial(
            self.ngrams, top=top, all=all, corpus=corpus, where=where, by=by, per=per
        )
        write_counts(guarded(file, self.database), ngrams_of, n, raw, by is not None)

    def sql(
        self, query: str, parameters: Mapping[str, Any] | Sequence[Any] | None = None
    ) -> "pa.Table":
        """Runs SQL on the store, and returns the result as an Arrow table.

        Args:
            query: The SQL, with `$name` or `?` in place of each value.
            parameters: The values: a dictionary for `$name`, or a list for `?`.

        Examples:
            >>> store.sql("select count from vocabulary where word = ?", ["whale"]).to_pylist()
            [{'count': 2}]
        """
        values = dict(parameters) if isinstance(parameters, Mapping) else tuple(parameters or ())
        return self.database.run_users_sql(check_text("The query", query), values)

    def info(self) -> "pa.Table":
        """Returns a table with a row for each corpus and each model."""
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
        """Removes a model, a corpus or some documents, and returns what was removed.

        Args:
            model: The name of a model to remove.
            corpus: The corpus to remove or, with `source` or `where`, to remove documents from.
            source: The file, folder or named source whose documents are removed.
            sheet: One sheet of that source.
            where: A SQL condition on the view `documents`. The documents that meet it are removed.
            keep_models: Whether to leave the models of those documents stale, and not make them
                again.
            confirm: Called first with what would be removed. If it returns False, nothing is
                removed, and the result is None.
            progress: Called with a description of the step and the share of the job that is done.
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
        """Writes the files of an external model of an older format anew, beside the old ones.

        Args:
            model: The name of the model.
        """
        from lmdb_sql.store.upgrading import upgrade_external

        upgrade_external(self.database, model)

    def backup(self, path: StrPath) -> None:
        """Writes a whole, checked copy of the store.

        Args:
            path: The file for the copy, which must not exist yet.
        """
        from lmdb_sql.store.backing_up import back_up

        back_up(self.database, absolute(path))

    def check(self) -> list[Check]:
        """Verifies that the tables agree, and that sampled distributions sum to 1."""
        from lmdb_sql.store.checking import check

        with self.database.working() as session:
            return check(session, all_models(session))
