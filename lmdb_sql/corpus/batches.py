"""Texts that are asked about, in batches for SQL."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from lmdb_sql.catalog.tokenizers import Tokenizer
from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.to_arrow import in_tasks, strings
from lmdb_sql.parallel import in_batches
from lmdb_sql.templates import ROOT

# Each batch scans the model, so batches are as large as memory comfortably allows.
BATCH_TOKENS = 1_250_000


def batches(
    runs: Iterable[Passages], tokenizer: Tokenizer, order: int
) -> Iterator[list[str | None]]:
    """At least one. A token brings columns for each order, so high orders get less text."""
    limit = BATCH_TOKENS * min(1, 5 / order) * tokenizer.characters_per_token
    texts = (text for run in runs for text in run.texts)
    return in_batches(texts, lambda text: len(text or "") + 5, limit)


def numbered(
    codec: Codec,
    texts: list[str | None],
    first: int = 0,
    bos: bool = True,
    eos: bool = True,
    member_id: int = ROOT,
) -> pa.Table:
    """Texts as `tokenizers/sequences.sql` takes them."""
    size = len(texts)
    columns = [pa.arange(first, first + size), strings(codec.texts(texts))]
    columns += [pa.repeat(bool(bos), size), pa.repeat(bool(eos), size)]
    columns += [pa.repeat(pa.scalar(member_id, pa.int32()), size)]
    return in_tasks(pa.table(columns, ["text_id", "passage", "has_bos", "has_eos", "member_id"]))
