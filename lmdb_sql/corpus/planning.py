"""Decides what each input of an import is, as a whole: a repeat, a copy, or rows to be matched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lmdb_sql.core.errors import UsageError
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.staging import Staging
from lmdb_sql.files.digests import file_digest
from lmdb_sql.files.places import place_of_name
from lmdb_sql.files.reading import InputFile
from lmdb_sql.files.row_weights import weighed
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


class Plan:
    def __init__(self, sources: Sources, options: Destination, folder: Path) -> None:
        self._sources, self._options = sources, options
        self.staging = Staging(folder, options.id_column)
        self.arrivals: dict[int, dict[str, Any]] = {}
        """The new sources by their ids, as rows of `_lm_arrivals`."""
        self.replaced: dict[int, Source] = {}
        self.skipped: list[tuple[str, Source]] = []
        """The name of each input whose text the corpus has, and the source that brought it."""
        self.empty: list[str] = []

    def add(self, given: Input) -> None:
        id_column, column = self._options.id_column, self._options.weight_column
        new = Source(0, storable(given.name), given.places, given.folders)
        new = new._replace(id_column=id_column and id_column.lower())
        if given.file:
            sheet = given.file.options.sheet and given.file.options.sheet.casefold()
            new = new._replace(sheet=sheet, file_digest=file_digest(given.file, column))
        at_place, replaces = self._sources.having(given.places), self._options.replace
        if self._skips_repeat(given, new, at_place, replaces):
            return
        runs = given.runs
        if column is not None:
            runs = (weighed(run, column, shown(given.name)) for run in runs)
        new, has_rows = self.staging.add(new._replace(source_id=next(self._sources.new_ids)), runs)
        if given.file and given.file.was_skipped:
            return
        copies = self._sources.having(new.digests) if has_rows else []
        earlier = self._earlier(given, new, at_place, copies)
        if replaces and not given.is_unique:  # It can only take the place of the very same text.
            same = [one for one in earlier if one in copies]
            earlier, replaces = same or earlier, bool(same)
        if given.is_unique and not given.file:  # A query stays known with and without its name.
            places = [place for one in [new, *earlier] for place in one.places]
            new = new._replace(places=[*dict.fromkeys([*places, place_of_name(given.name)])])
        if self._skips_repeat(given, new, earlier, replaces):
            return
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
            self._arrive(new, originals[0].source_id, earlier, replaces, given.is_unique)
        else:
            earlier = earlier + copies if replaces else earlier
            self._arrive(new, 0, earlier, replaces, given.is_unique)
            for copy in [one for one in copies if replaces and one.source_id not in self.replaced]:
                self.replaced[copy.source_id] = copy
                copy = copy._replace(source_id=next(self._sources.new_ids))
                self._arrive(
                    copy._replace(text_digest=new.text_digest), new.source_id, [], True, True
                )

    def _arrive(
        self, new: Source, original_id: int, earlier: list[Source], replaces: bool, is_unique: bool
    ) -> None:
        """Adds a source that takes over the rows of earlier ones, or is a copy of an original."""
        self._sources.add(new)
        self.arrivals[new.source_id] = new._asdict() | {
            "original_id": self.arrivals.get(original_id, {}).get("original_id") or original_id,
            "earlier_ids": [0, *(one.source_id for one in earlier)],
            "replaces": replaces,
            "appends": self._options.append,
            "is_unique": is_unique,
        }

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
