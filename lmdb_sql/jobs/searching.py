"""Jobs that look for words in the text itself, and need no model."""

import pyarrow as pa

from lmdb_sql.answers.single_words import last_sentence
from lmdb_sql.corpus.counting import check_phrase, explain_matching
from lmdb_sql.jobs.text import DOCUMENTS, TOKENS, Text, text_of, with_column
from lmdb_sql.options import check_integer, check_text
from lmdb_sql.store import Store

_WIDEST = 1000


def find(
    store: Store,
    phrase: str,
    *,
    width: int = 5,
    limit: int | None = None,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """A row for each place where the phrase occurs. `*` stands for any one word."""
    with text_of(store, corpus, where) as text:
        hits = text.session.arrow(
            f"from _lmdb.find({DOCUMENTS}, {text.split('_lmdb.escaped($phrase)')}, $width, $limit)",
            phrase=text.codec.patterns([check_phrase(phrase)])[0],
            width=check_integer("width", width, 0, _WIDEST),
            limit=2**62 if limit is None else check_integer("limit", limit, 1),
        )
        explain_matching(text.session, text.codec, phrase, len(hits))
        return _as_written(text, hits, ["before", "match", "after"])


def _as_written(text: Text, table: pa.Table, columns: list[str]) -> pa.Table:
    for name in columns if text.codec.joins_without_spaces else []:
        table = with_column(table, name, list(map(text.as_written, table[name].to_pylist())))
    return table


def next_unbounded(
    store: Store,
    context: str = "",
    k: int = 10,
    *,
    prefix: str = "",
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """The k commonest words after the longest suffix of the context that occurs in the corpus."""
    with text_of(store, corpus, where) as text:
        [context] = text.codec.contexts([check_text("The context", context)])
        [(sentences, prefix)] = text.session.rows(
            f"select {text.split('?')}, {text.split('?', 'spelling')}",
            context,
            check_text("The prefix", prefix),
        )
        asked = {"context": sentences, "k": check_integer("k", k, 1), "prefix": prefix}
        arguments = f"{TOKENS}, $context::varchar[][], $k, $prefix, $least, $most"
        # Long suffixes first: they have few candidates, and each miss halves the next try.
        least = most = max(1, len(last_sentence(sentences)))
        while True:
            select = f"from _lmdb.next_unbounded({arguments})"
            words = text.session.arrow(select, least=least, most=most, **asked)
            if len(words) or least == 1:
                return _as_written(text, words.filter(words["word"].is_valid()), ["suffix"])
            least, most = least // 2, least - 1
