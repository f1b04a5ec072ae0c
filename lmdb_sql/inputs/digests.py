"""What makes two inputs the same: not their format, their line ends or their blank lines."""

import hashlib
from typing import Any

from lmdb_sql.inputs.passage import Passages


class Digest:
    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, run: Passages) -> None:
        lines = run.texts
        if run.metadata:
            lines = [_row_content(*row) for row in zip(run.texts, run.metadata, strict=True)]
        self._hash.update("\n".join([*filter(None, lines), ""]).encode(errors="surrogatepass"))

    def __str__(self) -> str:
        return self._hash.hexdigest()


def _row_content(text: str | None, cells: dict[str, Any]) -> str:
    others = (f"\0{name}={value}" for name, value in sorted(cells.items()) if value is not None)
    return "".join([(text or "").replace("\r\n", "\n"), *others])
