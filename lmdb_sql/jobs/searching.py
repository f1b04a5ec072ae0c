"""Jobs that look for words in the text itself, and need no model."""

import pyarrow as pa

from lmdb_sql.core.options import check_integer, check_text
from lmdb_sql.corpus.concordance import as_written, concordance
from lmdb_sql.corpus.selected_text import TOKENS, text_of
from lmdb_sql.query.single_words import last_sentence
from lmdb_sql.store.store import Store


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
    return concordance(store.database, phrase, width, limit, corpus, where)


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
    with text_of(store.database, corpus, where) as text:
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
                return as_written(text, words.filter(words["word"].is_valid()), ["suffix"])
            least, most = least // 2, least - 1
