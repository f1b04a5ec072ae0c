"""Texts that are asked about, in batches for SQL."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

import pyarrow as pa

from lmdb_sql.core.constants import ROOT
from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.text.arrow import in_tasks, strings
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.passages import Passages

# Each batch scans the model, so batches are as large as memory comfortably allows.
BATCH_TOKENS = 1_250_000


def batches(
    runs: Iterable[Passages], tokenizer: Tokenizer, order: int
) -> Iterator[list[str | None]]:
    """At least one. A token brings columns for each order, so high orders get less text."""
    limit = BATCH_TOKENS * min(1, 5 / order) * tokenizer.characters_per_token
    sized = (part for run in runs for part in _parts(run.texts, limit))
    for parts in in_batches(sized, itemgetter(1), limit):
        yield list(chain.from_iterable(texts for texts, _ in parts))


def _parts(texts: list[str | None], limit: float) -> Iterator[tuple[list[str | None], int]]:
    """With their sizes. A run is taken whole, unless it is a good part of a batch."""
    size = sum(map(len, filter(None, texts))) + 5 * len(texts)
    if size < limit / 4:
        yield texts, size
    else:
        yield from (([text], len(text or "") + 5) for text in texts)


def numbered(
    codec: Codec,
    texts: list[str | None],
    first: int = 0,
    bos: bool = True,
    eos: bool = True,
    member_id: int = ROOT,
) -> pa.Table:
    """Texts as `text/sequences.sql` takes them."""
    size = len(texts)
    columns = [pa.arange(first, first + size), strings(codec.texts(texts))]
    columns += [pa.repeat(bool(bos), size), pa.repeat(bool(eos), size)]
    columns += [pa.repeat(pa.scalar(member_id, pa.int32()), size)]
    return in_tasks(pa.table(columns, ["text_id", "passage", "has_bos", "has_eos", "member_id"]))
