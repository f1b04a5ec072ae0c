"""Runs a filter over all shards: once to find the cut-off for `keep`, and once to write."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import Progress, counted, part_of
from lmdb_sql.jobs.filter_job import Job
from lmdb_sql.jobs.filter_rules import Limit, Rules
from lmdb_sql.jobs.filter_shards import Shard
from lmdb_sql.jobs.filter_tallies import cut_off, distribution, funnel, new_tally
from lmdb_sql.jobs.filter_workers import Step, each_shard, shared

# Scoring takes about this share of a run with `keep`. Only the progress bar depends on it.
_SCORING_SHARE = 0.6


class Filtered(NamedTuple):
    rules: pa.Table
    """A row for each: rule, rows_in, rows_out, words_in and words_out."""
    cut_off: Limit | None
    """The `max_perplexity`, or with `against` the `min_ratio`, that held."""
    written: int
    skipped: int
    """How many shards an earlier run had finished."""
    distribution: pa.Table
    """A row for each bin of the score that ranks: its `low` and `high` ends, `kept`, `rejected`."""


class FilterRun:
    def __init__(self, shards: Sequence[Shard], workers: int) -> None:
        self._sizes = {shard.name: os.path.getsize(shard.file.name) + 1 for shard in shards}
        # The largest go first, or one worker would end with one while the others wait.
        self._shards = sorted(shards, key=lambda shard: -self._sizes[shard.name])
        self._workers, self._failures = workers, dict[str, str]()

    def run(self, job: Job, keep: float | None, progress: Progress) -> Filtered:
        tally, written = new_tally(), 0
        with ExitStack() as stack:
            for folder in job.folders:
                stack.enter_context(folder.in_use())
            job = stack.enter_context(shared(job, self._workers))
            if keep is not None:
                job = self._with_cut_off(job, keep, part_of(progress, 0, _SCORING_SHARE))
                progress = part_of(progress, _SCORING_SHARE, 1 - _SCORING_SHARE)
            for own_tally, was_written in self._each(job, Job.write, "Filtering", progress):
                written += was_written
                for name, counts in own_tally.items():
                    tally[name].update(counts)
        rules, done = job.rules, len(self._shards)
        if self._failures:
            failed = counted(len(self._failures), "shard")
            causes = "".join(f"\n{cause}" for _, cause in sorted(self._failures.items()))
            raise InputError(f"Could not filter {failed}; {done:,} finished.{causes}")
        limit, skipped = rules.limits.get(rules.ranking), done - written
        return Filtered(funnel(rules, tally), limit, written, skipped, distribution(rules, tally))

    def _with_cut_off(self, job: Job, keep: float, progress: Progress) -> Job:
        list(self._each(job, Job.rank, "Scoring", progress))
        tables = (table for shard in self._shards for table in job.saved_scores(shard))
        limits = job.rules.limits | {job.rules.ranking: cut_off(job.rules, tables, keep)}
        return replace(job, rules=Rules(job.rules.scorer, limits))

    def _each(self, job: Job, step: Step, doing: str, progress: Progress) -> Iterator[Any]:
        """Yields the step's result for each shard. A shard that fails takes no further step."""
        shards = self._shards
        total, done, size, rows = sum(self._sizes[shard.name] for shard in shards), 0, 0, 0

        def report(more_rows: int = 0) -> None:
            nonlocal rows
            rows += more_rows
            so_far = f", {counted(rows, 'row')}" if rows else ""
            progress(
                f"{doing}: {done:,} of {counted(len(shards), 'shard')}{so_far}", size / (total or 1)
            )

        report()
        for shard, result, failure in each_shard(job, step, shards, self._workers, report):
            done, size = done + 1, size + self._sizes[shard.name]
            report()
            if failure is None:
                yield result
            else:
                has_output = (job.output.path / shard.name).exists()
                self._failures[shard.name] = failure + " Its earlier output stays." * has_output
        self._shards = [shard for shard in shards if shard.name not in self._failures]
