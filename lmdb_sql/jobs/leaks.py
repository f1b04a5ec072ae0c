"""Which items of a test set stand in a corpus. The SQL is in `schema/jobs/overlap/`."""

from collections.abc import Iterable
from typing import Any, Unpack

import pyarrow as pa

from lmdb_sql.core.constants import PAD
from lmdb_sql.core.entities import unescaped
from lmdb_sql.core.options import Paths, check_integer
from lmdb_sql.corpus.selected_text import TOKENS, Text, text_of
from lmdb_sql.files.reading import read_files
from lmdb_sql.jobs.added_columns import names_of
from lmdb_sql.jobs.filter_exclusion import report_instructions
from lmdb_sql.jobs.waiting_rows import column_of
from lmdb_sql.store.store import Store
from lmdb_sql.text.arrow import strings
from lmdb_sql.text.batches import numbered
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.loose_words import FEWEST_TO_LEAK, MOST_TO_LEAK
from lmdb_sql.text.passages import Passages, Reading, ReadOptions
from lmdb_sql.text.strings import read_strings

_SENTENCES_AT_ONCE = 100_000
_OPTIONS = "$exact, $are_characters"
# Exact matches of characters need longer seeds, but no other words do.
_SEED = 8


def overlap(
    store: Store,
    texts: Iterable[str | None],
    n: int = 13,
    *,
    exact: bool = False,
    documents: bool = False,
    corpus: str | None = None,
    where: str | None = None,
) -> pa.Table:
    """Returns for each text the share of its n-grams that a corpus has, and its longest match.

    Args:
        store: An open store.
        texts: The test items.
        n: How many words each n-gram has.
        exact: Whether to compare the corpus's own tokens, punctuation included, and not bare words.
        documents: Whether to give a row for each document that holds an item instead.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
    """
    with text_of(store.database, corpus, where) as text:
        return _overlap(text, read_strings(texts), n, exact, documents)


def overlap_of_files(
    store: Store,
    paths: Paths,
    n: int = 13,
    *,
    exact: bool = False,
    documents: bool = False,
    corpus: str | None = None,
    where: str | None = None,
    **reading: Unpack[Reading],
) -> pa.Table:
    """Returns `overlap` for the lines, paragraphs or rows of files, with their other columns.

    Args:
        store: An open store.
        paths: A file or a folder, or a list of them. "-" is standard input.
        n: How many words each n-gram has.
        exact: Whether to compare the corpus's own tokens, punctuation included, and not bare words.
        documents: Whether to give a row for each document that holds an item instead.
        corpus: The name of the corpus. It may be left out if the store has only one.
        where: A SQL condition on the view `documents`. Only the documents that meet it are used.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    with text_of(store.database, corpus, where) as text:
        is_prose = text.corpus.tokenizer.is_prose
        runs = read_files(paths, ReadOptions.of(reading), store.path, is_prose)
        return _overlap(text, runs, n, exact, documents)


def _overlap(
    text: Text, runs: Iterable[Passages], n: int, exact: bool, documents: bool
) -> pa.Table:
    session, tokenizer, codec = text.session, text.corpus.tokenizer, text.codec
    n = check_integer("n", n, 1, MOST_TO_LEAK if documents else 2**31 - 1)
    asked = {"exact": bool(exact), "are_characters": tokenizer.has_characters}
    texts: list[str | None] = []
    others: list[dict[str, Any]] = []
    for run in runs:
        texts += run.texts
        others += run.metadata or [{}] * len(run.texts)
    if tokenizer.digest and not exact:
        _select_decoded(text)
        codec = _Decoding(codec)
    # The tokenizer would split an entity, and the word around it.
    decoded = texts if exact else [one and unescaped(one) for one in texts]
    with session.holding("_lm_batch", numbered(codec, decoded, first=1)):
        split = f"text_id as item, {text.split('passage', 'sentences')} as sentences"
        session.add_to("_lm_items", f"select {split} from _lm_batch")
    # These are the steps of `overlap/overlap.sql`, in a statement each, so that each frees memory.
    words, tokens = "'_lm_item_words'", "'_lm_item_tokens'"
    session.add_to("_lm_item_words", f"from _lmdb.item_words('_lm_items', {_OPTIONS})", **asked)
    session.add_to("_lm_item_tokens", f"from _lmdb.item_tokens({words})")
    session.add_to("_lm_evidence", f"from _lmdb.evidence({words}, {tokens}, $n)", n=n)
    instructed = "select count(distinct item) from _lm_evidence where not is_evidence"
    report_instructions(session.value(instructed))
    if documents:
        found = session.arrow(text.sql("overlap/holders", n=n, seed=min(n, FEWEST_TO_LEAK)), asked)
    else:
        found = _coverage(text, n, tokenizer.rare_length if exact else _SEED, asked)
        found = found.add_column(1, "text", strings(texts).cast(pa.string()))
    return _with_others(found, others)


def _coverage(text: Text, n: int, seed: int, asked: dict[str, bool]) -> pa.Table:
    session, sides = text.session, f"{TOKENS}, '_lm_item_tokens', '_lm_item_seeds'"
    session.add_to("_lm_item_seeds", f"from _lmdb.seeds_{seed}('_lm_item_tokens', {PAD})")
    short_matches = f"from _lmdb.short_matches_{seed}({sides}, {_OPTIONS})"
    session.add_to("_lm_short_matches", short_matches, **asked)
    session.add_to("_lm_matches", f"from _lmdb.matches_{seed}('_lm_short_matches')")
    tables = "'selected_origins', '_lm_item_words', '_lm_evidence', '_lm_matches'"
    return session.arrow(f"from _lmdb.coverage({tables}, $n)", n=n)


def _with_others(table: pa.Table, others: list[dict[str, Any]]) -> pa.Table:
    rows = [others[item - 1] for item in table["item"].to_pylist()]
    for name in names_of(others):
        column = column_of([row.get(name) for row in rows])
        while name.casefold() in map(str.casefold, table.column_names):
            name = f"item_{name}"
        table = table.append_column(name, column)
    return table


class _Decoding(Codec):
    """Sub-words are no words, so each sentence becomes one token: their text."""

    def __init__(self, pieces: Codec) -> None:
        self._pieces = pieces

    def texts(self, texts: list[str | None]) -> list[str | None]:
        return [
            packed
            and "\x1e".join(self._pieces.join(one.split("\x1f")) for one in packed.split("\x1e"))
            for packed in self._pieces.texts(texts)
        ]


def _select_decoded(text: Text) -> None:
    """Makes each sentence of the corpus one token, as `_Decoding` does for the items."""
    session, pieces = text.session, text.sql("overlap/pieces")
    [(first, last)] = session.rows("select min(sentence_id), max(sentence_id) from selected_tokens")
    for start in range(first or 0, (last or 0) + 1, _SENTENCES_AT_ONCE):
        part = session.arrow(pieces, first=start, size=_SENTENCES_AT_ONCE)
        decoded = strings(list(map(text.codec.join, part["pieces"].to_pylist())))
        part = part.drop_columns("pieces").append_column("word", decoded)
        with session.holding("_lm_part", part):
            session.add_to("decoded", "from _lm_part")
    for name in ("selected_tokens", "selected_words"):
        session.run(f"create or replace temporary view {name} as from decoded")
