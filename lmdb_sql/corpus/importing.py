"""Adds inputs to a corpus, all of them or none."""

import errno
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from lmdb_sql.catalog import CorpusRecord, all_corpora, find_corpus, named
from lmdb_sql.corpus import removal
from lmdb_sql.corpus.appending import Appender
from lmdb_sql.corpus.sources import Source, Sources, storable
from lmdb_sql.corpus.spool import Spool
from lmdb_sql.corpus.tokenizers import HF_PREFIX, Tokenizer, tokenizer_named
from lmdb_sql.database.connection import Database
from lmdb_sql.database.session import Session
from lmdb_sql.errors import InputError, StoreError, UsageError
from lmdb_sql.inputs.files import Paths, input_files
from lmdb_sql.inputs.passage import Passages, ReadOptions
from lmdb_sql.inputs.streams import shown
from lmdb_sql.options import check_name
from lmdb_sql.reporting import Progress, counted, log, no_progress
from lmdb_sql.results import ImportSummary
from lmdb_sql.templates import MARKERS


@dataclass(frozen=True)
class Input:
    name: str
    runs: Iterable[Passages]
    is_file: bool = False
    """Only a file is skipped when the corpus has its text already."""
    path: Path | None = None


@dataclass(frozen=True)
class Destination:
    corpus: str | None
    tokenizer: str | None
    keep_case: bool | None
    replace: bool = False
    append: bool = False
    counts_blank_lines: bool = False
    """As empty sentences, which only `lmplz` does."""


def import_files(
    database: Database,
    paths: Paths,
    reading: dict[str, str | None],
    destination: Destination,
    progress: Progress,
) -> ImportSummary:
    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        options = ReadOptions.of(reading)
        files = input_files(paths, options, tokenizer.joins_wrapped_lines, database.path)
        return [Input(file.name, file.read(), True, file.path) for file in files]

    return _import(database, destination, inputs_for, progress)


def import_object(
    database: Database, name: str, runs: Iterable[Passages], destination: Destination
) -> ImportSummary:
    return _import(database, destination, lambda _: [Input(name, runs)], no_progress)


def _import(
    database: Database,
    destination: Destination,
    inputs_for: Callable[[Tokenizer], list[Input]],
    progress: Progress,
) -> ImportSummary:
    if destination.replace and destination.append:
        raise UsageError("Give --replace or --append, not both.")
    with (
        database.writing() as session,
        database.scratch_folder() as folder,
        session.transaction(),
        ThreadPoolExecutor(1) as helper,
    ):
        corpus = _open_corpus(session, destination)
        appender = Appender(database, session, corpus, helper, destination.counts_blank_lines)
        job = _Import(session, corpus, destination, database.home, appender)
        inputs = inputs_for(corpus.tokenizer)
        for place, given in enumerate(inputs):
            progress(f"Reading {shown(given.name)}", place / len(inputs))
            for share in job.add(given, _spool(folder, given)):
                progress(f"Splitting {shown(given.name)}", (place + share) / len(inputs))
        return job.finish()


def _spool(folder: Path, given: Input) -> Spool:
    try:
        return Spool(folder / "input.arrow", given.runs)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise StoreError(
            f"Cannot write to {folder.parent}: {error.strerror}. Free some space, or give another "
            "--temp-dir. Nothing was imported."
        ) from None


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
            f"The corpus {corpus.name} was first imported with --tokenizer {has}, and keeps that. "
            "Leave out --tokenizer and --keep-case, or name a new --corpus."
        )
    return corpus


def _create_corpus(session: Session, name: str, destination: Destination) -> CorpusRecord:
    tokenizer = tokenizer_named(destination.tokenizer or "words", bool(destination.keep_case))
    if tokenizer.name.startswith(HF_PREFIX):
        from lmdb_sql.corpus import pieces

        tokenizer = pieces.fetch(session, tokenizer)
    corpus_id = session.value("select coalesce(max(corpus_id), 0) + 1 from _lmdb.corpora")
    session.run(
        "insert into _lmdb.corpora"
        " (corpus_id, name, tokenizer, keep_case, tokenizer_digest, revision)"
        " values ($corpus_id, $name, $tokenizer, $keep_case, $digest, uuid())",
        corpus_id=corpus_id,
        name=name,
        tokenizer=tokenizer.name,
        keep_case=tokenizer.keep_case,
        digest=tokenizer.digest,
    )
    session.run(
        "insert into _lmdb.words select $corpus_id, unnest($ids), unnest($markers)",
        corpus_id=corpus_id,
        ids=list(MARKERS.values()),
        markers=list(MARKERS),
    )
    return find_corpus(session, name)


