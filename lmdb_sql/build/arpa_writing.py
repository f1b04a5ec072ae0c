"""Exports a model as an ARPA file, strict enough for every reader."""

import os
from collections import Counter
from itertools import pairwise
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.build import drafts
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import StrPath
from lmdb_sql.core.records import ModelRecord, require_arpa_rule
from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import first_word, render
from lmdb_sql.db.session import Session
from lmdb_sql.files.formats import INPUT_FORMATS
from lmdb_sql.files.reading import suffix_of
from lmdb_sql.files.streams import COMPRESSION_SUFFIXES

_LINES_AT_ONCE = 2_500_000
_KENLM_MAX_ORDER = 6
_KENLM_SUFFIXES = {"bin", "binary", "klm", "kenlm", "mmap", "probing", "trie"}
_OTHER_SUFFIXES = {
    *INPUT_FORMATS.keys() - {"text", "kaldi"},
    *(suffix[1:] for suffix in COMPRESSION_SUFFIXES),
    *("7z", "lz4", "tar", "tgz", "zip"),
    *("carpa", "counts", "dmp", "fst"),
    *("arrow", "db", "duckdb", "npz", "onnx", "pickle", "pkl", "pt", "safetensors", "sqlite"),
}


def check_arpa_name(file: StrPath) -> None:
    """Refuses a name under which other programs would expect another format."""
    suffix = suffix_of(os.fspath(file))
    if suffix in _KENLM_SUFFIXES | _OTHER_SUFFIXES:
        advice = " KenLM's build_binary makes its binary format from that file."
        raise UsageError(
            f"The name {file} promises another format, but the model is written as ARPA text. "
            "End it in .arpa, or in .arpa.gz, .arpa.bz2, .arpa.xz or .arpa.zst."
            f"{advice if suffix in _KENLM_SUFFIXES else ''}"
        )


def export_arpa(session: Session, model: ModelRecord, sink: IO[bytes]) -> None:
    require_arpa_rule(model, "written as ARPA")
    storage = model.schema
    spaced = f"select word from {storage}.vocabulary where regexp_matches(word, ?) limit 1"
    for (word,) in session.rows(spaced, r"[ \t\r\n\x00]"):
        raise UsageError(f"ARPA separates words by spaces, so it cannot hold the word {word!r}.")
    counts = Counter(dict(enumerate(model.own_ngrams, 1)))
    if model.is_group:
        select = f"from {storage}.wide_ngrams where member_id = $id"
        session.run(f"create temporary table exported as {select}", id=model.member_id)
    elif model.is_trained:
        session.run(f"create temporary view exported as from {storage}.wide_ngrams")
    else:
        _find_missing_parts(session, model)
        session.run(render("build/arpa/exported.sql", storage=storage))
        counts.update(dict(session.rows("select n, count(*) from missing group by n")))
    orders = range(1, model.order + 1)
    sink.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % (n, counts[n]) for n in orders))
    for n in orders:
        sink.write(b"\n\\%d-grams:\n" % n)
        select = render("build/arpa/lines.sql", storage=storage, order=model.order, n=n)
        for low, end in pairwise(_cuts(session, n, counts[n])):
            for lines in session.arrow(select, {"low": low, "high": end - 1})["line"].chunks:
                whole = pa.ListArray.from_arrays([0, len(lines)], lines)
                sink.write(pc.binary_join(whole, "")[0].as_buffer())
    sink.write(b"\n\\end\\\n")
    if model.order > _KENLM_MAX_ORDER:
        log.warning(
            "The model has order %d, and KenLM's usual build loads only orders up to %d. "
            "Build KenLM with KENLM_MAX_ORDER=%d to use it there.",
            model.order,
            _KENLM_MAX_ORDER,
            model.order,
        )


def _cuts(session: Session, n: int, size: int) -> list[int]:
    """Returns the ids of first words that cut an order into parts that fit in memory."""
    parts = -(-size // _LINES_AT_ONCE)
    select = f"select approx_quantile({first_word(n)}, $shares::float[]) from exported where n = $n"
    shares = [part / parts for part in range(1, parts)]
    cuts = session.value(select, shares=shares, n=n) if shares else []
    return sorted({0, *cuts, 2**31})


def _find_missing_parts(session: Session, model: ModelRecord) -> None:
    session.run(drafts.draft_sql("copy_model", model.order, storage=model.schema))
    drafts.add_prefixes(session, model.order, adds_suffixes=True)
    session.run(
        "create temporary table missing as from numbered where id >= $stored",
        stored=sum(model.ngrams),
    )
    session.run(f"create temporary table added as {drafts.lookup_sql(model, 'missing')}")
