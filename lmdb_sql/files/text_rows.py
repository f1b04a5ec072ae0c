"""Rows as CSV, TSV, JSON or JSON Lines, written as they come."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

Rows = Iterable[Sequence[Any]]
Write = Callable[[str], object]

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


def rows_of(tables: Iterable["pa.Table"]) -> Iterator[Sequence[Any]]:
    for table in tables:
        for batch in table.to_batches(1000):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def write_delimited(write: Write, form: str, columns: Sequence[str], rows: Rows, raw: bool) -> int:
    """Returns the number of cells that were escaped."""
    escaped = 0

    def cell(value: Any) -> str:
        nonlocal escaped
        text = as_text(value)
        is_formula = isinstance(value, str) and _FORMULA.match(text)
        if raw or not is_formula or _NUMBER.fullmatch(text):
            return text
        escaped += 1
        return f"'{text}"

    writer = csv_writer(write, "," if form == "csv" else "\t")
    writer.writerows(map(cell, row) for row in chain([columns], rows))
    return escaped


def csv_writer(write: Write, separator: str, ending: str = "\n") -> Any:
    """The writer quotes a lone \\r only if its lines end in one, so that comes off afterwards."""
    file = SimpleNamespace(write=lambda line: write(line.removesuffix("\r\n") + ending))
    return csv.writer(file, delimiter=separator)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Adds its place to each name that is taken, until it is not."""
    distinct: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name}_{place}"
        distinct[name] = None
    return list(distinct)


def write_json(write: Write, form: str, columns: Sequence[str], rows: Rows) -> None:
    keys = distinct_names(columns)
    objects = (as_json(dict(zip(keys, row, strict=True))) for row in rows)
    if form == "jsonl":
        for line in objects:
            write(f"{line}\n")
        return
    write("[")
    for place, line in enumerate(objects):
        write(f",\n {line}" if place else line)
    write("]\n")


def _strict(value: Any) -> Any:
    """Converts a value to one that strict JSON can hold."""
    if isinstance(value, Decimal):
        if Decimal(repr(float(value))) != value and value.as_tuple().exponent != 0:
            return str(value)  # As a number, readers would round it.
        value = int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): _strict(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(inner) for inner in value]
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def as_json(value: Any) -> str:
    text = json.dumps(_strict(value), ensure_ascii=False)
    # JSON may leave these as they are, but a terminal obeys some, and others end a line.
    return re.sub("[\x7f-\x9f\u2028-\u202e]", lambda found: f"\\u{ord(found[0]):04x}", text)


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return as_json(value)
    return str(value if isinstance(value, str | int | float | Decimal) else _strict(value))
