"""What is special about a text: its collocations, its keywords and its trends."""

from collections.abc import Sequence

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MAX_ORDER, MEASURES, check_choice, check_integer, check_text
from lmdb_sql.core.templates import chained
from lmdb_sql.corpus.grouping import check_grouping, select_groups, with_group_name
from lmdb_sql.corpus.selected_text import TOKENS, Text, text_of, with_column
from lmdb_sql.db.catalog import all_corpora, find_corpus
from lmdb_sql.store.store import Store


def collocations(
    store: Store,
    *,
    by: str = "log-likelihood",
    top: int | None = 20,
    min_count: int = 5,
    all: bool = False,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """Returns the pairs of words that stand together more often than by chance, best first.

    Args:
        store: An open store.
        by: What to rank them by: "log-likelihood" or "pmi".
        top: How many rows to give, or None for all.
        min_count: What occurs less often than this is left out.
        all: Whether to include punctuation.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    check_choice("by", str(by).replace("_", "-"), MEASURES)
    with text_of(store.database, corpus, where) as text:
        order = f"{by.replace('-', '_')} desc, count desc, first, second"
        select = f"from _lmdb.collocations({TOKENS}, $min_count, $everything) order by {order}"
        return text.session.arrow(f"{select} limit $top", _limits(top, min_count, all))


def keywords(
    store: Store,
    *,
    against: str | None = None,
    by: str | None = None,
    per: str | None = None,
    n: int = 1,
    top: int | None = 20,
    min_count: int = 5,
    all: bool = False,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """Returns the words that are commoner in a corpus than in some other text.

    Args:
        store: An open store.
        against: The corpus to compare with. Without it, the documents that meet `where` are
            compared with the others.
        by: A field or a SQL expression. The documents with each value are compared with the rest.
        per: Groups the times in `by` by the "hour", "day", "week", "month" or "year".
        n: How many words each phrase has.
        top: How many rows to give, or None for all.
        min_count: What occurs less often than this is left out.
        all: Whether to include punctuation.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    check_grouping(by, per)
    n = check_integer("n", n, 1, MAX_ORDER)
    if by is not None and against is not None:
        raise UsageError("`by=` sets each group against the others, so leave out `against=`.")
    limits = _limits(top, min_count, all)
    with text_of(store.database, corpus, where) as text:
        if by is None:
            _select_reference(text, against, where)
        else:
            name = select_groups(text.session, text.corpus, by, per)
        if by is None and n == 1:
            texts = f"{TOKENS}, 'reference_tokens', 'reference_words'"
            select = f"from _lmdb.keywords({texts}, $min_count, $everything) limit $top"
            return text.session.arrow(select, limits)
        rows = text.session.arrow(text.sql("group_keywords"), limits | {"n": n})
    rows = rows if n == 1 else rows.rename_columns({"word": "phrase"})
    return rows.drop_columns("value") if by is None else with_group_name(rows, name)


def _select_reference(text: Text, against: str | None, where: str | None) -> None:
    others = [other for other in all_corpora(text.session) if other != text.corpus]
    if against is not None:
        reference = find_corpus(text.session, against)
    else:
        reference = others[0] if where is None and len(others) == 1 else text.corpus
    if reference == text.corpus and where is None:
        raise UsageError(
            "Name another corpus with `against=`, or set some documents against the rest "
            "with `where=`."
        )
    if not reference.tokenizer.splits_like(text.corpus.tokenizer):
        raise UsageError(
            f"{text.corpus.name} and {reference.name} have different tokenizers, so their "
            "words cannot be compared."
        )
    text.session.run("set variable reference_id = $id", id=reference.corpus_id)
    text.session.run(text.sql("select_reference"))


def _limits(top: int | None, min_count: int, everything: bool) -> dict[str, object]:
    return {
        "top": None if top is None else check_integer("top", top, 1),
        "min_count": check_integer("min_count", min_count, 1),
        "everything": bool(everything),
    }


def trend(
    store: Store,
    phrases: Sequence[str] | str,
    *,
    by: str,
    per: str | None = None,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """Returns how often each phrase occurs per million tokens, for each value of a field.

    Args:
        store: An open store.
        phrases: The phrases, in which `*` stands for any one word.
        by: A field of the documents' metadata, such as "year", or a SQL expression.
        per: Groups the times in `by` by the "hour", "day", "week", "month" or "year".
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    check_grouping(check_text("`by=`", by), per)
    given = [phrases] if isinstance(phrases, str) else phrases
    asked = list(dict.fromkeys(check_text("A phrase", phrase) for phrase in given))
    if not asked:
        raise UsageError("Give at least one phrase.")
    with text_of(store.database, corpus, where) as text:
        name = select_groups(text.session, text.corpus, by, per)
        phrases = f"select *, {text.split('_lmdb.escaped(_lm_phrase)')} as sentences"
        phrases += " from unnest($texts) with ordinality as given (_lm_phrase, phrase_id)"
        job = f"from _lmdb.trend({TOKENS}, 'selected_groups', '_lm_phrases')"
        rows = text.session.arrow(
            chained({"_lm_phrases": phrases}, job), texts=text.codec.patterns(asked)
        )
        values = len(rows) // len(asked)
    rows = with_column(rows, "phrase", [phrase for phrase in asked for _ in range(values)])
    return with_group_name(rows, name)
