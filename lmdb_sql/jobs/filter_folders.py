"""A folder of filtered shards. A hidden one within it says which are ours, and which are done."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal

from lmdb_sql.core.errors import StoreLockedError, UsageError
from lmdb_sql.core.options import DEFAULT_WAIT, StrPath
from lmdb_sql.db.failures import patiently
from lmdb_sql.files.digests import file_digest
from lmdb_sql.files.streams import compression_of
from lmdb_sql.files.writing import through_draft
from lmdb_sql.jobs.filter_shards import Shard


class Folder:
    def __init__(self, path: StrPath, role: Literal["kept", "rejected"]) -> None:
        self.path, self._role = Path(path).resolve(), role
        self._state = self.path / ".lmdb-sql"
        self._drafts = self._state / "drafts"

    def check(self, shards: Sequence[Shard], others: Sequence[Path]) -> None:
        """`others` are the folders that are read, or written by the same run."""
        for other in others:
            if self.path.is_relative_to(other) or other.is_relative_to(self.path):
                raise UsageError(f"{self.path} and {other} overlap. Name a folder apart from it.")
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"{self.path} is a file. Name a folder.")
        inputs = {shard.file.path for shard in shards}
        for shard in shards:
            target = self.path / shard.name
            if target.resolve() in inputs:
                raise UsageError(
                    f"{target} is an input, and is not overwritten. Name another folder."
                )
            if os.path.lexists(target) and (origin := self._other_origin(shard)):
                raise UsageError(
                    f"{target} is {origin}, and is not overwritten. Name another folder."
                )

    def _other_origin(self, shard: Shard) -> str | None:
        """Says where an output is from, unless its input had this shard's path or its bytes."""
        note = self._note_of(shard)
        if not note:
            return "not from a filter"
        is_same = note["input"] == str(shard.file.path) or note["digest"] == file_digest(shard.file)
        return None if is_same else f"from another input, {note['input']}"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._state.mkdir(parents=True, exist_ok=True)
        with (self._state / "lock").open("w") as lock:
            patiently(lambda: self._lock(lock), DEFAULT_WAIT)
            self._drafts.mkdir(exist_ok=True)
            try:
                self._take_role()
                yield
            finally:
                shutil.rmtree(self._drafts, ignore_errors=True)

    def _lock(self, file: IO[str]) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StoreLockedError(f"Another filter is writing to {self.path}.") from None

    def _take_role(self) -> None:
        """Earlier outputs outlast a run, so a folder that served both roles would mix them."""
        record = self._state / "role"
        earlier = record.read_text(errors="replace") if record.exists() else None
        if earlier == self._role:
            return
        if earlier and any(
            file.is_file() and self._state not in file.parents for file in self.path.rglob("*")
        ):
            parameter = "output" if self._role == "kept" else "rejected"
            raise UsageError(
                f"{self.path} holds the rows that an earlier run {earlier}. Empty it, or give "
                f"`{parameter}=` another folder."
            )
        with through_draft(self._drafts / record.name, record) as file:
            file.write(self._role.encode())

    def own_file(self, shard: Shard, kind: str) -> Path:
        return self._state / f"{hashlib.sha256(os.fsencode(shard.name)).hexdigest()[:24]}.{kind}"

    def writing_own(self, shard: Shard, kind: str) -> AbstractContextManager[IO[bytes]]:
        file = self.own_file(shard, kind)
        return through_draft(self._drafts / file.name, file)

    def finished(self, shard: Shard, fingerprint: str) -> Any:
        """Returns the shard's tally if it was written from the same input in the same way."""
        note = self._note_of(shard)
        with suppress(OSError):
            if self._done(shard, fingerprint).items() <= note.items():
                return note["tally"]
        return None

    def writing(self, shard: Shard, digest: str | None) -> AbstractContextManager[IO[bytes]]:
        """Notes the output as ours, but unfinished. Any earlier one stays until it is whole."""
        self._note(shard, {"input": str(shard.file.path), "digest": digest})
        target, draft = self.path / shard.name, self._drafts / self.own_file(shard, "rows").name
        target.parent.mkdir(parents=True, exist_ok=True)
        return through_draft(draft, target, compression_of(shard.file.name))

    def finish(self, shard: Shard, fingerprint: str, tally: object) -> None:
        self._note(shard, self._note_of(shard) | self._done(shard, fingerprint) | {"tally": tally})

    def _done(self, shard: Shard, fingerprint: str) -> dict[str, object]:
        size = (self.path / shard.name).stat().st_size
        return {"fingerprint": fingerprint, "role": self._role, "size": size}

    def _note_of(self, shard: Shard) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self.own_file(shard, "json").read_bytes()))
        return {}

    def _note(self, shard: Shard, note: dict[str, object]) -> None:
        with self.writing_own(shard, "json") as file:
            file.write(json.dumps(note).encode())
