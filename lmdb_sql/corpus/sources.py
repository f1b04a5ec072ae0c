"""The files that a corpus has taken in, known by their content and by their place.

Files with the same text are twins. Each is a source, but only one holds the documents, and hands
them on when it goes.
"""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from lmdb_sql.database.session import Session
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.streams import storable
from lmdb_sql.templates import render


class Source(NamedTuple):
    source_id: int
    name: str
    path: str | None
    path_from_store: str | None
    digest: str | None
    """Of its text, as it was read then. Twins share it."""
    file_digest: str | None
    """Of the file itself; of a stream, its text's again. What format 0001 imported has none."""
    is_whole: bool = True
    has_documents: bool = True


class Sources:
    """Changes wait in memory until `save`, because an import may bring thousands."""

    def __init__(self, session: Session, corpus_id: int, store: Path | None) -> None:
        self._session, self._corpus_id, self._store = session, corpus_id, store
        self._by_id: dict[int, Source] = {}
        self._index: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        self._last_id = session.value("select coalesce(max(source_id), 0) from _lmdb.sources")
        self._first_new_id = self._last_id + 1
        self._gone: list[int] = []
        self._heirs: dict[int, Source] = {}
        for row in session.rows(render("corpus/sources.sql"), corpus_id=corpus_id):
            self._note(Source(*row))
        self._has_former = any(one.digest and not one.file_digest for one in self._by_id.values())

    def _note(self, source: Source) -> Source:
        self._by_id[source.source_id] = source
        for field in ("name", "path", "path_from_store", "digest", "file_digest"):
            self._index[field, getattr(source, field)].append(source.source_id)
        return source

    def add(
        self, name: str, path: Path | None, digest: str | None, file_digest: str | None
    ) -> Source:
        """A new source. It is to get documents, unless it has a twin."""
        source = Source(0, storable(name), *self.places(path), digest, file_digest or digest)
        return self.add_like(source, digest)

    def add_like(self, source: Source, digest: str | None) -> Source:
        """The same file, as a new source of another text."""
        self._last_id += 1
        new = source._replace(source_id=self._last_id, digest=digest, is_whole=True)
        return self._note(new._replace(has_documents=not self.holder_of(digest)))

    def of_same_file(self, file: InputFile, file_digest: str | None) -> list[Source]:
        """Those that came from these bytes, under any name, however they were read then."""
        found = self.having("file_digest", file_digest)
        if found or not self._has_former:
            return found
        from lmdb_sql.inputs.former_digests import former_digests

        for digest in former_digests(file):
            if found := [one for one in self.having("digest", digest) if not one.file_digest]:
                break
        return found

    def drop(self, sources: list[Source], hands_on: bool = True) -> list[Source]:
        """Returns those whose documents must go too, because no twin is left to take them."""
        dropped = [self._by_id.pop(source.source_id) for source in sources]
        self._gone += [source.source_id for source in dropped]
        heirless = []
        for source in filter(lambda source: source.has_documents, dropped):
            if hands_on and (twins := self.having("digest", source.digest)):
                heir = twins[0]._replace(has_documents=True, is_whole=source.is_whole)
                self._by_id[heir.source_id] = self._heirs[source.source_id] = heir
            else:
                heirless.append(source)
        return heirless

    def save(self) -> None:
        import pyarrow as pa

        session = self._session
        new = [one._asdict() for one in self._by_id.values() if one.source_id >= self._first_new_id]
        if new:
            with session.holding("_lm_sources", pa.Table.from_pylist(new)):
                session.run(render("corpus/add_sources.sql"), corpus_id=self._corpus_id)
        for old, heir in self._heirs.items():  # In order: an heir may have gone as well.
            session.run(
                "update _lmdb.documents set source_id = $heir where source_id = $old",
                old=old,
                heir=heir.source_id,
            )
            session.run(
                "update _lmdb.sources set is_whole = $is_whole where source_id = $heir",
                is_whole=heir.is_whole,
                heir=heir.source_id,
            )
        if self._gone:
            session.run(
                "delete from _lmdb.sources where source_id in (select unnest($gone))",
                gone=self._gone,
            )

    def holder_of(self, digest: str | None) -> Source | None:
        return next((one for one in self.having("digest", digest) if one.has_documents), None)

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
