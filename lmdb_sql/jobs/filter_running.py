"""A whole run: perhaps a pass to find the cut-off, and then one that writes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import Progress, counted, part_of
from lmdb_sql.jobs import filter_tallies
from lmdb_sql.jobs.filter_job import Job
from lmdb_sql.jobs.filter_rules import Rules
from lmdb_sql.jobs.filter_shards import Shard
from lmdb_sql.jobs.filter_workers import Step, each_shard, shared

# Only the progress bar depends on it.
_SCORING_SHARE = 0.6


class FilterRun:
    def __init__(self, job: Job, shards: Sequence[Shard], workers: int) -> None:
        self.job, self._workers = job, workers
        # The largest first, or one worker would end with it while the others wait.
        self._sizes = {shard.name: os.path.getsize(shard.file.name) + 1 for shard in shards}
        self._shards = sorted(shards, key=lambda shard: -self._sizes[shard.name])
        self._failures: dict[str, str] = {}
        self.tally, self.written, self.skipped = filter_tallies.new_tally(), 0, 0

    def run(self, keep: float | None, progress: Progress) -> None:
        with ExitStack() as stack:
            for folder in self.job.folders:
                stack.enter_context(folder.in_use())
            self.job = stack.enter_context(shared(self.job, self._workers))
            if keep is not None:
                self._find_cut_off(keep, part_of(progress, 0, _SCORING_SHARE))
                progress = part_of(progress, _SCORING_SHARE, 1 - _SCORING_SHARE)
            for tally, was_written in self._each(Job.write, "Filtering", progress):
                self.written += was_written
                self.skipped += not was_written
                for name, counts in tally.items():
                    self.tally[name].update(counts)
        if self._failures:
            failed, done = counted(len(self._failures), "shard"), self.written + self.skipped
            causes = "".join(f"\n{cause}" for _, cause in sorted(self._failures.items()))
            raise InputError(f"Could not filter {failed}; {done:,} finished.{causes}")

    def _find_cut_off(self, keep: float, progress: Progress) -> None:
        list(self._each(Job.rank, "Scoring", progress))
        rules = self.job.rules
        tables = (table for shard in self._sound() for table in self.job.saved_scores(shard))
        limit = filter_tallies.cut_off(rules, tables, keep)
        self.job = replace(
            self.job, rules=Rules(rules.scorer, rules.limits | {rules.ranking: limit})
        )

    def _sound(self) -> list[Shard]:
        return [shard for shard in self._shards if shard.name not in self._failures]

    def _each(self, step: Step, doing: str, progress: Progress) -> Iterator[Any]:
        shards = self._sound()
        total, done, size, rows = sum(self._sizes[shard.name] for shard in shards), 0, 0, 0

        def report(more_rows: int = 0) -> None:
            nonlocal rows
            rows += more_rows
            so_far = f", {counted(rows, 'row')}" if rows else ""
            progress(
                f"{doing}: {done:,} of {counted(len(shards), 'shard')}{so_far}", size / (total or 1)
            )

        report()
        for shard, result, failure in each_shard(self.job, step, shards, self._workers, report):
            done, size = done + 1, size + self._sizes[shard.name]
            report()
            if failure is None:
                yield result
            else:
                has_output = (self.job.output.path / shard.name).exists()
                self._failures[shard.name] = failure + " Its earlier output stays." * has_output
