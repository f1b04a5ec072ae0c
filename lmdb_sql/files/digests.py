"""What makes two inputs the same: not their format, their line ends or their blank lines."""

import hashlib
import json
from datetime import datetime
from hashlib import blake2b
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
    """What the digest of an input's text takes from a part of it."""
    lines = run.texts
    if run.metadata:
        lines = [_row_content(*row) for row in zip(run.texts, run.metadata, strict=True)]
    return "\n".join([*filter(None, lines), ""]).encode(errors="surrogatepass")


def with_weights(run: Passages, weights: list[int]) -> Passages:
    """Makes a weight part of its row's digests, so that the same row with another has changed."""
    rows = zip(run.metadata or [], weights, strict=True)
    metadata = [cells if weight == 1 else cells | {"\0weight": weight} for cells, weight in rows]
    return run._replace(metadata=metadata)


def row_digests(run: Passages) -> list[bytes]:
    """Of each row of a table, whatever the case of its header and the zone of its times."""
    rows = zip(run.texts, run.metadata or [{}] * len(run.texts), strict=True)
    contents = (_row_content(text, cells, is_plain=True) for text, cells in rows)
    encoded = (content.encode(errors="surrogatepass") for content in contents)
    return [blake2b(content, digest_size=16).digest() for content in encoded]


def _plain(cell: Any) -> Any:
    """A database shows an instant in the zone of whoever asks, and pandas may show 1 as 1.0."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.timestamp()
    if isinstance(cell, dict):
        return {name: _plain(inner) for name, inner in cell.items()}
    return list(map(_plain, cell)) if isinstance(cell, list) else cell


def _row_content(text: str | None, cells: dict[str, Any], is_plain: bool = False) -> str:
    content = (text or "").replace("\r\n", "\n")
    for name in sorted(cells, key=str.lower if is_plain else None):
        if (cell := cells[name]) is not None:
            content += f"\0{name.lower()}={_plain(cell)}" if is_plain else f"\0{name}={cell}"
    return content
