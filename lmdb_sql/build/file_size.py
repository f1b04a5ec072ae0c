"""Works out the size of a model's model file from its tables, without loading the model.

docs/model-files.md lists the columns that are added up here. A test compares the sum with files.
"""

import json
from collections.abc import Callable
from typing import Any

from lmdb_sql.core.constants import SMALL_TABLES
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.templates import render
from lmdb_sql.db.session import Session

# Arrow's own bytes and the fixed part of the description, with its numbers at their longest.
_FRAME_BYTES = 8560


def small_table(session: Session, model: ModelRecord, table: str) -> list[Any]:
    """The rows of one of the tables that a model needs besides its n-grams."""
    if table == "tokenizer":
        select = "select definition from _lmdb.tokenizers where digest = $digest"
        return session.rows(select, digest=model.tokenizer.digest)
    if table == "usual_case":
        select = f"from {model.schema}.usual_case() order by 1"
        return session.rows(select) if model.is_group else []
    return session.rows(f"from {model.schema}.{table} order by all")


def file_sizer(session: Session, model: ModelRecord) -> Callable[[str], int]:
    """Gives a function from a table of n-grams to the bytes of the model's file with those n-grams.

    Its answer is never too low, and at most a few hundred bytes too high.
    """
    [(ids, word_bytes)] = session.rows(
        f"select count(*) + 1, sum(strlen(word)) from {model.schema}.vocabulary"
    )
    members = session.rows(f"from {model.schema}.members") if model.is_group else []
    vocabulary = [word_bytes, 8 * (ids + 1), 12 * ids, 4 * (ids - 1), 4 * (ids - 1), 4 * ids, ids]
    tables = [len(json.dumps(small_table(session, model, table))) for table in SMALL_TABLES]
    discounts = 32 * (len(members) + 1) * model.order
    options = {name: model.options[name] for name in ("by", "prune") if name in model.options}
    tokenizer, trust = model.tokenizer, [1 / 3e5] * 3 * model.is_group
    described = [model.name, model.smoothing, tokenizer.name, tokenizer.digest, options]
    # Arrow writes the description twice: in the schema, and in the footer.
    frame = _FRAME_BYTES + 2 * len(json.dumps([*described, model.ngrams, members, trust]))

    def file_bytes(ngrams: str) -> int:
        [counts] = session.rows(
            render("build/model/file_counts.sql", ngrams=ngrams, order=model.order)
        )
        trie = [8 * (counts.ids + counts.contexts + 2), 4 * (int(1.6 * counts.indexed) + 1)]
        trie += [8 * counts.extremes, 40 * counts.summed_contexts]
        if model.is_trained:
            trie += [counts.ids, 16 * counts.large_counts]
        columns: list[int] = [*vocabulary, *tables, discounts, *trie]
        return frame + sum(size + -size % 8 for size in columns)

    return file_bytes
