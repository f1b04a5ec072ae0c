"""Installs the views and macros, which are derived from `schema/` and hold no data."""

import re
import uuid
from typing import Any

from lmdb_sql.catalog import ModelRecord, all_corpora, all_models, how_to_upgrade
from lmdb_sql.corpus.tokenizers import TOKENIZERS
from lmdb_sql.database.session import Session
from lmdb_sql.templates import quote, render

_ANSWERS = ["prob", "next_words", "score", "score_table", "explain", "masses"]
_INTERNAL_MACRO = re.compile(r'create or replace macro ("?_lmdb\S+?)\([^)]*\) as( table)?')


def install_all(session: Session) -> None:
    _install(session, "tokenizers/shared.sql")
    _install(session, "shared/scores.sql")
    for tokenizer in TOKENIZERS:
        session.run(f"create schema if not exists {tokenizer.schema}")
        _install(session, tokenizer.file, tokenizer=tokenizer.schema, keep_case=tokenizer.keep_case)
    session.run(render("views/catalog.sql", main=session.schema("main")))
    session.run(render("jobs/rescore_macro.sql", main=session.schema("main")))
    install_counts(session)
    for model in all_models(session):
        if model.external and not model.is_trie:
            public = session.schema(f"lm_{model.name}")
            session.run(
                render("answers/outdated.sql", public=public, message=how_to_upgrade(model))
            )
        elif model.external:
            _install_over_stand_ins(session, model)
        elif model.is_trie:  # The others get their macros as they are converted.
            install_model(session, model)


def install_counts(session: Session) -> None:
    """Also runs after each change of text, so that a changed copy of the file differs."""
    for (anchor,) in session.rows(
        "select schema_name from duckdb_schemas() where database_name = current_database()"
        " and regexp_full_match(schema_name, '_lmdb_text_[0-9a-f]{32}')"
    ):
        session.run(f"drop schema {quote(anchor)} cascade")
    anchor = f"_lmdb_text_{uuid.uuid4().hex}"
    names = {"main": session.schema("main"), "anchor": anchor}
    session.run(render("views/counts.sql", **names))
    # Each tokenizer costs every call its patterns, so a macro knows only those in use.
    in_use = dict.fromkeys(corpus.tokenizer for corpus in all_corpora(session))
    if in_use:
        seed = max(tokenizer.rare_length for tokenizer in in_use)
        tokenizers = [tokenizer for tokenizer in in_use if not tokenizer.digest]
        session.run(render("jobs/macros.sql", tokenizers=tokenizers, seed=seed, **names))


def template_names(model: ModelRecord) -> dict[str, Any]:
    """What the files of `schema/answers/` need to know of a model."""
    return {
        "storage": quote(model.storage),
        "discounts_table": f"{quote(model.storage)}.discounts",
        "tokenizer": model.tokenizer.schema,
        "takes_pieces": model.tokenizer.digest is not None,
        "has_fragments": model.has_fragments,
        "order": model.order,
        "smoother": model.smoother,
    }


def install_model(session: Session, model: ModelRecord) -> None:
    names = template_names(model)
    session.run(render("model/wide.sql", **names))
    for answer in _ANSWERS:
        _install(session, f"answers/{answer}.sql", **names)
    session.run(render("answers/public.sql", public=session.schema(f"lm_{model.name}"), **names))


def tables_sql(model: ModelRecord, count_type: str, id_type: str) -> str:
    types = {"count_type": count_type, "id_type": id_type, "log_type": model.log_type}
    return render("model/tables.sql", **types, **template_names(model))


def _install_over_stand_ins(session: Session, model: ModelRecord) -> None:
    """Making a macro reads its tables, and an upgrade must not need an external model's files."""
    storage, tables = quote(model.storage), ("ngrams", "vocabulary")
    for table in tables:
        session.run(f"alter view {storage}.{table} rename to external_{table}")
    session.run(tables_sql(model, "bigint", "bigint"))
    install_model(session, model)
    for table in tables:
        session.run(f"drop table {storage}.{table}")
        session.run(f"alter view {storage}.external_{table} rename to {table}")


def uninstall_model(session: Session, model: ModelRecord) -> None:
    """Drops the model's tables and macros, but nothing that a user keeps in its public schema."""
    name = f"lm_{model.name}"
    public = session.schema(name)
    session.run(render("answers/drop_public.sql", public=public))
    session.run(f"drop schema if exists {quote(model.storage)} cascade")
    if not session.value(render("model/count_objects.sql"), schema=name):
        session.run(f"drop schema if exists {public}")


def _install(session: Session, file: str, **names: object) -> None:
    """Runs a file, and marks its internal macros. Asking the catalog for them takes 40 ms."""
    definitions = render(file, **names)
    session.run(definitions)
    for name, kind in _INTERNAL_MACRO.findall(definitions):
        session.run(
            f"comment on macro{kind} {name} is 'Internal to lmdb-sql; may change in any release.'"
        )
