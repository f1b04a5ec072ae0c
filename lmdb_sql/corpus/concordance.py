"""The places where a phrase occurs, with the words around them."""

import pyarrow as pa

from lmdb_sql.core.options import check_integer
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.corpus.counting import check_phrase, explain_matching
from lmdb_sql.corpus.selected_text import DOCUMENTS, Text, text_of, with_column
from lmdb_sql.corpus.selection import select_member
from lmdb_sql.db.connection import Database

_WIDEST = 1000


def concordance(
    database: Database,
    phrase: str,
    width: int,
    limit: int | None,
    corpus: str | None,
    where: str | None,
    member: ModelRecord | None = None,
) -> pa.Table:
    with text_of(database, corpus, where) as text:
        if member:
            select_member(text.session, member)
        hits = text.session.arrow(
            f"from _lmdb.find({DOCUMENTS}, {text.split('_lmdb.escaped($phrase)')}, $width, $limit)",
            phrase=text.codec.patterns([check_phrase(phrase)])[0],
            width=check_integer("width", width, 0, _WIDEST),
            limit=2**62 if limit is None else check_integer("limit", limit, 1),
        )
        explain_matching(text.session, text.codec, phrase, len(hits))
        return as_written(text, hits, ["before", "match", "after"])


def as_written(text: Text, table: pa.Table, columns: list[str]) -> pa.Table:
    for name in columns if text.codec.joins_without_spaces else []:
        table = with_column(table, name, list(map(text.as_written, table[name].to_pylist())))
    return table
