"""The models of a store, or the one model of a file, loaded and kept current."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.core.errors import Error, NotFoundError, StoreError, StoreLockedError, UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import log
from lmdb_sql.corpus.concordance import concordance
from lmdb_sql.db import reader_leases
from lmdb_sql.db.catalog import all_models, named
from lmdb_sql.db.failures import in_use
from lmdb_sql.db.settings import Settings
from lmdb_sql.store.model import LoadedModel
from lmdb_sql.store.opening import Kind, kind_of, load
from lmdb_sql.store.store import Store
from lmdb_sql.store.versions import open_database

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_IN_QUEUE = 2
# A member that has been asked keeps its ranked unigrams.
_MEMBERS_KEPT = 16


class Entry(NamedTuple):
    record: ModelRecord
    model: LoadedModel | None
    problem: str | None = None
    """Why it could not be loaded."""
    member: Callable[[str], LoadedModel] | None = None


def _any_of(model: LoadedModel) -> LoadedModel:
    return model.member(model.labels[0]) if model.labels else model


def _served(record: ModelRecord, model: LoadedModel) -> Entry:
    """Asks each kind of question once, so that no request waits for its code to be compiled."""
    member = _any_of(model)
    methods = member.prob, member.next_words, member.score, member.explain, model.classify
    questions: list[Callable[[], object]] = [partial(method, "a") for method in methods]
    questions += [partial(member.score_many, ["a"]), partial(member.fill, "___")]
    questions += [partial(member.complete, ""), partial(member.generate, seed=0, max_words=3)]
    # A slip and a phrase run the compiled code of `correct`, but make no model of letters.
    questions += [partial(member.complete, "qzq"), partial(member.complete, "", words=2)]
    for question in questions:
        with suppress(UsageError):  # Not every kind of model answers every question.
            question()
    return Entry(record, model, member=lru_cache(_MEMBERS_KEPT)(model.member))


class ModelRegistry:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self._settings = path, replace(settings, read_only=True, wait=0)
        self._turn, self._last_left = threading.Lock(), 0.0
        self._seen: object = None
        self.is_store = kind_of(path) is Kind.STORE
        self.entries: dict[str, Entry] = {}
        """The models by lower-case name. It is replaced whole, so that a request needs no lock."""

    @contextmanager
    def leased(self) -> Iterator[Store]:
        if not self.is_store:
            raise NotFoundError(
                f"There is no corpus to search: {self.path.name} holds only a model. Serve the "
                "store that has the corpus."
            )
        if not self._turn.acquire(timeout=_SECONDS_IN_QUEUE):
            raise in_use(self.path, "this server")
        try:
            time.sleep(max(0, self._last_left + reader_leases.PAUSE - time.monotonic()))
            with (
                reader_leases.reader_lease(self.path),
                Store(open_database(self.path, self._settings, may_create=False)) as store,
            ):
                yield store
        finally:
            self._last_left = time.monotonic()
            self._turn.release()

    def model(self, name: str, label: str | None = None) -> LoadedModel:
        if (entry := self.entries.get(name.lower())) is None:
            names = ", ".join(one.record.name for one in self.entries.values()) or "none"
            holder = "store" if self.is_store else "file"
            raise NotFoundError(f"There is no model {name}. The {holder} has: {names}.")
        if entry.model is None or entry.member is None:
            raise StoreError(entry.problem)
        return entry.model if label is None else entry.member(label)

    def find(
        self, name: str, label: str | None, phrase: str, width: int, limit: int
    ) -> list[dict[str, Any]]:
        """Searches the text that a model, or one member of a group, was trained on."""
        asked, record = self.model(name, label).backend.record, self.entries[name.lower()].record
        if record.corpus is None and self.is_store:
            raise NotFoundError(f"The model {record.name} has no corpus of its own in the store.")
        text = record.corpus, record.options.get("where"), asked if asked.member else None
        with self.leased() as store:
            return list(concordance(store.database, phrase, width, limit, *text).to_pylist())

    def refresh(self) -> None:
        """Loads the models that are new, each under a reader lease of its own."""
        if not self.is_store:
            self._load_file()
            return
        with self.leased() as store, store.database.reading() as session:
            seen, records = self._state(), all_models(session)
        self.entries = {key: one for key, one in self.entries.items() if named(records, key)}
        for record in records:
            entry = self.entries.get(record.name.lower())
            if entry is None or entry.record.storage != record.storage:
                entry = self._loaded(record)
            self.entries = self.entries | {record.name.lower(): entry._replace(record=record)}
        self._seen = seen

    def _load_file(self) -> None:
        self._seen = self._state()  # A bad file is not read again until it changes.
        model = load(
            self.path, threads=self._settings.threads, memory_limit=self._settings.memory_limit
        )
        model.backend.suspect_damage()
        record = replace(model.backend.record, corpus=None)
        self.entries = {record.name.lower(): _served(record, model)}

    def _loaded(self, record: ModelRecord) -> Entry:
        with self.leased() as store:
            try:
                model = store.model(record.name).load()
            except Error as error:
                log.warning("The model %s is not served. %s", record.name, error)
                return Entry(record, None, str(error))
        return _served(record, model)

    def _warm_up(self) -> None:
        """The patterns for all of Unicode take seconds to make, which no keystroke should."""
        for record, model, *_ in self.entries.values():
            if model and record.tokenizer.is_prose:
                for text in ("é", "🐋"):
                    _any_of(model).complete(text)
                    model.tokenize(text)

    def _state(self) -> object:
        with suppress(OSError):
            if self.path.is_file():  # A pipe can be read only once.
                found = self.path.stat()
                return found.st_ino, found.st_size, found.st_mtime_ns
        return None

    def watch(self, stop: threading.Event) -> None:
        """Until the store can be read again, its last models go on answering."""
        complaint = None
        self._warm_up()
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            try:
                if self._state() != self._seen:
                    self.refresh()
                    self._warm_up()
            except StoreLockedError:
                pass
            except Error as error:
                if str(error) != complaint:
                    log.warning("The models stay as they are. %s", error)
                complaint = str(error)
