"""Adds inputs to a corpus, all of them or none."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lmdb_sql.catalog.records import CorpusRecord, all_corpora, find_corpus, named
from lmdb_sql.catalog.tokenizers import HF_PREFIX, Tokenizer, tokenizer_named
from lmdb_sql.corpus import removal
from lmdb_sql.corpus.appending import Appender
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.whole_input import WholeInput
from lmdb_sql.database.connection import Database
from lmdb_sql.database.session import Session
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.digests import file_digest
from lmdb_sql.inputs.files import InputFile, Paths, input_files, line_mode
from lmdb_sql.inputs.passage import Passages, ReadOptions
from lmdb_sql.inputs.streams import shown
from lmdb_sql.inputs.wrapping import unwrapped_cells
from lmdb_sql.options import check_name
from lmdb_sql.reporting import Progress, counted, log, no_progress
from lmdb_sql.results import ImportSummary
from lmdb_sql.templates import MARKERS


@dataclass(frozen=True)
class Input:
    name: str
    runs: Iterable[Passages]
    file: InputFile | None = None
    """Only a file is skipped when the corpus has its text already."""

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None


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
) -> ImportSummary:
    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        mode = line_mode(lines, tokenizer.is_prose)
        return [Input(name, unwrapped_cells(runs, mode, name))]

    return _import(database, destination, inputs_for, no_progress)


def _import(
    database: Database,
    destination: Destination,
    inputs_for: Callable[[Tokenizer], list[Input]],
    progress: Progress,
) -> ImportSummary:
    if destination.replace and destination.append:
        raise UsageError("Give `replace=True` or `append=True`, not both.")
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
    asked = destination.tokenizer or has.name
    if tokenizer_named(has.name if has.goes_by(asked) else asked, keep_case, has.digest) != has:
        raise UsageError(
            f"The corpus {corpus.name} was first imported with the tokenizer {has}, and keeps "
            "that. Leave out `tokenizer=` and `keep_case=`, or name a new `corpus=`."
        )
    return corpus


def _create_corpus(session: Session, name: str, destination: Destination) -> CorpusRecord:
    tokenizer = tokenizer_named(destination.tokenizer or "words", bool(destination.keep_case))
    if tokenizer.name.startswith(HF_PREFIX):
        from lmdb_sql.corpus import pieces

        tokenizer = pieces.fetch(session, tokenizer)
    corpus_id = session.value("select coalesce(max(corpus_id), 0) + 1 from _lmdb.corpora")
    row = corpus_id, name, tokenizer.name, tokenizer.keep_case, tokenizer.digest
    session.rows("insert into _lmdb.corpora values (?, ?, ?, ?, ?, uuid())", *row)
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
        self._has_added = False
        self._replaced: list[Source] = []
        self._skipped: list[str] = []
        self._empty: list[str] = []
        self._has_emptied = False

    def add(self, given: Input, folder: Path) -> Iterator[float]:
        """Yields the share of the input that is done."""
        of_file = file_digest(given.file) if given.file else None
        known = self._holder_of_same_file(given, of_file)
        # Rows that were removed come back only by way of the file that they came from.
        is_cut_down = known and not known.is_whole and known not in self._sources.at(given.path)
        if known and (is_cut_down or not self._destination.replace):
            self._retire_earlier(given, known.digest, has_text=True)
            self._skip(given, known, of_file)
            return
        whole = WholeInput(folder, given.runs)
        digest = str(whole.digest) if given.file else None
        twins = []
        if given.file and not given.file.was_skipped:
            if known and known.digest != digest:
                twins = self._retire_reading(given, known)
                self._has_emptied |= not whole.has_text
            self._retire_earlier(given, digest, whole.has_text)
        if not whole.has_text:
            self._empty.append(shown(given.name))
            return
        if holder := self._sources.holder_of(digest):
            self._skip(given, holder, of_file)
        else:
            self._has_added = True
            source = self._sources.add(given.name, given.path, digest, of_file)
            for done, passages in enumerate(whole.tables):
                yield done / whole.tables.parts
                self._appender.add(source.source_id, passages, whole.is_table)
        for twin in twins:
            self._sources.add_like(twin, digest)

    def _holder_of_same_file(self, given: Input, of_file: str | None) -> Source | None:
        same = self._sources.of_same_file(given.file, of_file) if given.file else []
        here = [source for source in self._sources.at(given.path) if source in same]
        return self._sources.holder_of((here or same)[0].digest) if same else None

    def _retire_reading(self, given: Input, holder: Source) -> list[Source]:
        """Drops what an earlier reader made of this file. Returns the other files of that text."""
        twins, own = self._sources.having("digest", holder.digest), self._sources.at(given.path)
        self._replaced += self._sources.drop(twins, hands_on=False)
        return [twin for twin in twins if twin.path and twin not in own]

    def _retire_earlier(self, given: Input, digest: str | None, has_text: bool) -> None:
        """Deals with what the corpus took from the same file before."""
        earlier = self._sources.at(given.path)
        changed = [source for source in earlier if source.digest != digest]
        if self._destination.replace:
            cut_down = [one for one in earlier if one.digest == digest and not one.is_whole]
            self._replaced += self._sources.drop(changed)
            self._replaced += self._sources.drop(cut_down, hands_on=False)
            self._has_emptied |= bool(changed) and not has_text
        elif self._destination.append or any(source.digest == digest for source in earlier):
            return
        elif any(source.has_documents for source in changed):
            raise UsageError(
                f"The corpus {self._corpus.name} already has {given.name}, with other content. "
                "Give `replace=True` to swap the old text for the new (also for a file that has "
                "grown), or `append=True` to keep both whole. Nothing was imported."
            )
        else:
            self._sources.drop(changed)  # It was only the twin of another file, and no longer is.

    def _skip(self, given: Input, holder: Source, of_file: str | None) -> None:
        origin = "" if holder.name == given.name else f", from {shown(holder.name)}"
        if not holder.is_whole:
            origin += (
                ", less the rows that were removed (`replace=True` on that file restores them)"
            )
        elif holder.file_digest is None and not self._destination.replace:
            origin += ", as an earlier release read it (`replace=True` reads it anew)"
        log.warning("Skipped %s: the corpus has its text already%s.", shown(given.name), origin)
        self._skipped.append(given.name)
        # A stream has no place at which it could later be replaced, so it is no twin.
        if given.path and holder.digest not in (one.digest for one in self._sources.at(given.path)):
            self._sources.add(given.name, given.path, holder.digest, of_file)

    def finish(self) -> ImportSummary:
        if not (self._has_added or self._skipped or self._has_emptied):
            raise InputError(f"There is no text in {', '.join(self._empty)}. Nothing was imported.")
        if self._empty:
            log.warning("No text came from %s.", ", ".join(self._empty))
        sizes = self._appender.finish()
        self._sources.save()
        if self._replaced:
            documents, words = removal.select_sources(self._session, self._replaced)
            log.warning(
                "Removed the old text of %s: %s, %s.",
                ", ".join(dict.fromkeys(source.name for source in self._replaced)),
                counted(documents, "document"),
                counted(words, "word"),
            )
            removal.delete_selected(self._session, self._corpus)
        elif self._has_added:
            removal.mark_changed(self._session, self._corpus)
        if markers := self._appender.misplaced_markers:
            log.warning(
                "%s (<s> or </s>) in mid-line counted as <unk>.", counted(markers, "marker")
            )
        return ImportSummary(self._corpus.name, *sizes, self._appender.new_words, self._skipped)
