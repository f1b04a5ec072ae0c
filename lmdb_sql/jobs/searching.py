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
    """Returns a row for each place where a phrase occurs in a corpus.

    Args:
        store: An open store.
        phrase: The phrase, in which `*` stands for any one word.
        width: How many words to show on each side.
        limit: The most rows to give, or None for all.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.

    Examples:
        >>> lmdb_sql.jobs.find(store, "* sank")["match"].to_pylist()
        ['whale sank', 'ship sank']
    """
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
    """Returns the commonest words after the longest suffix of a context that a corpus has.

    Args:
        store: An open store.
        context: The words before. Begin with `<s>` to mean the start of a sentence.
        k: How many words to give.
        prefix: Only words that begin with this are given.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    with text_of(store.database, corpus, where) as text:
        [context] = text.codec.contexts([check_text("The context", context)])
        [(sentences, prefix)] = text.session.rows(
            f"select {text.split('?')}, {text.split('?', 'normalised')}",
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
