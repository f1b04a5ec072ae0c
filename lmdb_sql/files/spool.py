"""Parts of an input that wait in a file, so that a pipe is read once and memory stays flat."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from lmdb_sql.core.errors import StoreError


class Spool:
    def __init__(self, file: Path) -> None:
        self._file, self.parts = file, 0

    def add(self, part: pa.Table | list[Any]) -> None:
        try:
            with self._file.open("ab" if self.parts else "wb") as file:
                pickle.dump(part if isinstance(part, list) else None, file)
                if not isinstance(part, list):  # Pickled, a slice would bring all of its table.
                    with pa.ipc.new_stream(file, part.schema) as writer:
                        writer.write_table(part)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {self._file.parent.parent}: {error.strerror}. Free some space, "
                "or give another `temp_dir=`. Nothing was changed."
            ) from None
        self.parts += 1

    def __iter__(self) -> Iterator[Any]:
        with self._file.open("rb") as file:
            for _ in range(self.parts):
                rows = pickle.load(file)
                yield pa.ipc.open_stream(file).read_all() if rows is None else rows
