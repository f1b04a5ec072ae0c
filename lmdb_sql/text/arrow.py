"""Passages as Arrow columns."""

import json
import math
from collections.abc import Sequence
from datetime import date, time
from typing import Any

import pyarrow as pa

from lmdb_sql.text.strings import whole_characters


def strings(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        # JSON can spell half a character, as when a post is cut inside an emoji.
        return pa.array([text and whole_characters(text) for text in texts], pa.large_string())


def in_tasks(table: pa.Table) -> pa.Table:
    """Cuts a table into batches of DuckDB's vector size, because a thread takes whole batches."""
    return pa.Table.from_batches(table.combine_chunks().to_batches(2048), table.schema)


def as_json(metadata: dict[str, Any]) -> str:
    try:
        return _ENCODER.encode(metadata)
    except ValueError:
        return _ENCODER.encode(_finite(metadata))


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)
