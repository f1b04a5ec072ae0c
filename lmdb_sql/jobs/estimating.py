"""Estimates an ARPA file from a text as `lmplz` does, through a temporary store."""

import re
from pathlib import Path
from typing import Any

import duckdb

from lmdb_sql.build.arpa_writing import check_arpa_name
from lmdb_sql.build.lmplz_settings import LmplzTraining
from lmdb_sql.build.training import train
from lmdb_sql.build.word_lists import fields_in
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import Progress
from lmdb_sql.corpus import importing
from lmdb_sql.corpus.guard import guarded
from lmdb_sql.db.connection import Database
from lmdb_sql.db.settings import Settings, bytes_in
from lmdb_sql.files.reading import read_files
from lmdb_sql.files.streams import STDIN, shown
from lmdb_sql.store.store import Store
from lmdb_sql.store.versions import opened
from lmdb_sql.text.passages import Passages, ReadOptions

# DuckDB's default limit is this share of the memory that the process may use.
_DUCKDB_SHARE = 0.8
_MARKER = re.compile(r"(?<![^ \t])(<s>|</s>|<unk>)(?![^ \t])")


def memory_limit(size: str) -> str:
    """Reads a size in the notation of GNU sort, in which a bare number is kibibytes."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(%|b|[KMGT]?)B?", size, re.IGNORECASE)
    if not found:
        raise UsageError(f"`memory=` takes a size such as 4G, 500M or 50%, not {size!r}.")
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
    progress: Progress,
    *,
    text: str,
    arpa: str,
    encoding: str,
    skip_symbols: bool,
    limit_vocab_file: str | None,
    **flags: Any,
) -> None:
    """`flags` are the fields of `LmplzTraining`."""
    if text == limit_vocab_file == STDIN:
        raise UsageError("Standard input is the text. Give `limit_vocab_file=` a file.")
    allowed_words = _words_in(limit_vocab_file, encoding) if limit_vocab_file else None
    settings = LmplzTraining(allowed_words=allowed_words, **flags)
    database = opened(folder / "estimate.duckdb", Settings(memory_limit=memory or None), True)
    with Store(database) as store:
        guarded(arpa, database, filter(None, [text, limit_vocab_file]))
        check_arpa_name(arpa)
        _import(database, text, encoding, skip_symbols, progress)
        with database.writing() as session:
            name = train(database, session, settings, None, None, False, progress)
        store.model(name).export_arpa(arpa)


def _words_in(name: str, encoding: str) -> frozenset[str]:
    return frozenset(word for words in fields_in(name, encoding).values() for word in words)


def _import(
    database: Database, text: str, encoding: str, skips_markers: bool, progress: Progress
) -> None:
    reading = ReadOptions("text", encoding)
    destination = importing.Destination(None, "whitespace", None, counts_blank_lines=True)
    if skips_markers:
        progress(f"Reading {shown(text)}", None)
        runs = map(_without_markers, read_files(text, reading, database.path, False))
        importing.import_object(database, shown(text), runs, destination)
    else:
        importing.import_files(database, text, reading, destination, progress)


def _without_markers(run: Passages) -> Passages:
    lines = [_MARKER.sub("", line) if line and "<" in line else line for line in run.texts]
    return run._replace(texts=lines)
