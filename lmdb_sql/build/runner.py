"""Runs the steps of a plan in DuckDB, in a database of their own that lives in memory and spills.

A large step runs in slices, side by side, each on one thread. That takes about half the time of
one statement on all threads: no hash table or sort has to be merged, each fits the caches, and
its memory is reused. DuckDB pushes a slice's range down to every table that the step reads, and
zone maps skip the rest, since those tables were written in the same slices.
"""

import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TypeVar

import pyarrow as pa

from lmdb_sql.build.plan import Step
from lmdb_sql.core.parallel import map_ahead
from lmdb_sql.core.reporting import Progress
from lmdb_sql.core.templates import render
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.db.settings import bytes_in

TOKENS_PER_SLICE = 500_000
_MOST_SLICES = 512
# With more slices than this, sorting the histories costs less than scanning them for each.
_MOST_SCANS = 48
_BYTES_PER_WORKER = 400_000_000

Bounds = dict[str, int]
Result = TypeVar("Result")


@contextmanager
def running(database: Database, session: Session) -> Iterator["Runner"]:
    work = f"_lm_work_{uuid.uuid4().hex}"
    session.run(f"attach ':memory:' as {work} (read_write)")
    try:
        yield Runner(database, session, work)
    finally:
        session.tidy(f"detach {work}")


class Runner:
    """`session` can read the result of each step by its name."""

    def __init__(self, database: Database, session: Session, work: str) -> None:
        self._database = database
        self._session = session
        self.work = work

    @cached_property
    def _slices(self) -> list[Bounds]:
        tokens = self._session.value("select sum(stored_tokens) from word_map")
        slices = min(-(-tokens // TOKENS_PER_SLICE), _MOST_SLICES)
        rows = self._session.rows(render("build/estimation/slices.sql"), slices=slices)
        return [{"low": low, "high": high} for low, high in rows]

    def run_all(self, tables: dict[str, pa.Table], steps: list[Step], progress: Progress) -> None:
        for name, table in tables.items():
            with self._session.holding("_lm_given", table):
                self._run(Step(name, "from _lm_given", "Starting"))
        for number, step in enumerate(steps):
            if step.doing:
                progress(step.doing, number / len(steps))
            self._run(step)

    def _run(self, step: Step) -> None:
        """Runs a step outside a transaction, where dropping a table frees its memory at once."""
        session, name, select = self._session, f"{self.work}.{step.name}", step.select
        if step.numbered_by:
            numbering = f"row_number() over (order by {step.numbered_by})"
            session.run(f"create table {name} as select *, {numbering} as place from ({select})")
        elif not step.doing:
            self.on_worker(lambda worker: worker.run(f"create view {name} as {select}"))
        elif step.is_sliceable and len(self._slices) > 1:
            session.run(f"create table {name} as {select} limit 0")
            insert = f"insert into {name} from ({select}) where prev_1 between $low and $high"
            insert += f" order by {step.clustered_by}" if step.clustered_by else ""
            deque(self.in_slices(lambda worker, bounds: worker.run(insert, **bounds)), 0)
        elif step.clustered_by and len(self._slices) > _MOST_SCANS:
            session.run(f"create table {name} as {select} order by {step.clustered_by}")
        else:
            session.run(f"create table {name} as {select}")
        session.run(f"create or replace temporary view {step.name} as from {name}")
        if step.reads_last:
            session.run(f"drop table {self.work}.{step.reads_last}")

    def on_worker(self, job: Callable[..., Result], *arguments: object) -> Result:
        with self._database.working() as worker:
            worker.run(f"use {self.work}")
            return job(worker, *arguments)

    def in_slices(self, job: Callable[[Session, Bounds], Result]) -> Generator[Result]:
        """Yields the job's result for each slice in order, working a little ahead of the caller."""
        threads = self._session.setting("threads")
        limit = bytes_in(self._session.setting("memory_limit"))
        workers = max(1, min(threads, limit // _BYTES_PER_WORKER))
        with self._session.shared.limits.during(None, threads=1):
            yield from map_ahead(partial(self.on_worker, job), self._slices, workers, 2 * workers)

    def by_first_word(self, n: int) -> str:
        """The name under which order n is read in slices of its first word, as a trie has it."""
        ngrams = f"backoff_form_{n}"
        if n <= 2 or len(self._slices) <= _MOST_SCANS:
            return ngrams
        copy = f"create or replace table clustered as from {ngrams} order by prev_{n - 1}"
        self.on_worker(lambda worker: worker.run(copy))
        return "clustered"
