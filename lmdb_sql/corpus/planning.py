"""Decides what each input of an import is, as a whole: a repeat, a copy, or rows to be matched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.catalog.fields import field_named
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.staging import StagedInput
from lmdb_sql.errors import InputError, UsageError
from lmdb_sql.inputs.digests import file_digest
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.places import place_of_name
from lmdb_sql.inputs.streams import shown, storable


@dataclass(frozen=True)
class Input:
    name: str
    runs: Iterable[Passages]
    places: list[str] = field(default_factory=list)
    """What it is known again by. Strings have none, and are always added."""
    folders: list[str] = field(default_factory=list)
    is_unique: bool = False
    """Whether no other input has its places, as all standard input has. If so, it can change."""
    file: InputFile | None = None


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


class Arrival(NamedTuple):
    """A new row of `_lmdb.sources`, and where its rows come from."""

    source: Source
    staged: StagedInput | None
    original: Source | None = None
    """The source whose documents it shares, because it has the same rows."""
    earlier: Iterable[Source] = ()
    """The sources whose rows it takes over."""
    replaces: bool = False
    is_unique: bool = True


class Plan:
    def __init__(self, sources: Sources, destination: Destination, folder: Path) -> None:
        self._sources, self._destination, self._folder = sources, destination, folder
        self._last_stored_id = sources.last_id
        self.arrivals: dict[int, Arrival] = {}
        self.replaced: dict[int, Source] = {}
        self.repeats: list[tuple[str, Source]] = []
        """The name of each input that changes nothing, and its earlier import."""
        self.empty: list[str] = []

    def add(self, given: Input) -> None:
        id_column, replaces = self._destination.id_column, self._destination.replace
        replaces = replaces and given.is_unique
        places = given.places + [place_of_name(given.name)] * (given.is_unique and not given.file)
        of_file = file_digest(given.file) if given.file else None
        new = Source(0, storable(given.name), places, given.folders, None, id_column, of_file)
        at_place = self._sources.having(given.places)
        if self._is_repeat(given, new, at_place, replaces):
            return
        spool = self._folder / str(self._sources.last_id)
        staged = StagedInput(spool, given.runs, bool(places), self._sources.has_cased_digests)
        if given.file and given.file.was_skipped:
            return
        has_rows = staged.has_text or bool(id_column and staged.tables.parts)
        sheet = staged.sheet or (given.file.options.sheet if given.file else None)
        new = new._replace(sheet=sheet and sheet.casefold())
        if has_rows and places:
            new = new._replace(text_digest=str(staged.text_digest), rows_digest=staged.rows_digest)
        copies = self._sources.having(new.digests) if has_rows else []
        earlier = self._earlier(given, new, at_place, copies)
        if self._is_repeat(given, new, earlier, replaces):
            return
        if id_column and has_rows:
            _check_id_column(shown(given.name), staged, id_column)
        if replaces:
            self.replaced |= {one.source_id: one for one in earlier}
        elif given.is_unique:
            self._check_change(new, earlier, copies)
        if not has_rows:
            self.empty.append(shown(given.name))
            return
        new = self._sources.add(new)
        fresh = [one for one in copies if one.source_id in self.arrivals]
        if sharing := fresh if replaces else copies:
            original = self._original(sharing[0])
            self._arrive(Arrival(new, staged, original, earlier, replaces, given.is_unique))
            return
        self._arrive(Arrival(new, staged, None, earlier + copies, replaces, given.is_unique))
        # The text is read anew for its copies too, or it would count twice.
        for copy in copies:
            if copy.source_id not in self.replaced:
                self.replaced[copy.source_id] = copy
                again = self._sources.add(copy._replace(text_digest=new.text_digest))
                self._arrive(Arrival(again, None, new, [copy], replaces))

    def _arrive(self, arrival: Arrival) -> None:
        self.arrivals[arrival.source.source_id] = arrival

    def _original(self, source: Source) -> Source:
        arrival = self.arrivals.get(source.source_id)
        return arrival.original if arrival and arrival.original else source

    def _is_repeat(self, given: Input, new: Source, earlier: list[Source], replaces: bool) -> bool:
        """If so, it is noted. Rows with ids that come in another order get their new numbers."""
        digests = new.digests - {new.rows_digest} if new.id_column else new.digests
        for one in earlier:
            is_current = one.source_id not in self.replaced
            is_read_anew = replaces and one.source_id <= self._last_stored_id
            has_these_ids = not new.id_column or _same_name(one.id_column, new.id_column)
            if one.digests & digests and is_current and has_these_ids and not is_read_anew:
                self.repeats.append((given.name, one))
                return True
        return False

    def _earlier(
        self, given: Input, new: Source, at_place: list[Source], copies: list[Source]
    ) -> list[Source]:
        """The earlier imports of the same source."""
        if not given.is_unique:
            ids = ("", new.id_column.lower()) if new.id_column else (None,)
            return [one for one in at_place if (one.id_column and one.id_column.lower()) in ids]
        if same_sheet := [one for one in at_place if one.sheet == new.sheet]:
            return same_sheet
        # A workbook's only sheet may have been renamed, and older formats recorded no sheet.
        names_sheet = given.file and given.file.options.sheet
        unsure = [one for one in at_place if not (names_sheet and one.sheet)]
        if same_rows := [one for one in unsure if one in copies]:
            return same_rows
        if unsure and not (self._destination.replace or self._destination.append):
            raise UsageError(
                f"The corpus has {new.name}, but perhaps from another sheet. Give `replace=True` "
                "to swap that text for this, or `append=True` to keep both. Nothing was imported."
            )
        return unsure if self._destination.replace else []

    def _check_change(self, new: Source, earlier: list[Source], copies: list[Source]) -> None:
        """Refuses an input whose relation to the earlier text the options do not settle."""
        appends = self._destination.append
        for one in earlier if new.id_column else []:
            if one.id_column and not _same_name(one.id_column, new.id_column):
                raise UsageError(
                    f"The ids of {new.name} are in {one.id_column!r}, not in {new.id_column!r}. "
                    "Give that as `id_column=`, or `replace=True` to swap all its old text for the "
                    "new. Nothing was imported."
                )
        may_be_unchanged = not copies and any(one.lacks_file_digest for one in earlier)
        if earlier and not new.id_column and (may_be_unchanged or not appends):
            raise UsageError(
                f"The corpus already has {new.name}, with other content"
                + (
                    " or as an earlier release read it. Give `replace=True` to read it anew."
                    if may_be_unchanged
                    else ". Give `replace=True` to swap the old text for the new (also for a file "
                    "that has grown), `append=True` to keep both whole, or `id_column=` to take "
                    "only the new and changed rows of a table."
                )
                + " Nothing was imported."
            )
        for one in [] if earlier or copies or appends else self._sources.undigested_like(new.name):
            raise UsageError(
                f"{new.name} may be the {one.name} that an earlier release read otherwise. If so, "
                "import that with `replace=True`, or remove it, first. If not, give `append=True`. "
                "Nothing was imported."
            )


def _same_name(first: str | None, second: str | None) -> bool:
    return (first or "").lower() == (second or "").lower()


def _check_id_column(name: str, staged: StagedInput, id_column: str) -> None:
    if not staged.is_table:
        raise InputError(f"`id_column=` is for tables, but {name} has no columns.")
    if field_named(id_column, staged.fields) is None:
        listed = ", ".join(repr(field[:60]) for field in sorted(staged.fields)[:50]) or "none"
        raise InputError(
            f"{name} has no column {id_column!r} for `id_column=`. "
            f"Beside the text, it has: {listed}."
        )
