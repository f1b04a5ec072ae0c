"""What `lmplz` does, through a temporary store."""

import re
from pathlib import Path

import duckdb

from lmdb_sql.corpus import importing
from lmdb_sql.database.settings import Settings, bytes_in
from lmdb_sql.database.versions import opened
from lmdb_sql.errors import UsageError
from lmdb_sql.estimation.settings import Training
from lmdb_sql.outputs.guard import guarded
from lmdb_sql.reporting import Progress
from lmdb_sql.store import Store

# DuckDB's default limit is this share of the memory that the process may use.
_DUCKDB_SHARE = 0.8


def memory_limit(size: str) -> str:
    """From the notation of GNU sort, in which a bare number is kibibytes."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(%|b|[KMGT]?)B?", size, re.IGNORECASE)
    if not found:
        raise UsageError(f"-S takes a size such as 4G, 500M or 50%, not {size!r}.")
    if found[2] == "%":
        with duckdb.connect() as probe:
            [(default,)] = probe.execute("select current_setting('memory_limit')").fetchall()
        unit = bytes_in(default) / _DUCKDB_SHARE / 100
    else:
        unit = 1024 ** "BKMGT".index(found[2].upper() or "K")
    return f"{int(float(found[1]) * unit)} bytes"


def estimate_arpa(
    folder: Path,
    memory: str | None,
    text: str,
    arpa: str,
    order: int,
    prune: str | None,
    encoding: str,
    progress: Progress,
) -> None:
    Training(order, prune=prune)  # Refuses bad options before the text is read.
    database = opened(folder / "estimate.duckdb", Settings(memory_limit=memory or None), True)
    with Store(database) as store:
        guarded(arpa, database, text)
        reading: dict[str, str | None] = {"input_format": "text", "encoding": encoding}
        destination = importing.Destination(None, "whitespace", None, counts_blank_lines=True)
        importing.import_files(database, text, reading, destination, progress)
        store.train(order=order, prune=prune, progress=progress).export_arpa(arpa)
