"""The files that a corpus has taken in, known by their content and by their place."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.database.session import Session


class Source(NamedTuple):
    source_id: int
    name: str
    path: str | None
    path_from_store: str | None
    digest: str | None
    is_whole: bool = True


def storable(name: str | Path) -> str:
    """A file's name may hold bytes that are not UTF-8, which DuckDB cannot store."""
    return os.fsencode(name).decode(errors="backslashreplace")


class Sources:
    def __init__(self, session: Session, corpus_id: int, store: Path | None) -> None:
        self._store = store
        self._by_id: dict[int, Source] = {}
        self._index: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for row in session.rows(
            "select source_id, name, path, path_from_store, digest, is_whole from _lmdb.sources"
            " where corpus_id = $corpus_id",
            corpus_id=corpus_id,
        ):
            self.add(Source(*row))

    def add(self, source: Source) -> None:
        self._by_id[source.source_id] = source
        for field in ("name", "path", "path_from_store", "digest"):
            self._index[field, getattr(source, field)].append(source.source_id)

    def forget(self, source: Source) -> None:
        del self._by_id[source.source_id]

    def having(self, field: str, value: str | None) -> list[Source]:
        ids = self._index.get((field, value), []) if value is not None else []
        found = (self._by_id.get(source_id) for source_id in dict.fromkeys(ids))
        return [source for source in found if source and getattr(source, field) == value]

    def places(self, path: Path | None) -> tuple[str | None, str | None]:
        """A file's absolute path, and its path from the store's folder."""
        if path is None:
            return None, None
        if self._store is None or path.drive != self._store.drive:
            return storable(path), None
        return storable(path), storable(os.path.relpath(path, self._store.parent))

    def at(self, path: Path | None) -> list[Source]:
        absolute, relative = self.places(path)
        found = self.having("path", absolute) + self.having("path_from_store", relative)
        return list(dict.fromkeys(found))

    def below(self, folder: Path) -> list[Source]:
        absolute, relative = (place and place + os.sep for place in self.places(folder))
        return [
            source
            for source in self._by_id.values()
            if (absolute and (source.path or "").startswith(absolute))
            or (relative and (source.path_from_store or "").startswith(relative))
        ]
