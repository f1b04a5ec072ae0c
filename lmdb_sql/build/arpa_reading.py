"""Imports an ARPA file as a model."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from lmdb_sql.build.arpa_fields import fields_of
from lmdb_sql.build.arpa_sections import SectionLines, Sections
from lmdb_sql.build.storing import claim_name, new_storage, store_views
from lmdb_sql.core.parallel import in_batches, map_ahead
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, counted, log
from lmdb_sql.core.smoothers import IMPORTED
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.session import Session
from lmdb_sql.files.places import places_of
from lmdb_sql.files.streams import numbered_chunks, shown, storable

_BATCH_CHARACTERS = 2**23
_MOST_WORKERS = 4


class _Summary(NamedTuple):
    """Holds one order's row of `build/arpa/screen.sql`, and the lines that only repeat </s>."""

    size: int
    positives: int
    first_odd_weight: int | None
    is_suspect: bool
    dropped_lines: list[int]


def import_arpa(
    session: Session,
    file: str,
    name: str,
    tokenizer: Tokenizer,
    encoding: str,
    may_replace: bool,
    progress: Progress,
) -> None:
    claim_name(session, name, may_replace)
    sections = Sections(numbered_chunks(file, encoding), shown(file))
    orders: dict[int, _Summary] = {}
    for n, runs in groupby(sections, lambda lines: lines.n):
        if n > 1 and not orders:
            break
        done = sum(order.size for order in orders.values())
        progress(f"Reading {n}-grams", 0.8 * done / max(sum(sections.declared), 1))
        orders[n] = _read_order(session, sections, n, runs)
    if not orders:
        raise sections.fault(sections.last_number, "is reached without a single 1-gram")
    for n, declared in enumerate(sections.declared, 1):
        if n not in orders:
            orders[n] = _read_order(session, sections, n, [])
        if (size := orders[n].size + len(orders[n].dropped_lines)) != declared:
            found = f"{size:,} {n}-grams, but its header says {declared:,}"
            raise sections.fault(sections.last_number, f"ends a model with {found}")
    report_words(session, shown(file), tokenizer)
    _report_oddities(session, shown(file), list(orders.values()))
    store_imported(session, file, name, tokenizer, len(sections.declared), progress)


def store_imported(
    session: Session, file: str, name: str, tokenizer: Tokenizer, order: int, progress: Progress
) -> None:
    """Stores the model that the session has as `model_words`, `unigrams` and `parsed_<n>`."""
    progress("Storing", 0.8)
    for n in range(1, order + 1):
        source = f"parsed_{n}" if n > 1 else "unigrams"
        session.run(f"create temp view backoff_form_{n} as select *, 0 as raw_count from {source}")
    with session.transaction():
        if tokenizer.has_pieces:
            from lmdb_sql.corpus import definitions

            tokenizer = definitions.fetch(session, tokenizer)
        options = {"file": storable(file)}
        if os.path.isfile(file):
            options["place"] = places_of(Path(file).resolve(), None)[0]
        model = ModelRecord(name, new_storage(), None, tokenizer, order, IMPORTED, options)
        store_views(session, model)


def _tables(session: Session, n: int, runs: Iterable[SectionLines]) -> Iterator[pa.Table]:
    """Cuts each batch of lines into fields, on threads that work a little ahead of the caller."""
    file_words, limit = None, _BATCH_CHARACTERS
    if n > 1:  # Unigrams stay words, because they make the vocabulary that encodes the rest.
        words = session.arrow("select file_word from model_words order by word_id")["file_word"]
        file_words = words.cast(pa.large_string()).combine_chunks()
        limit = max(limit, 8 * file_words.nbytes)  # Each batch hashes the vocabulary.
    workers = min(session.setting("threads"), _MOST_WORKERS)
    cut = partial(fields_of, n, file_words=file_words)
    return map_ahead(
        cut, in_batches(runs, lambda run: len(run.text), limit), workers, ahead=workers
    )


def _read_order(
    session: Session, sections: Sections, n: int, runs: Iterable[SectionLines]
) -> _Summary:
    for fields in _tables(session, n, runs):
        with session.holding("_lm_fields", fields):
            session.add_to(f"fields_{n}", "from _lm_fields")
    session.run(render("build/arpa/parse.sql", n=n))
    dropped = session.rows(render("build/arpa/drop_repeated_ends.sql")) if n == 1 else []
    [row] = session.rows(
        render("build/arpa/screen.sql", n=n), is_highest=n == len(sections.declared)
    )
    summary = _Summary._make([*row, [number for (number,) in dropped]])
    if summary.is_suspect:
        for number, fault in session.rows(render("build/arpa/first_fault.sql", n=n)):
            raise sections.fault(number, fault)
    if n == 1:
        session.run(render("build/arpa/vocabulary.sql"))
    return summary


def report_words(session: Session, name: str, tokenizer: Tokenizer) -> None:
    """Warns of missing markers, and of words that the tokenizer never gives."""
    for (marker,) in session.rows("select word from model_words where is_missing order by word_id"):
        value = {"<s>": "-99", "</s>": "that of <unk>", "<unk>": "-100"}[marker]
        log.warning("%s has no %s. It is added, with the log probability %s.", name, marker, value)
    if not tokenizer.keep_case and session.value(
        "select count(*) from model_words where word <> lower(word)"
    ):
        log.warning(
            "%s has capitals, which lower-cased text never matches. See `keep_case=True`.", name
        )


def _report_oddities(session: Session, name: str, orders: list[_Summary]) -> None:
    if repeats := orders[0].dropped_lines:
        log.warning(
            "Line %s of %s repeats </s>, as after the patch in recipes for wav2vec2. As in KenLM, "
            "only the first counts, with the log probability %g. The file needs no such patch.",
            f"{min(repeats):,}",
            name,
            session.value("select log10_prob from model_words where word = '</s>'"),
        )
    if positive := sum(order.positives for order in orders):
        log.warning("%s has %s slightly above 0.", name, counted(positive, "log probability value"))
    if lines := [order.first_odd_weight for order in orders if order.first_odd_weight]:
        log.warning(
            "Line %s of %s ends in a back-off weight that is huge, or at the highest order. If "
            "that is part of a word with a space in it, correct the file and import it again.",
            f"{min(lines):,}",
            name,
        )
