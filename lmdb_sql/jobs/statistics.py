"""What is special about a text: its collocations, its keywords and its trends."""

from collections.abc import Sequence

import pyarrow as pa

from lmdb_sql.core.errors import NotFoundError, UsageError
from lmdb_sql.core.options import MEASURES, check_choice, check_integer, check_text
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.templates import chained
from lmdb_sql.corpus.selected_text import DOCUMENTS, TOKENS, Text, text_of, with_column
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
        return _best(text, select, top, min_count, all)


def keywords(
    store: Store,
    *,
    against: str | None = None,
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
        top: How many rows to give, or None for all.
        min_count: What occurs less often than this is left out.
        all: Whether to include punctuation.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    with text_of(store.database, corpus, where) as text:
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
        texts = f"{TOKENS}, 'reference_tokens', 'reference_words'"
        return _best(
            text, f"from _lmdb.keywords({texts}, $min_count, $everything)", top, min_count, all
        )


def _best(text: Text, select: str, top: int | None, min_count: int, everything: bool) -> pa.Table:
    return text.session.arrow(
        f"from ({select}) limit $top",
        top=None if top is None else check_integer("top", top, 1),
        min_count=check_integer("min_count", min_count, 1),
        everything=bool(everything),
    )


def trend(
    store: Store,
    phrases: Sequence[str] | str,
    *,
    by: str,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """Returns how often each phrase occurs per million tokens, for each value of a field.

    Args:
        store: An open store.
        phrases: The phrases, in which `*` stands for any one word.
        by: A field of the documents' metadata, such as "year".
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    given = [phrases] if isinstance(phrases, str) else phrases
    asked = list(dict.fromkeys(check_text("A phrase", phrase) for phrase in given))
    if not asked:
        raise UsageError("Give at least one phrase.")
    with text_of(store.database, corpus, where) as text:
        field = _field(text, check_text("by", by))
        phrases = f"select *, {text.split('_lmdb.escaped(_lm_phrase)')} as sentences"
        phrases += " from unnest($texts) with ordinality as given (_lm_phrase, phrase_id)"
        job = f"from _lmdb.trend({DOCUMENTS}, '_lm_phrases', $field)"
        rows = text.session.arrow(
            chained({"_lm_phrases": phrases}, job), texts=text.codec.patterns(asked), field=field
        )
        values = len(rows) // len(asked)
        words = text.session.value("select sum(words) from selected_origins")
    if left_out := words - sum(rows["tokens"][:values].to_pylist()):
        log.warning("Documents without %r are left out: %s.", field, counted(left_out, "word"))
    rows = with_column(rows, "phrase", [phrase for phrase in asked for _ in range(values)])
    return rows if field in rows.column_names else rows.rename_columns({"value": field})


def _field(text: Text, name: str) -> str:
    select = "select distinct unnest(json_keys(metadata)) from selected_origins order by 1"
    fields: list[str] = [field for (field,) in text.session.rows(select)]
    matches = [field for field in fields if field.casefold() == name.casefold()]
    if not matches:
        known = f"They have: {', '.join(fields[:50])}." if fields else "Only rows of tables do."
        raise NotFoundError(f"No document has a field {name!r} in its metadata. {known}")
    return name if name in matches else matches[0]
