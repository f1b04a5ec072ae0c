"""JSON Lines, and JSON files that hold a list of records."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import log
from lmdb_sql.files.nested import is_chat
from lmdb_sql.files.streams import shown, text_lines, whole_text
from lmdb_sql.files.tables import names_text, passages
from lmdb_sql.text.passages import MAX_LINE_LENGTH, MAX_NESTING, Passages, ReadOptions, Row

_DECODER = json.JSONDecoder(strict=False)
_NEXT_VALUE = re.compile(r"\S")


def read_json_lines(name: str, options: ReadOptions) -> Iterator[Passages]:
    lines = text_lines(name, options.encoding)
    remedy = " For one list of records, give `input_format='json'`."
    return parse_json_lines(lines, shown(name), options, remedy)


def parse_json_lines(
    lines: Iterable[str], name: str, options: ReadOptions, remedy: str = ""
) -> Iterator[Passages]:
    rows = (
        _row(value, number, name, options)
        for number, line in enumerate(lines, 1)
        for value in _values(line, name, number, remedy)
    )
    return passages(rows, name, options)


def read_json(name: str, options: ReadOptions) -> Iterator[Passages]:
    remedy = "JSON Lines has no such limit: convert it, or give `input_format='jsonl'`."
    text = whole_text(name, options.encoding, MAX_LINE_LENGTH, remedy)
    values = list(_values(text, shown(name), 1))
    records = _records(values[0], shown(name), options) if len(values) == 1 else values
    rows = (_row(record, place, shown(name), options) for place, record in enumerate(records, 1))
    yield from passages(rows, shown(name), options)


def _values(text: str, name: str, first_line: int, remedy: str = "") -> Iterator[Any]:
    end = 0
    while start := _NEXT_VALUE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name} is not valid JSON at line {first_line + error.lineno - 1:,}, column "
                f"{error.colno:,}: {error.msg}. In JSON Lines, each record is on one line.{remedy}"
            ) from None
        except RecursionError:
            raise _too_deep(name) from None
        except ValueError as error:
            raise InputError(f"{name} cannot be read at line {first_line:,}: {error}") from None
        yield value


def _records(document: Any, name: str, options: ReadOptions) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        column = options.text_column
        names = (column, column and column.partition(".")[0])
        texts = [key for key in document if any(names_text(key, name) for name in names)]
        lists = [key for key, value in document.items() if isinstance(value, list)]
        # Web services answer {"data": [...]}. But a list may also be just the tags of one record.
        if not texts and len(lists) == 1 and (column or not is_chat(document[lists[0]])):
            records: list[Any] = document[lists[0]]
            if len(document) == 1 or all(isinstance(record, dict) for record in records):
                log.info("Reading the list %r of %s.", lists[0][:40], name)
                return records
    return [document]


def _row(record: Any, number: int, name: str, options: ReadOptions) -> Row:
    if record is None or isinstance(record, str):
        return Row(number, {options.text_column or "text": record})
    if is_chat(record):
        record = {"messages": record}
    if not isinstance(record, dict):
        raise InputError(
            f"Record {number:,} of {name} is of type {type(record).__name__}. Each must be an "
            'object such as {"text": "…"}, or a string.'
        )
    level: list[Any] = [record]
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
        if not level:
            return Row(number, record)
    raise _too_deep(name)


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} has a record nested more than {MAX_NESTING} deep. Flatten it.")
