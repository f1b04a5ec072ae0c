"""Decides what each input of an import is, as a whole: a repeat, a copy, or rows to be matched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.staging import StagedInput
from lmdb_sql.files.digests import file_digest
from lmdb_sql.files.places import place_of_name
from lmdb_sql.files.reading import InputFile
from lmdb_sql.files.streams import shown, storable
from lmdb_sql.text.passages import Passages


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
    weight_column: str | None = None
    counts_blank_lines: bool = False
    """As empty sentences, which only `lmplz` does."""


class Arrival(NamedTuple):
    """A new row of `_lmdb.sources`, and where its rows come from."""

    source: Source
    staged: StagedInput | None
    original: Source | None
    """The source whose documents it shares, because it has the same rows."""
    earlier: list[Source]
    """The sources whose rows it takes over."""
    replaces: bool
    is_unique: bool = True


class Plan:
    def __init__(self, sources: Sources, destination: Destination, folder: Path) -> None:
        self._sources, self._options, self._folder = sources, destination, folder
        self.arrivals: dict[int, Arrival] = {}
        self.replaced: dict[int, Source] = {}
        self.skipped: list[tuple[str, Source]] = []
        """The name of each input whose text the corpus has, and the source that brought it."""
        self.empty: list[str] = []

    def add(self, given: Input) -> None:
        id_column, replaces = self._options.id_column, self._options.replace
        weight_column = self._options.weight_column
        places = given.places + [place_of_name(given.name)] * (given.is_unique and not given.file)
        new = Source(self._sources.last_id + 1, storable(given.name), places, given.folders)
        of_file = file_digest(given.file, weight_column) if given.file else None
        new = new._replace(id_column=id_column and id_column.lower(), file_digest=of_file)
        at_place = self._sources.having(given.places)
        if self._skips_repeat(given, new, at_place, replaces):
            return
        staged = StagedInput(self._folder, new, given.runs, weight_column)
        if given.file and given.file.was_skipped:
            return
        sheet = staged.sheet or (given.file.options.sheet if given.file else None)
        new = new._replace(sheet=sheet and sheet.casefold())
        has_rows = staged.has_text or bool(id_column and staged.tables.parts)
        if has_rows and places:
            new = new._replace(
                text_digest=staged.text_digest.hexdigest(), rows_digest=staged.rows_digest
            )
        copies = self._sources.having(new.digests) if has_rows else []
        earlier = self._earlier(given, new, at_place, copies)
        if replaces and not given.is_unique:  # It can only take the place of the very same text.
            same = [one for one in earlier if one in copies]
            earlier, replaces = same or earlier, bool(same)
        if not given.file:  # A query that has been given a name is still known without it.
            inherited = [place for one in earlier for place in one.places]
            new = new._replace(places=[*dict.fromkeys(places + inherited)])
        if self._skips_repeat(given, new, earlier, replaces):
            return
        if id_column and has_rows:
            staged.check_id_column(shown(given.name), id_column)
        if replaces:
            self.replaced |= {one.source_id: one for one in earlier}
        elif given.is_unique and earlier:
            _check_change(new, earlier, self._options.append)
        # Only `replace` reads a copy anew, and rows with ids get their new numbers.
        originals = [one for one in copies if one.source_id in self.arrivals or not replaces]
        if not has_rows:
            self.empty.append(shown(given.name))
        elif originals and originals[0] not in earlier:
            self.skipped.append((given.name, originals[0]))
            self._arrive(Arrival(new, staged, originals[0], earlier, replaces, given.is_unique))
        else:
            earlier = earlier + copies if replaces else earlier
            self._arrive(Arrival(new, staged, None, earlier, replaces, given.is_unique))
            for copy in [one for one in copies if replaces and one.source_id not in self.replaced]:
                self.replaced[copy.source_id] = copy
                again = copy._replace(source_id=self._sources.last_id + 1)
                again = again._replace(text_digest=new.text_digest)
                self._arrive(Arrival(again, None, new, [], replaces))

    def _arrive(self, arrival: Arrival) -> None:
        if arrival.original and (fresh := self.arrivals.get(arrival.original.source_id)):
            arrival = arrival._replace(original=fresh.original or arrival.original)
        self._sources.add(arrival.source)
        self.arrivals[arrival.source.source_id] = arrival

    def _skips_repeat(self, given: Input, new: Source, own: list[Source], replaces: bool) -> bool:
        digests = new.digests - {new.rows_digest} if new.id_column else new.digests
        for one in own:
            if one.digests & digests and (one.source_id in self.arrivals or not replaces):
                self.skipped.append((given.name, one))
                return True
        return False

    def _earlier(
        self, given: Input, new: Source, at_place: list[Source], copies: list[Source]
    ) -> list[Source]:
        """The earlier imports of the same source."""
        if not given.is_unique:
            return [one for one in at_place if one.id_column in (new.id_column, "")]
        # A workbook's only sheet may have been renamed, and older formats recorded no sheet.
        names_sheet = given.file and given.file.options.sheet
        unsure = [one for one in at_place if not (names_sheet and one.sheet)]
        same_sheet = [one for one in at_place if one.sheet == new.sheet]
        if found := same_sheet or [one for one in unsure if one in copies]:
            return found
        if unsure and not (self._options.replace or self._options.append):
            raise UsageError(
                f"The corpus has {new.name}, but perhaps from another sheet. Give `replace=True` "
                "to swap that text for this, or `append=True` to keep both. Nothing was imported."
            )
        return unsure if self._options.replace else []


def _check_change(new: Source, earlier: list[Source], appends: bool) -> None:
    """Refuses a source that has changed, unless the options say what becomes of its old text."""
    if new.id_column and (others := {one.id_column for one in earlier} - {None, "", new.id_column}):
        how = f"its ids in {others.pop()!r}. Give that as `id_column=`, or `replace=True`"
    elif not new.id_column and any(one.lacks_file_digest for one in earlier):
        how = "other content, or as an earlier release read it. Give `replace=True`"
    elif not (new.id_column or appends):
        how = (
            "other content. Give `id_column=` to take only the new and changed rows of a table, "
            "`append=True` to keep both whole, or `replace=True` (also for a file that has grown)"
        )
    else:
        return
    raise UsageError(
        f"The corpus already has {new.name}, with {how} to swap the old text for the new. "
        "Nothing was imported."
    )
