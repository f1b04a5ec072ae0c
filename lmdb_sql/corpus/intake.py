"""What becomes of each input of an import: it is added, skipped, or replaces what came before."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lmdb_sql.catalog.records import CorpusRecord
from lmdb_sql.corpus import removal
from lmdb_sql.corpus.appending import Appender
from lmdb_sql.corpus.row_ids import Comparison
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.whole_input import WholeInput
from lmdb_sql.database.session import Session
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.digests import file_digest
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.streams import shown
from lmdb_sql.reporting import counted, log
from lmdb_sql.results import ImportSummary


@dataclass(frozen=True)
class Input:
    name: str
    runs: Iterable[Passages]
    file: InputFile | None = None
    is_named: bool = False
    """Whether its name tells it from all others, as a path does for a file."""

    @property
    def is_known_again(self) -> bool:
        """Whether it is skipped when the corpus has its text already."""
        return self.is_named or self.file is not None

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
    id_column: str | None = None
    counts_blank_lines: bool = False
    """As empty sentences, which only `lmplz` does."""


class Intake:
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
        self._rows: Counter[str] = Counter()
        """How many of those with ids were new, changed and unchanged."""
        self._seen: set[object] = set()

    def add(self, given: Input, folder: Path) -> Iterator[float]:
        """Yields the share of the input that is done."""
        of_file = file_digest(given.file) if given.file else None
        if self._destination.id_column is not None:
            yield from self._add_by_id(given, folder, self._destination.id_column, of_file)
            return
        known = self._holder_of_same_file(given, of_file)
        # Rows that were removed come back only by way of the file that they came from.
        is_cut_down = known and not known.is_whole and known not in self._sources.at(given.path)
        if known and (is_cut_down or not self._destination.replace):
            self._retire_earlier(given, known.digest, has_text=True)
            self._skip(given, known, of_file)
            return
        whole = WholeInput(folder, given.runs)
        digest = str(whole.digest) if given.is_known_again else None
        twins = []
        if given.is_named or (given.file and not given.file.was_skipped):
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

    def _add_by_id(
        self, given: Input, folder: Path, id_column: str, of_file: str | None
    ) -> Iterator[float]:
        """Such a source has no digest: its rows come and go, so it is nobody's twin."""
        name, earlier = shown(given.name), self._earlier(given, or_unnamed=True)
        copies = [] if earlier else self._sources.having("file_digest", of_file)
        if copies or (given.path or given.name) in self._seen:
            log.warning("Skipped %s: the corpus has its text already.", name)
            self._skipped.append(given.name)
            return
        self._seen.add(given.path or given.name)
        whole = WholeInput(folder, given.runs, has_ids=True)
        shared = [one for one in earlier if len(self._sources.having("digest", one.digest)) > 1]
        going = earlier if self._destination.replace else shared
        self._replaced += self._sources.drop(going)
        if not whole.rows:
            self._empty.append(name)
            return
        staying = [source for source in earlier if source not in going]
        rows = Comparison(self._session, name, whole, id_column, staying)
        if rows.changed and not (given.path or given.is_named):
            raise UsageError(
                f"{name} has other rows under {counted(rows.changed, 'known id')}. To replace "
                "rows, their table needs a `name=`, so that other tables' ids stay apart; to "
                f"replace these, give `name={given.name!r}`. Nothing was imported."
            )
        rows.retire_changed()
        self._rows.update(new=rows.new, changed=rows.changed, unchanged=rows.unchanged)
        if rows.new:
            rows.notice_copies(name, self._corpus.corpus_id, earlier)
        if rows.new or rows.changed:
            self._has_added = True
            source = self._sources.add(given.name, given.path, None, of_file)
            for done, passages in enumerate(rows.wanted()):
                yield done / whole.tables.parts
                self._appender.add(source.source_id, passages, is_table=True)

    def _earlier(self, given: Input, or_unnamed: bool = False) -> list[Source]:
        """What the corpus took from the same file, query or table before."""
        if given.path or not (given.is_named or or_unnamed):
            return self._sources.at(given.path)
        return [source for source in self._sources.having("name", given.name) if not source.path]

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
        earlier = self._earlier(given)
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
                "grown), `append=True` to keep both whole, or `id_column=` to take only the new "
                "and changed rows of a table. Nothing was imported."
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
        # A nightly query may well find nothing.
        is_usual = self._destination.id_column is not None
        if not (self._has_added or self._skipped or self._has_emptied or is_usual):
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
        if self._rows["changed"]:
            self._session.run(
                "create or replace temp table selected_documents as from replaced_documents"
            )
            removal.delete_selected(self._session, self._corpus)
        if self._rows["changed"] or self._rows["unchanged"]:
            counts = (f"{number:,} {kind}" for kind, number in self._rows.items())
            log.info("The rows, by their ids: %s.", ", ".join(counts))
        if markers := self._appender.misplaced_markers:
            log.warning(
                "%s (<s> or </s>) in mid-line counted as <unk>.", counted(markers, "marker")
            )
        return ImportSummary(self._corpus.name, *sizes, self._appender.new_words, self._skipped)
