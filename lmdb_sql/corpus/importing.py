"""Adds inputs to a corpus, all of them or none."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from lmdb_sql.catalog.records import CorpusRecord, all_corpora, find_corpus, named
from lmdb_sql.catalog.tokenizers import Tokenizer, tokenizer_named
from lmdb_sql.corpus.appending import Appender
from lmdb_sql.corpus.intake import Destination as Destination
from lmdb_sql.corpus.intake import Input, Intake
from lmdb_sql.database.connection import Database
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.files import Paths, input_files, line_mode
from lmdb_sql.inputs.passage import Passages, ReadOptions
from lmdb_sql.inputs.streams import shown
from lmdb_sql.inputs.wrapping import unwrapped_cells
from lmdb_sql.options import check_name, check_text
from lmdb_sql.reporting import Progress, no_progress
from lmdb_sql.results import ImportSummary
from lmdb_sql.templates import MARKERS


def import_files(
    database: Database,
    paths: Paths,
    options: ReadOptions,
    destination: Destination,
    progress: Progress,
) -> ImportSummary:
    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        files = input_files(paths, options, tokenizer.is_prose, database.path)
        return [Input(file.name, file.read(), file) for file in files]

    return _import(database, destination, inputs_for, progress)


def import_object(
    database: Database,
    name: str,
    runs: Iterable[Passages],
    destination: Destination,
    lines: str = "unwrapped",
    is_named: bool = False,
    progress: Progress = no_progress,
) -> ImportSummary:
    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        mode = line_mode(lines, tokenizer.is_prose)
        return [Input(name, unwrapped_cells(runs, mode, name), is_named=is_named)]

    return _import(database, destination, inputs_for, progress)


def _import(
    database: Database,
    destination: Destination,
    inputs_for: Callable[[Tokenizer], list[Input]],
    progress: Progress,
) -> ImportSummary:
    if destination.replace and destination.append:
        raise UsageError("Give `replace=True` or `append=True`, not both.")
    if destination.id_column is not None:
        check_text("`id_column=`", destination.id_column)
        if destination.append:
            raise UsageError(
                "`id_column=` replaces the rows that changed. Leave out `append=True`."
            )
    with (
        database.writing() as session,
        database.scratch_folder() as folder,
        session.transaction(),
        ThreadPoolExecutor(1) as helper,
    ):
        corpus = _open_corpus(session, destination)
        appender = Appender(database, session, corpus, helper, destination.counts_blank_lines)
        job = Intake(session, corpus, destination, database.home, appender)
        inputs = inputs_for(corpus.tokenizer)
        for place, given in enumerate(inputs):
            progress(f"Reading {shown(given.name)}", place / len(inputs))
            for share in job.add(given, folder):
                progress(f"Splitting {shown(given.name)}", (place + share) / len(inputs))
        return job.finish()


def _open_corpus(session: Session, destination: Destination) -> CorpusRecord:
    corpora = all_corpora(session)
    name = destination.corpus
    if name is None:
        name = find_corpus(session, None).name if corpora else "main"
    check_name("corpus", name)
    corpus = named(corpora, name)
    if corpus is None:
        return _create_corpus(session, name, destination)
    has = corpus.tokenizer
    keep_case = has.keep_case if destination.keep_case is None else destination.keep_case
    if tokenizer_named(destination.tokenizer or has.name, keep_case, has.digest) != has:
        raise UsageError(
            f"The corpus {corpus.name} was first imported with the tokenizer {has}, and keeps "
            "that. Leave out `tokenizer=` and `keep_case=`, or name a new `corpus=`."
        )
    return corpus


def _create_corpus(session: Session, name: str, destination: Destination) -> CorpusRecord:
    tokenizer = tokenizer_named(destination.tokenizer or "words", bool(destination.keep_case))
    if tokenizer.has_pieces:
        from lmdb_sql.corpus import pieces

        tokenizer = pieces.fetch(session, tokenizer)
    corpus_id = session.value("select coalesce(max(corpus_id), 0) + 1 from _lmdb.corpora")
    row = corpus_id, name, tokenizer.name, tokenizer.keep_case, tokenizer.digest
    session.rows("insert into _lmdb.corpora values (?, ?, ?, ?, ?, uuid(), uuid())", *row)
    session.run(
        "insert into _lmdb.words select $corpus_id, unnest($ids), unnest($markers)",
        corpus_id=corpus_id,
        ids=list(MARKERS.values()),
        markers=list(MARKERS),
    )
    return find_corpus(session, name)
