"""Classifies texts in batches, and compares the chosen labels with those that a file gives."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.fields import field_in
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.query.classifying import ClassifyOptions, require_group, tables_of
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.batches import batches
from lmdb_sql.text.passages import Passages

_CONFUSIONS_SHOWN = 10


def marked(backend: Backend, runs: Iterable[Passages], how: ClassifyOptions) -> Iterator[pa.Table]:
    """Yields the tables of `classified`, and then reports the accuracy if the rows had labels."""
    record = backend.record
    truths: deque[str | None] = deque()
    pairs: Counter[tuple[Any, str | None]] = Counter()

    def watching() -> Iterator[Passages]:
        for run in runs:
            rows = run.metadata or [{}] * len(run.texts)
            truths.extend(field_in(cells, record.options["by"]) for cells in rows)
            yield run

    for table in classified(backend, watching(), how):
        _, firsts = np.unique(table["row"].to_numpy(), return_index=True)
        for label in table["label"].take(firsts).to_pylist():
            if (truth := truths.popleft()) is not None:
                pairs[truth, label] += 1
        yield table
    if pairs:
        _report(record, pairs)


def _report(model: ModelRecord, pairs: Counter[tuple[Any, str | None]]) -> None:
    wrong = Counter({pair: times for pair, times in pairs.items() if pair[0] != pair[1]})
    right, texts = pairs.total() - wrong.total(), pairs.total()
    lines = [f"The accuracy is {right / texts:.1%}: {right:,} of {counted(texts, 'text')}."]
    for (truth, label), times in wrong.most_common(_CONFUSIONS_SHOWN):
        taken = "got no label" if label is None else f"taken for {label!r}"
        lines.append(f"{times:>9,}  {truth!r} {taken}")
    if others := sum(times for _, times in wrong.most_common()[_CONFUSIONS_SHOWN:]):
        lines.append(f"{others:>9,}  other confusions")
    log.info("%s", "\n".join(lines))
    known = {member.label for member in model.members}
    if new := sorted({truth for truth, _ in pairs} - known):
        log.warning(
            "The model has no member for %s, such as %r.", counted(len(new), "label"), new[0]
        )


def classified(
    backend: Backend, runs: Iterable[Passages], how: ClassifyOptions
) -> Iterator[pa.Table]:
    """Yields tables with `row`, which numbers the texts from 0, `text` and `how.columns`."""
    record, done = backend.record, 0
    require_group(record)
    for texts in batches(runs, record.tokenizer, order=1):
        yield from backend.ask(tables_of, texts, done, how)
        done += len(texts)
