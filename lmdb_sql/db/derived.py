"""Installs the views and macros, which are derived from `schema/` and hold no data."""

import re
import uuid
from os.path import dirname
from typing import Any

from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.templates import literal, render
from lmdb_sql.core.tokenizers import TOKENIZERS
from lmdb_sql.db.catalog import all_corpora, all_models
from lmdb_sql.db.session import Session

_STEPS = ["tokens", "longest_match", "counted_contexts", "factors"]
_QUESTIONS = ["steps/questions", "steps/distribution", "steps/explained", "steps/truecased"]
_QUESTIONS += ["prob", "next_words", "complete", "fill"]
_QUESTIONS += ["score", "score_texts", "score_table", "explain"]
_CLASSIFYING = ["usual_case", "likelihoods", "classify", "public"]
_SHARED = ["corpus/weighted"]
_SHARED += ["text/shared", "query/shared/scores", "query/shared/histories", "query/shared/runs"]
_SHARED += ["query/shared/callers_tables", "query/shared/settings"]
_SHARED += ["corpus/written", "corpus/occurrences"]
_SHARED += ["db/catalog", "db/ngram_places", "db/ngram_counts"]
_SHARED += ["jobs/shared", "jobs/find", "jobs/unbounded", "jobs/collocations", "jobs/keywords"]
_SHARED += [
    "jobs/trend",
    "jobs/rescore_macro",
    "jobs/overlap/words",
    "jobs/overlap/sides",
    "jobs/overlap/evidence",
    "jobs/overlap/extended",
    "jobs/overlap/coverage",
]
_INTERNAL = re.compile(r'create or replace (macro|view) ("?_lmdb[\w".]+)(?:\([^)]*\) as( table)?)?')


def install_all(session: Session) -> None:
    install(session, _SHARED, main=session.schema("main"))
    for tokenizer in TOKENIZERS:
        session.run(f"create schema if not exists {tokenizer.schema}")
        files = [f"text/{tokenizer.macros}", "text/sequences"]
        install(session, files, tokenizer=tokenizer.schema, keep_case=tokenizer.keep_case)
    for seed in {tokenizer.rare_length for tokenizer in TOKENIZERS}:
        files = [f"jobs/overlap/{name}" for name in ("seeds", "matches", "overlap")]
        install(session, files, seed=seed)
    install_counts(session)
    for model in all_models(session):
        if model.external and not model.is_trie:
            names = {"public": session.schema(f"lm_{model.name}"), "storage": model.schema}
            folder = literal(dirname(model.external))
            install(session, ["query/outdated"], name=model.name, folder=folder, **names)
        elif model.external:
            _install_over_stand_ins(session, model)
        elif model.is_trie:  # The others get their macros as they are converted.
            install_model(session, model)


def install_counts(session: Session) -> None:
    """Also runs after each change of text, so that a changed copy of the file differs."""
    schemas = "select schema_name from duckdb_schemas() where database_name = current_database()"
    for (name,) in session.rows(schemas):
        if re.fullmatch("_lmdb_text_[0-9a-f]{32}", name):
            session.run(f"drop schema {name} cascade")
    names = {"main": session.schema("main"), "anchor": f"_lmdb_text_{uuid.uuid4().hex}"}
    install(session, ["db/anchor"], **names)
    if in_use := dict.fromkeys(corpus.tokenizer for corpus in all_corpora(session)):
        seed = max(tokenizer.rare_length for tokenizer in in_use)
        tokenizers = [tokenizer for tokenizer in in_use if not tokenizer.digest]
        install(session, ["jobs/macros"], tokenizers=tokenizers, seed=seed, **names)


def template_names(model: ModelRecord) -> dict[str, Any]:
    """All that the files of `schema/query/` know of a model."""
    tokenizer = model.tokenizer
    return {
        "storage": model.schema,
        "order": model.order,
        "tokenizer": tokenizer.schema,
        "as_text": f"{tokenizer.schema}.packed" if tokenizer.digest else "_lmdb.plain",
        "has_words": tokenizer.has_words,
        "has_characters": tokenizer.has_characters,
        "keep_case": tokenizer.keep_case,
        "is_prose": tokenizer.is_prose,
        "is_group": model.is_group,
        "is_recased": model.is_group and tokenizer.keep_case and not tokenizer.has_pieces,
        "sentence_key": "member_id, " * model.is_group + "sentence_id",
        "ranking": model.word_ranking,
        "is_trained": model.is_trained,
        "backs_off": model.backs_off,
        "has_fragments": model.has_fragments,
        "has_fixed_weight": not model.sums_to_one,
    }


def install_lookup(session: Session, model: ModelRecord) -> None:
    """Installs the macros of the look-up, up to `factors`."""
    files = [f"query/families/{model.family}", *(f"query/steps/{step}" for step in _STEPS)]
    install(session, files, **template_names(model))


def install_model(session: Session, model: ModelRecord) -> None:
    install_lookup(session, model)
    files = ["build/model/wide", "query/groups/members" if model.is_group else "query/single"]
    files += [f"query/{name}" for name in [*_QUESTIONS, "public"]]
    files += [f"query/groups/{name}" for name in _CLASSIFYING] * model.is_group
    install(session, files, public=session.schema(f"lm_{model.name}"), **template_names(model))


def tables_sql(model: ModelRecord, count_type: str, id_type: str) -> str:
    types = {"count_type": count_type, "id_type": id_type, "log_type": model.log_type}
    files = ["build/model/tables.sql"] + ["build/groups/tables.sql"] * model.is_group
    return "".join(render(file, **types, **template_names(model)) for file in files)


def _install_over_stand_ins(session: Session, model: ModelRecord) -> None:
    """Making a macro reads its tables, and an upgrade must not need an external model's files."""
    storage, tables = model.schema, ("ngrams", "vocabulary")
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
    session.run(render("query/drop_public.sql", public=public, is_group=model.is_group))
    session.run(f"drop schema if exists {model.schema} cascade")
    if not session.value(render("build/model/count_objects.sql"), schema=name):
        session.run(f"drop schema if exists {public}")


def install(session: Session, files: list[str], **names: object) -> None:
    """Runs files, and marks their internal macros and views. A catalog query takes 40 ms."""
    definitions = "".join(render(f"{file}.sql", **names) for file in files)
    comments = (
        f"comment on {kind}{table} {name} is 'Internal to lmdb-sql; may change in any release.';"
        for kind, name, table in _INTERNAL.findall(definitions)
    )
    session.run(definitions + "".join(comments))
