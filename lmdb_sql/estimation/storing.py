"""Puts a finished model into the store, in one transaction, however it was made."""

import json
import uuid
from collections.abc import Callable

from lmdb_sql.catalog import ModelRecord, all_models, named
from lmdb_sql.database.derived import install_model, tables_sql, uninstall_model
from lmdb_sql.database.session import Session
from lmdb_sql.errors import UsageError
from lmdb_sql.options import check_name
from lmdb_sql.templates import quote, render

ALL_WORDS = {"low": 0, "high": 2**31 - 1}


def new_storage() -> str:
    return f"_lmdb_model_{uuid.uuid4().hex}"


def claim_name(session: Session, name: str, may_replace: bool) -> None:
    check_name("model", name)
    if not may_replace and named(all_models(session), name):
        raise UsageError(
            f"There is already a model {name}. Overwrite it with --replace, or give another name."
        )


def drop_model(session: Session, model: ModelRecord) -> None:
    uninstall_model(session, model)
    session.run("delete from _lmdb.models where name = $name", name=model.name)


def insert_into(model: ModelRecord) -> str:
    """The start of a statement that stores rows of the order `$n`."""
    return f"insert into {quote(model.storage)}.ngrams by name select $n as n, * from"


def begin_model(session: Session, model: ModelRecord, count_type: str = "integer") -> None:
    """Replaces any model of that name with empty tables and their macros."""
    if previous := named(all_models(session), model.name):
        drop_model(session, previous)
    session.run(tables_sql(model, count_type))
    install_model(session, model)


def register_model(session: Session, model: ModelRecord, sizes: list[int]) -> None:
    session.run(
        render("model/register.sql", storage=quote(model.storage)),
        name=model.name,
        storage=model.storage,
        corpus=model.corpus,
        corpus_revisions=list(model.corpus_revisions),
        tokenizer=model.tokenizer.name,
        keep_case=model.tokenizer.keep_case,
        tokenizer_digest=model.tokenizer.digest,
        max_order=model.order,
        smoothing=model.smoothing,
        options=json.dumps(model.options),
        ngrams=sizes,
    )


def store_model(
    session: Session,
    model: ModelRecord,
    store_order: Callable[[int], int],
    count_type: str = "integer",
) -> None:
    """`store_order` adds the n-grams of one order, and returns their number.

    The session must be able to read the model's `model_words`.
    """
    begin_model(session, model, count_type)
    sizes = [store_order(n) for n in range(1, model.order + 1)]
    storage = quote(model.storage)
    session.run(render("model/store_vocabulary.sql", storage=storage, ranking=word_ranking(model)))
    if model.is_trained:
        session.run(f"insert into {storage}.discounts by name from model_discounts")
    register_model(session, model, sizes)


def word_ranking(model: ModelRecord) -> str:
    """Without backing off, the words that were not seen after a context all tie."""
    return "log10_prob desc, word" if model.smoother.backs_off else "word"


def store_views(session: Session, model: ModelRecord) -> None:
    """Stores a model whose orders the session has as `backoff_form_<n>`."""

    def store_order(n: int) -> int:
        select = render("model/sorted_ngrams.sql", n=n, keeps_counts=False)
        bounds = ALL_WORDS if n > 1 else {}
        return int(session.value(f"{insert_into(model)} ({select})", n=n, **bounds))

    store_model(session, model, store_order)
