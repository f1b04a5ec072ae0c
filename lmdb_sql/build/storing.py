"""Puts a finished model into the store, in one transaction, however it was made."""

import json
import uuid
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from lmdb_sql.build import numbering
from lmdb_sql.build.file_size import file_sizer
from lmdb_sql.build.plan import integer_type
from lmdb_sql.core.constants import PAD
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import check_name
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.templates import literal, render
from lmdb_sql.db.catalog import all_models, named
from lmdb_sql.db.derived import (
    install,
    install_lookup,
    install_model,
    tables_sql,
    template_names,
    uninstall_model,
)
from lmdb_sql.db.session import Session

# The folder of an external model's vocabulary.
WORDS = "stored_words"


def new_storage() -> str:
    return f"_lmdb_model_{uuid.uuid4().hex}"


def claim_name(session: Session, name: str, may_replace: bool) -> None:
    check_name("model", name)
    if not may_replace and named(all_models(session), name):
        raise UsageError(
            f"There is already a model {name}. Overwrite it with `replace=True`, or give another "
            "name."
        )


def drop_model(session: Session, model: ModelRecord) -> None:
    uninstall_model(session, model)
    session.run("delete from _lmdb.models where name = $name", name=model.name)


def changing(session: Session, model: ModelRecord) -> AbstractContextManager[None]:
    """Surrounds the storing of a model. A draft changes nothing in the store."""
    return nullcontext() if model.is_draft else session.transaction()


def begin_model(
    session: Session, model: ModelRecord, count_type: str = "integer", id_type: str = "integer"
) -> None:
    """Replaces any model of that name with empty tables and their macros."""
    if model.is_draft:
        session.run(tables_sql(model, count_type, id_type))
        install_lookup(session, model)
        install(session, ["build/model/wide"], **template_names(model))
        return
    if previous := named(all_models(session), model.name):
        drop_model(session, previous)
    session.run(tables_sql(model, count_type, id_type))
    install_model(session, model)


def publish(session: Session, draft: ModelRecord) -> None:
    """Copies a draft into the store, in place of the model of its name."""
    model = replace(draft, storage=new_storage())
    types = {row[0]: row[1] for row in session.rows(f"describe {draft.schema}.ngrams")}
    begin_model(session, model, types["raw_count"], types["id"])
    tables = "select table_name from duckdb_tables() where schema_name = $name"
    for (table,) in session.rows(tables, name=model.storage):
        session.run(f"insert into {model.schema}.{table} from {draft.schema}.{table}")
    register_model(session, model)


def ngram_counts(session: Session, model: ModelRecord) -> list[int]:
    stored = f"{model.schema}.ngrams where word_id <> {PAD}"
    sizes = dict(session.rows(f"select n, count(log10_prob) from {stored} group by n"))
    return [sizes.get(n, 0) for n in range(1, model.order + 1)]


def register_model(session: Session, model: ModelRecord) -> None:
    """Lists a model in the catalog, once all its tables are filled. A draft is not listed."""
    if model.is_draft:
        return
    model = replace(model, ngrams=ngram_counts(session, model))
    session.run(
        render("build/model/register.sql", storage=model.schema),
        name=model.name,
        storage=model.storage,
        corpus=model.corpus,
        corpus_revisions=[revision._asdict() for revision in model.corpus_revisions],
        tokenizer=model.tokenizer.name,
        keep_case=model.tokenizer.keep_case,
        tokenizer_digest=model.tokenizer.digest,
        max_order=model.order,
        smoothing=model.smoothing,
        options=json.dumps(model.options),
        ngrams=model.ngrams,
        file_bytes=file_sizer(session, model)(f"{model.schema}.ngrams"),
    )


def record_file_size(session: Session, model: ModelRecord) -> None:
    """Adds the size for a model of an older format, whose rows a copy may have reordered."""
    size = file_sizer(session, model)(f"(from {model.schema}.ngrams order by id)")
    session.rows("update _lmdb.models set file_bytes = ? where name = ?", size, model.name)


def finish_model(session: Session, model: ModelRecord) -> None:
    """Stores the session's `model_words` and any discounts, once the n-grams are stored."""
    storage = model.schema
    session.run(
        render("build/model/store_vocabulary.sql", storage=storage, ranking=model.word_ranking)
    )
    if model.is_trained:
        session.run(f"insert into {storage}.discounts by name from model_discounts")


def link_files(session: Session, model: ModelRecord, ngram_files: list[Path]) -> None:
    """Puts views of an external model's files in place of its empty tables."""
    files = {"word_files": parts_in(Path(model.external or "", WORDS)), "ngram_files": ngram_files}
    names = {name: literal(paths) for name, paths in files.items()}
    install(session, ["build/model/external"], storage=model.schema, **names)


def parts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("part-*"))


def store_views(session: Session, model: ModelRecord, inherits: bool = False) -> None:
    """Stores a model whose orders the session has as `backoff_form_<n>`.

    One that `inherits` also gets the session's `spellings` and `spacings`.
    """
    rows = numbering.number_views(session, model)
    begin_model(session, model, id_type=integer_type(rows))
    numbering.insert_numbered(session, model)
    finish_model(session, model)
    if inherits:
        session.run(render("build/writing/inherit.sql", storage=model.schema, part="temp.main"))
    register_model(session, model)