class _Import:
    def __init__(
        self,
        session: Session,
        corpus: CorpusRecord,
        destination: Destination,
        store: Path | None,
        appender: Appender,
    ) -> None:
        self._session = session
        self._corpus = corpus
        self._destination = destination
        self._sources = Sources(session, corpus.corpus_id, store)
        self._appender = appender
        self._last_id = session.value("select coalesce(max(source_id), 0) from _lmdb.sources")
        self._added: list[Source] = []
        self._replaced: list[Source] = []
        self._skipped: list[str] = []
        self._heirs: dict[int, Input] = {}
        self._empty: list[str] = []

    def add(self, given: Input, spool: Spool) -> Iterator[float]:
        """Yields the share of the input that is done."""
        if not spool.has_text:
            self._empty.append(shown(given.name))
            return
        if given.is_file and not self._admits(given, spool.digest):
            return
        self._last_id += 1
        places = self._sources.places(given.path)
        digest = spool.digest if given.is_file else None
        source = Source(self._last_id, storable(given.name), *places, digest)
        self._sources.add(source)
        self._added.append(source)
        for done, passages in enumerate(spool):
            yield done / spool.runs
            self._appender.add(source.source_id, passages, spool.is_table)

    def _admits(self, given: Input, digest: str) -> bool:
        known = self._sources.at(given.path)
        outdated = [source for source in known if source.digest != digest or not source.is_whole]
        if self._destination.replace:
            for source in outdated:
                self._retire(source)
        if same := self._sources.having("digest", digest):
            self._skip(given, same[0])
            return False
        if outdated and not (self._destination.replace or self._destination.append):
            raise UsageError(
                f"The corpus {self._corpus.name} already has {given.name}, with other content. "
                "Give --replace to swap the old text for the new (also for a file that has grown), "
                "or --append to keep both whole. Nothing was imported."
            )
        return True

    def _skip(self, given: Input, twin: Source) -> None:
        origin = "" if twin.name == given.name else f", from {shown(twin.name)}"
        if not twin.is_whole:
            origin += ", less the rows that were removed (--replace on that file restores them)"
        log.warning("Skipped %s: the corpus has its text already%s.", shown(given.name), origin)
        self._skipped.append(given.name)
        self._heirs[twin.source_id] = given

    def _retire(self, source: Source) -> None:
        """Marks old text for deletion, unless a file was just skipped for having that very text."""
        heir = self._heirs.pop(source.source_id, None)
        if heir is None:
            self._sources.forget(source)
            self._replaced.append(source)
            return
        path, path_from_store = self._sources.places(heir.path)
        moved = source._replace(
            name=storable(heir.name), path=path, path_from_store=path_from_store
        )
        self._sources.add(moved)
        self._session.run(
            "update _lmdb.sources set name = $name, path = $path,"
            " path_from_store = $path_from_store where source_id = $source_id",
            source_id=source.source_id,
            name=moved.name,
            path=path,
            path_from_store=path_from_store,
        )

    def finish(self) -> ImportSummary:
        if not self._added and not self._skipped:
            raise InputError(f"There is no text in {', '.join(self._empty)}. Nothing was imported.")
        if self._empty:
            log.warning("No text came from %s.", ", ".join(self._empty))
        sizes = self._appender.finish()
        if self._added:
            self._record_sources()
        if self._replaced:
            documents, words = removal.select_sources(self._session, self._replaced)
            log.warning(
                "Removed the old text of %s: %s, %s.",
                ", ".join(dict.fromkeys(source.name for source in self._replaced)),
                counted(documents, "document"),
                counted(words, "word"),
            )
            removal.delete_selected(self._session, self._corpus)
        elif self._added:
            removal.mark_changed(self._session, self._corpus)
        if markers := self._appender.misplaced_markers:
            log.warning(
                "%s (<s> or </s>) in mid-line counted as <unk>.", counted(markers, "marker")
            )
        return ImportSummary(self._corpus.name, *sizes, self._appender.new_words, self._skipped)

    def _record_sources(self) -> None:
        added = pa.Table.from_pylist([source._asdict() for source in self._added])
        with self._session.holding("_lm_sources", added):
            self._session.run(
                "insert into _lmdb.sources by name select *, $corpus_id as corpus_id,"
                " make_timestamp(epoch_us(now())) as imported_at from _lm_sources",
                corpus_id=self._corpus.corpus_id,
            )
