"""Imports an ARPA file as a model."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.arpa.sections import Lines, Sections
from lmdb_sql.catalog import ModelRecord
from lmdb_sql.corpus.sources import storable
from lmdb_sql.corpus.tokenizers import HF_PREFIX, Tokenizer
from lmdb_sql.database.session import Session
from lmdb_sql.estimation.smoothers import IMPORTED
from lmdb_sql.estimation.storing import claim_name, new_storage, store_views
from lmdb_sql.inputs.streams import shown, text_chunks
from lmdb_sql.inputs.to_arrow import in_tasks, strings
from lmdb_sql.reporting import Progress, counted, log
from lmdb_sql.templates import render

_BATCH_CHARACTERS = 2**25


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
    sections = Sections(text_chunks(file, encoding), shown(file))
    sizes: dict[int, int] = {}
    for n, runs in groupby(sections, lambda lines: lines.n):
        if n > 1 and not sizes:
            break
        progress(f"Reading {n}-grams", 0.8 * sum(sizes.values()) / max(sum(sections.declared), 1))
        sizes[n] = _read_order(session, sections, n, runs)
    if not sizes:
        raise sections.fault(sections.last_number, "is reached without a single 1-gram")
    for n, declared in enumerate(sections.declared, 1):
        if sizes.get(n, 0) != declared:
            found = f"{sizes.get(n, 0):,} {n}-grams, but its header says {declared:,}"
            raise sections.fault(sections.last_number, f"ends a model with {found}")
        if n not in sizes:
            _read_order(session, sections, n, [])
    _report_oddities(session, shown(file), len(sections.declared), tokenizer)

    progress("Storing", 0.8)
    with session.transaction():
        if tokenizer.name.startswith(HF_PREFIX):
            from lmdb_sql.corpus import pieces

            tokenizer = pieces.fetch(session, tokenizer)
        options = {"file": storable(file)}
        order = len(sections.declared)
        model = ModelRecord(name, new_storage(), None, tokenizer, order, IMPORTED.name, options)
        store_views(session, model)


def _batches(runs: Iterable[Lines]) -> Iterator[pa.Table]:
    """At least one, if only to give a table its columns."""
    tables = [pa.table({"line_number": pa.arange(0, 0), "line": strings([])})]
    size = 0
    for _, first, text in runs:
        lines = pc.split_pattern(strings([text]), "\n").flatten()
        tables.append(
            pa.table({"line_number": pa.arange(first, first + len(lines)), "line": lines})
        )
        size += len(text)
        if size > _BATCH_CHARACTERS:
            yield pa.concat_tables(tables)
            tables, size = tables[:1], 0
    yield pa.concat_tables(tables)


def _read_order(session: Session, sections: Sections, n: int, runs: Iterable[Lines]) -> int:
    parse = render("arpa/parse.sql", n=n)
    # Unigrams wait as words, because they make the vocabulary that encodes the rest.
    table = "arpa_1" if n == 1 else f"encoded_{n}"
    select = parse if n == 1 else render("arpa/encode.sql", n=n, parsed=parse)
    size = 0
    for place, batch in enumerate(_batches(runs)):
        with session.holding("_lm_lines", in_tasks(batch)):
            start = f"insert into {table}" if place else f"create temporary table {table} as"
            size += session.value(f"{start} {select}")
    if n == 1:
        session.run(render("arpa/vocabulary.sql"))
        encode = render("arpa/encode.sql", n=1, parsed="from arpa_1")
        session.run(f"create temporary table encoded_1 as {encode}")
    for number, fault in session.rows(render("arpa/first_fault.sql", n=n)):
        raise sections.fault(number, fault)
    session.run(
        f"create temporary view backoff_form_{n} as"
        f" select * exclude (line_number, fault), 0 as raw_count from encoded_{n}"
    )
    return size


def _report_oddities(session: Session, name: str, order: int, tokenizer: Tokenizer) -> None:
    for (marker,) in session.rows("select word from model_words where is_missing order by word_id"):
        value = {"<s>": "-99", "</s>": "that of <unk>", "<unk>": "-100"}[marker]
        log.warning("%s has no %s. It is added, with the log probability %s.", name, marker, value)
    positive = sum(
        session.value(f"select count(*) from encoded_{n} where log10_prob > 0")
        for n in range(1, order + 1)
    )
    if positive:
        log.warning("%s has %s slightly above 0.", name, counted(positive, "log probability value"))
    if not tokenizer.keep_case and session.value(
        "select count(*) from model_words where word <> lower(word)"
    ):
        log.warning("%s has capitals, which lower-cased text never matches. See --keep-case.", name)
