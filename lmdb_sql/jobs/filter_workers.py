"""Runs a job on all cores. The processes share its models, and die with their parent."""

import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from lmdb_sql.core.errors import Error, QueryError
from lmdb_sql.core.parallel import ahead_in
from lmdb_sql.core.reporting import log
from lmdb_sql.jobs.filter_job import Job, Scoring
from lmdb_sql.jobs.filter_rules import Rules
from lmdb_sql.jobs.filter_scorer import Texts
from lmdb_sql.jobs.filter_shards import Shard

Step = Callable[[Job, Shard, Scoring], Any]
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# Windows cannot wait for more processes at once, so Python refuses a larger pool there.
_MOST_WINDOWS_WORKERS = 61
_job: Job
_notices = BufferingHandler(sys.maxsize)


class Outcome(NamedTuple):
    shard: Shard
    result: Any
    failure: str | None


@contextmanager
def shared(job: Job, workers: int) -> Iterator[Job]:
    """Prepares a job for workers. Forked ones share memory, and spawned ones map model files."""
    if workers > 1:
        job.rules.scorer.warm_up()
    if workers == 1 or START_METHOD == "fork":
        yield job
        return
    # Windows cannot delete a file that is still mapped.
    with tempfile.TemporaryDirectory(prefix="lmdb-sql-", ignore_cleanup_errors=True) as folder:
        yield replace(job, rules=Rules(job.rules.scorer.mapped(Path(folder)), job.rules.limits))


def each_shard(
    job: Job, step: Step, shards: Sequence[Shard], workers: int, on_rows: Callable[[int], None]
) -> Iterator[Outcome]:
    """Yields shards as they finish. Workers take whole ones, or if those are few, only score."""
    if sys.platform == "win32":
        workers = min(workers, _MOST_WINDOWS_WORKERS)
    if workers == 1:
        yield from _one_by_one(job, step, shards, partial(map, job.scores), on_rows)
        return
    with _pool(job, workers) as pool:
        if len(shards) < workers:
            scoring = partial(ahead_in, pool, _scores, ahead=2 * workers)
            yield from _one_by_one(job, step, shards, scoring, on_rows)
            return
        finishing = as_completed([pool.submit(_whole, step, shard) for shard in shards])
        for done, future in enumerate(finishing):
            outcome, notices = future.result()
            for level, notice in notices:
                if level > logging.INFO or not done:  # Remarks on one shard hold for all.
                    log.log(level, "%s", notice)
            yield outcome


def _one_by_one(
    job: Job, step: Step, shards: Sequence[Shard], scoring: Scoring, on_rows: Callable[[int], None]
) -> Iterator[Outcome]:
    def counting(rows: Any) -> Iterator[pa.Table]:
        for table in scoring(rows):
            on_rows(len(table))
            yield table

    return (_tried(job, step, shard, counting) for shard in shards)


def _tried(job: Job, step: Step, shard: Shard, scoring: Scoring) -> Outcome:
    try:
        return Outcome(shard, step(job, shard, scoring), None)
    except (Error, OSError) as error:
        named = "" if shard.file.name in str(error) else f"{shard.file.name}: "
        return Outcome(shard, None, f"{named}{error}")


@contextmanager
def _pool(job: Job, workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context(START_METHOD)
    lifeline, our_end = context.Pipe(duplex=False)
    with (
        lifeline,
        our_end,
        ProcessPoolExecutor(workers, context, _start, (job, lifeline, our_end)) as pool,
    ):
        try:
            yield pool
        except BrokenProcessPool:
            raise QueryError(
                "A worker was killed, perhaps for want of memory. Run again to go on, with fewer "
                "`threads=`."
            ) from None
        except BaseException:
            our_end.close()
            raise


def _start(job: Job, lifeline: Connection, parents_end: Connection) -> None:
    def die_with_parent() -> None:
        with suppress(EOFError):
            lifeline.recv()
        os._exit(1)

    global _job
    _job = job
    parents_end.close()
    threading.Thread(target=die_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    log.handlers, log.propagate = [_notices], False


def _scores(rows: tuple[Texts, Texts]) -> pa.Table:
    return _job.scores(rows)


def _whole(step: Step, shard: Shard) -> tuple[Outcome, list[tuple[int, str]]]:
    _notices.flush()
    outcome = _tried(_job, step, shard, partial(map, _job.scores))
    return outcome, [(record.levelno, record.getMessage()) for record in _notices.buffer]
