"""Filters one shard: it scores the rows, and writes each to the folder where it belongs."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version

import pyarrow as pa

from lmdb_sql.files.digests import file_digest
from lmdb_sql.jobs import filter_tallies
from lmdb_sql.jobs.added_columns import names_of
from lmdb_sql.jobs.filter_folders import Folder
from lmdb_sql.jobs.filter_parquet_files import Write
from lmdb_sql.jobs.filter_rules import Rules
from lmdb_sql.jobs.filter_scorer import Texts
from lmdb_sql.jobs.filter_shards import Part, Shard
from lmdb_sql.jobs.filter_writing import writer
from lmdb_sql.store.frames import named_apart

Scoring = Callable[[Iterable[tuple[Texts, Texts]]], Iterable[pa.Table]]
"""Scores batches of texts and labels in order, either in this process or in a pool."""


@dataclass(frozen=True)
class Job:
    rules: Rules
    output: Folder
    rejected: Folder | None
    shows_scores: bool
    prefix: str

    @property
    def folders(self) -> list[Folder]:
        return [self.output, *filter(None, [self.rejected])]

    @property
    def _counts_repeats(self) -> bool:
        return self.shows_scores or "max_repeated" in self.rules.limits

    def scores(self, rows: tuple[Texts, Texts]) -> pa.Table:
        """Scores on one thread, because a run has a process for each core."""
        return self.rules.scorer.scores(*rows, self._counts_repeats, threads=1)

    def rank(self, shard: Shard, scoring: Scoring) -> None:
        """Saves the shard's scores, from which a cut-off is found, unless they are there."""
        identity = self._identity(shard, file_digest(shard.file))
        if self._has_scores(shard, identity):
            return
        schema = self.scores(([], [])).schema.with_metadata({"identity": identity})
        parts = shard.parts(self.rules.scorer.by)
        with (
            self.output.writing_own(shard, "arrow") as file,
            pa.ipc.new_stream(file, schema) as out,
        ):
            for table in scoring((part.texts, part.labels) for part in parts if part.texts):
                out.write_table(table)

    def saved_scores(self, shard: Shard) -> Iterator[pa.Table]:
        """Yields the table that `rank` saved for each part that has rows."""
        with pa.ipc.open_stream(pa.OSFile(str(self.output.own_file(shard, "arrow")))) as batches:
            yield from map(pa.table, batches)

    def write(self, shard: Shard, scoring: Scoring) -> tuple[filter_tallies.Tally, bool]:
        """Returns the shard's tally, and False if an earlier run had already written it."""
        identity = self._identity(shard, digest := file_digest(shard.file))
        fingerprint = _digest([identity, self.rules.limits, self.shows_scores, self.prefix])
        finished = [folder.finished(shard, fingerprint) for folder in self.folders]
        if all(finished):
            return finished[0], False
        tally = filter_tallies.new_tally()
        with ExitStack() as stack:
            writers = []
            for folder in self.folders:
                sink = stack.enter_context(folder.writing(shard, digest))
                writers.append(stack.enter_context(writer(shard, sink)))
            for part, scores in self._scored(shard, identity, scoring):
                reasons = self.rules.reasons(scores)
                filter_tallies.count(tally, self.rules, scores, reasons)
                shown = scores.select(self.rules.scorer.columns * self.shows_scores)
                self._write(writers[0], part, reasons.is_null(), shown)
                if self.rejected:
                    explained = shown.append_column("reason", reasons)
                    self._write(writers[1], part, reasons.is_valid(), explained)
        for folder in self.folders:
            folder.finish(shard, fingerprint, tally)
        return tally, True

    def _write(self, write: Write, part: Part, is_chosen: pa.Array, added: pa.Table) -> None:
        if added.num_columns:
            present = [] if part.original is None else names_of(part.original)
            names = named_apart(added.column_names, present, self.prefix)
            added = added.filter(is_chosen).rename_columns(names)
        write(part, is_chosen.to_pylist(), added)

    def _scored(
        self, shard: Shard, identity: str, scoring: Scoring
    ) -> Iterator[tuple[Part, pa.Table]]:
        parts = shard.parts(self.rules.scorer.by)
        if self._has_scores(shard, identity):
            tables = self.saved_scores(shard)
            return ((part, next(tables) if part.texts else self.scores(([], []))) for part in parts)
        waiting: deque[Part] = deque()

        def asked() -> Iterator[tuple[Texts, Texts]]:
            for part in parts:
                waiting.append(part)
                yield part.texts, part.labels

        return ((waiting.popleft(), table) for table in scoring(asked()))

    def _identity(self, shard: Shard, digest: str | None) -> str:
        """Returns a digest of all that the shard's scores depend on."""
        scorer = self.rules.scorer
        own = [digest, scorer.by == "source" and shard.file.name]
        return _digest([version("lmdb-sql"), own, scorer.identity, self._counts_repeats])

    def _has_scores(self, shard: Shard, identity: str) -> bool:
        file = str(self.output.own_file(shard, "arrow"))
        with suppress(OSError, pa.ArrowException), pa.ipc.open_stream(pa.OSFile(file)) as saved:
            return bool(saved.schema.metadata[b"identity"] == identity.encode())
        return False


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
