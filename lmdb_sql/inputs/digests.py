"""What makes two inputs the same: not their format, their line ends or their blank lines."""

import hashlib
import json
from datetime import datetime
from typing import Any

from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.streams import unreadable


def file_digest(file: InputFile) -> str | None:
    """Of the bytes, and the options that choose text from them. No reader can change it."""
    if file.path is None:
        return None
    asked = file.options
    choices = [asked.input_format, asked.encoding, asked.lines, asked.text_column, asked.sheet]
    digest = hashlib.sha256(json.dumps(choices).encode())
    try:
        with file.path.open("rb") as stream:
            return hashlib.file_digest(stream, lambda: digest).hexdigest()
    except OSError as error:
        raise unreadable(file.name, error) from None


class Digest:
    """Of the text that was read."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, run: Passages) -> None:
        lines = run.texts
        if run.metadata:
            lines = [_row_content(*row) for row in zip(run.texts, run.metadata, strict=True)]
        self._hash.update("\n".join([*filter(None, lines), ""]).encode(errors="surrogatepass"))

    def __str__(self) -> str:
        return self._hash.hexdigest()


def row_digests(run: Passages) -> list[bytes]:
    rows = zip(run.texts, run.metadata or [{}] * len(run.texts), strict=True)
    contents = (_row_content(text, _without_zones(cells)) for text, cells in rows)
    encoded = (content.encode(errors="surrogatepass") for content in contents)
    return [hashlib.blake2b(content, digest_size=16).digest() for content in encoded]


def _without_zones(cells: dict[str, Any]) -> dict[str, Any]:
    """A database shows an instant in the zone of whoever asks."""
    return {
        name: cell.timestamp() if isinstance(cell, datetime) and cell.tzinfo else cell
        for name, cell in cells.items()
    }


def _row_content(text: str | None, cells: dict[str, Any]) -> str:
    others = (f"\0{name}={value}" for name, value in sorted(cells.items()) if value is not None)
    return "".join([(text or "").replace("\r\n", "\n"), *others])
