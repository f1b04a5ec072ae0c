"""Counts from the text itself, with no model."""

import re
from typing import TYPE_CHECKING

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MAX_ORDER, check_integer, check_text
from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.definitions import codec_of
from lmdb_sql.corpus.grouping import check_grouping, select_groups, with_group_name
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.db.catalog import find_corpus
from lmdb_sql.db.session import Session
from lmdb_sql.text.codecs import Codec

if TYPE_CHECKING:
    import pyarrow as pa


def count_phrase(session: Session, phrase: str, corpus_name: str | None, where: str | None) -> int:
    corpus = find_corpus(session, corpus_name)
    select_text(session, corpus, where)
    statement = render("corpus/count_phrase.sql", tokenizer=corpus.tokenizer.schema)
    codec = codec_of(session, corpus.tokenizer)
    count = int(session.value(statement, phrase=codec.patterns([check_phrase(phrase)])[0]))
    explain_matching(session, codec, phrase, count)
    return count


def check_phrase(phrase: str) -> str:
    if not check_text("The phrase", phrase).strip():
        raise UsageError("The phrase is empty. Give at least one word.")
    return phrase


def explain_matching(session: Session, codec: Codec, phrase: str, hits: int) -> None:
    """Says so where a phrase is not matched as it reads."""
    spaced, last = f" {phrase}", phrase.split()[-1]
    [prepared, after_space] = codec.patterns([phrase, spaced])
    if hits and "<unk>" in prepared and "<unk>" not in phrase:
        log.warning("The tokenizer cannot spell some of the phrase, which matches any such text.")
    elif not hits and after_space not in (prepared, spaced) and not phrase.startswith((" ", "<s>")):
        log.info("Sub-word tokens often hold their space: in mid-sentence, try %r.", spaced)
    elif not codec.joins_without_spaces and re.search(r"\w\*|(?<!\\)\*\w", phrase):
        log.warning("* stands for a whole word, never for a part of one.")
    elif not hits and session.rows(
        "from selected_words where word in (?, lower(?))", *[f"{last}."] * 2
    ):
        log.warning("The corpus has %r, with its dot, as a word of its own. Try that.", f"{last}.")


def top_ngrams(
    session: Session,
    n: int,
    top: int | None,
    everything: bool,
    corpus_name: str | None,
    where: str | None,
    by: str | None,
    per: str | None,
) -> "pa.Table":
    check_grouping(by, per)
    n = check_integer("n", n, 1, MAX_ORDER)
    limit = None if top is None else check_integer("top", top, 1)
    corpus = find_corpus(session, corpus_name)
    select_text(session, corpus, where)
    values = {"n": n, "everything": bool(everything), "top": limit}
    if by is None:
        return session.arrow(render("corpus/top_ngrams.sql"), values)
    name = select_groups(session, corpus, by, per)
    return with_group_name(session.arrow(render("corpus/top_ngrams_by.sql"), values), name)
