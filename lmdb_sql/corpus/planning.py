"""Decides what each input of an import is, as a whole: a repeat, a copy, or rows to be matched."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.corpus.sources import Source, Sources
from lmdb_sql.corpus.staging import Staging
from lmdb_sql.files.digests import file_digest
from lmdb_sql.files.places import place_of_name
from lmdb_sql.files.reading import InputFile
from lmdb_sql.files.row_weights import weighed
from lmdb_sql.files.streams import shown, storable
from lmdb_sql.text.passages import Passages


class Input(NamedTuple):
    name: str
    runs: Iterable[Passages]
    places: list[str]
    """What tells it from all other inputs. Streams and unnamed tables have none."""
    folders: list[str]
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
        id_column, weight_column = self._options.id_column, self._options.weight_column
        new = Source(0, storable(given.name), given.places, given.folders)
        new = new._replace(id_column=id_column and id_column.lower())
        if not given.places and (given.file or id_column):  # Those of one name share their ids.
            new = new._replace(places=[place_of_name(new.name)])
        if given.file:
            sheet = given.file.options.sheet and given.file.options.sheet.casefold()
            new = new._replace(sheet=sheet, file_digest=file_digest(given.file, weight_column))
        if self._skips_repeat(given, new, self._sources.having(new.places), self._options.replace):
            return
        runs = given.runs
        if weight_column is not None:
            runs = (weighed(run, weight_column, shown(given.name)) for run in runs)
        new, has_rows = self.staging.add(new._replace(source_id=next(self._sources.new_ids)), runs)
        if not (given.file and given.file.was_skipped):
            self._decide(given, new, has_rows)

    def _decide(self, given: Input, new: Source, has_rows: bool) -> None:
        copies = self._sources.having(new.digests) if has_rows else []
        earlier, replaces = self._earlier(given, new, copies), self._options.replace
        if replaces and not given.places:  # It can only take the place of the very same text.
            same = [one for one in earlier if one in copies]
            earlier, replaces = same or earlier, bool(same)
        if given.places and not given.file:  # A query stays known with and without its name.
            places = [place for one in [new, *earlier] for place in one.places]
            new = new._replace(places=[*dict.fromkeys([*places, place_of_name(given.name)])])
        if self._skips_repeat(given, new, earlier, replaces):
            return
        if replaces:
            self.replaced |= {one.source_id: one for one in earlier}
        elif given.places and earlier:
            _check_change(new, earlier, self._options.append)
        # Only `replace` reads a copy anew, and rows with ids get their new numbers.
        originals = [one for one in copies if one.source_id in self.arrivals or not replaces]
        flags = {"replaces": replaces, "is_unique": bool(given.places)}
        if not has_rows:
            self.empty.append(shown(given.name))
        elif originals and originals[0] not in earlier:
            self.skipped.append((given.name, originals[0]))
            self._arrive(new, originals[0].source_id, earlier, flags)
        else:
            self._arrive(new, 0, earlier + copies if replaces else earlier, flags)
            for copy in [one for one in copies if replaces and one.source_id not in self.replaced]:
                self.replaced[copy.source_id] = copy
                copy = copy._replace(source_id=next(self._sources.new_ids))
                self._arrive(copy._replace(text_digest=new.text_digest), new.source_id, [], flags)

    def _arrive(
        self, new: Source, copy_of: int, earlier: list[Source], flags: dict[str, bool]
    ) -> None:
        """Adds a source that takes over the rows of earlier ones, and may be a copy of another."""
        self._sources.add(new)
        original_id = self.arrivals.get(copy_of, {}).get("original_id") or copy_of
        ids = {"original_id": original_id, "earlier_ids": [0, *(one.source_id for one in earlier)]}
        self.arrivals[new.source_id] = new._asdict() | ids | flags

    def _skips_repeat(self, given: Input, new: Source, own: list[Source], replaces: bool) -> bool:
        digests = new.digests - {new.rows_digest} if new.id_column else new.digests
        for one in own:
            if one.digests & digests and (one.source_id in self.arrivals or not replaces):
                self.skipped.append((given.name, one))
                return True
        return False

    def _earlier(self, given: Input, new: Source, copies: list[Source]) -> list[Source]:
        """Returns the earlier imports of the same source."""
        at_place = self._sources.having(new.places)
        if not given.places:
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
