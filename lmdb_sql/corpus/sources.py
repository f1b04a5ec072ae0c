"""The sources of a corpus: files, sheets, queries and named tables. Each import of one is a row."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from lmdb_sql.db.session import Session


class Source(NamedTuple):
    """A row of `_lmdb.sources`, whose migration explains the columns."""

    source_id: int
    name: str
    places: list[str]
    folders: list[str]
    sheet: str | None = None
    id_column: str | None = None
    file_digest: str | None = None
    text_digest: str | None = None
    rows_digest: str | None = None

    @property
    def digests(self) -> set[str]:
        """Sources that share one have the same rows."""
        return set(filter(None, [self.file_digest, self.text_digest, self.rows_digest]))

    @property
    def lacks_file_digest(self) -> bool:
        """Format 0001 knew a file only by its text, which today's readers may give otherwise."""
        return bool(self.folders and self.text_digest and not self.file_digest)


class Sources:
    """They are held in memory, because an import may bring thousands."""

    def __init__(self, session: Session, corpus_id: int) -> None:
        self._index: dict[str, list[Source]] = defaultdict(list)
        self.new_ids = count((session.value("select max(source_id) from _lmdb.sources") or 0) + 1)
        select = f"select {', '.join(Source._fields)} from _lmdb.sources where corpus_id = $id"
        for row in session.rows(select, id=corpus_id):
            self.add(Source(*row))

    def add(self, source: Source) -> None:
        for key in [*source.places, *source.folders, *source.digests, f"name:{source.name}"]:
            self._index[key].append(source)

    def having(self, keys: Iterable[str]) -> list[Source]:
        """Those with any of these places, folders or digests, the oldest first."""
        found = {one.source_id: one for key in keys for one in self._index.get(key, [])}
        return sorted(found.values())
