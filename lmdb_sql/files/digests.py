"""What makes two inputs the same: not their format, their line ends or their blank lines."""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime
from itertools import repeat
from typing import Any

from lmdb_sql.files.reading import InputFile
from lmdb_sql.files.streams import unreadable
from lmdb_sql.text.passages import Passages


def file_digest(file: InputFile, weight_column: str | None = None) -> str | None:
    """Of the bytes, and the options that choose text from them. No reader can change it."""
    if file.path is None:
        return None
    asked = file.options
    choices = [asked.input_format, asked.encoding, asked.lines, asked.text_column, asked.sheet]
    if weight_column is not None:
        choices.append(weight_column.lower())
    digest = hashlib.sha256(json.dumps(choices).encode())
    try:
        with file.path.open("rb") as stream:
            return hashlib.file_digest(stream, lambda: digest).hexdigest()
    except OSError as error:
        raise unreadable(file.name, error) from None


def content_of(run: Passages) -> bytes:
    """Returns what the digest of an input's text takes from a part of it."""
    lines = _contents(run, is_plain=False) if run.metadata else run.texts
    return "\n".join([*filter(None, lines), ""]).encode(errors="surrogatepass")


def row_digests(run: Passages) -> list[bytes]:
    """Digests each row of a table, whatever the case of its header and the zone of its times."""
    encoded = (content.encode(errors="surrogatepass") for content in _contents(run, is_plain=True))
    return [hashlib.blake2b(content, digest_size=16).digest() for content in encoded]


def _plain(cell: Any) -> Any:
    """A database shows an instant in the zone of whoever asks, and pandas may show 1 as 1.0."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.timestamp()
    if isinstance(cell, dict):
        return {name: _plain(inner) for name, inner in cell.items()}
    return list(map(_plain, cell)) if isinstance(cell, list) else cell


def _contents(run: Passages, is_plain: bool) -> Iterator[str]:
    for text, cells in zip(run.texts, run.metadata or repeat({}), strict=False):
        content = (text or "").replace("\r\n", "\n")
        for name in sorted(cells, key=str.lower if is_plain else None):
            if (cell := cells[name]) is not None:
                content += f"\0{name.lower()}={_plain(cell)}" if is_plain else f"\0{name}={cell}"
        yield content
