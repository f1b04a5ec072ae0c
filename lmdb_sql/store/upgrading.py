"""Turns the models of format 0001, which had a column for each word, into tries."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from lmdb_sql.build import numbering, storing
from lmdb_sql.build.plan import integer_type
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import log
from lmdb_sql.core.templates import render
from lmdb_sql.db.catalog import all_models, find_any_model, how_to_upgrade
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session

_MANY_NGRAMS = 1_000_000


def upgrade_models(session: Session) -> None:
    """Within the transaction of the migrations. External files are left alone."""
    for model in all_models(session):
        if model.external and not model.is_trie:
            log.warning("%s", how_to_upgrade(model))
        elif not model.is_trie:
            rows = _number(session, model)
            largest = session.value(f"select max(raw_count) from {model.schema}.ngrams")
            upgraded = replace(model, storage=storing.new_storage())
            storing.begin_model(session, upgraded, integer_type(largest), integer_type(rows))
            numbering.insert_numbered(session, upgraded)
            storing.finish_model(session, upgraded)
            storing.register_model(session, upgraded)
            _keep_date(session, model)
        elif not model.external:
            storing.record_file_size(session, model)


def upgrade_external(database: Database, name: str) -> None:
    """Writes new files beside the old, which other stores may still use."""
    with database.writing() as session:
        model = find_any_model(session, name)
        if model.is_trie or not model.external:
            return
        _number(session, model)
        folder = Path(model.external, f"trie_{uuid.uuid4().hex[:12]}")
        files = [folder / f"part-{n:02}.parquet" for n in range(1, model.order + 1)]
        folder.mkdir()
        try:
            for n, file in enumerate(files, 1):
                select = f"select id, n, {numbering.COLUMNS} from numbered_{n}"
                session.run(f"copy ({select}) to $file (compression zstd)", file=str(file))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        with session.transaction():
            upgraded = replace(model, storage=storing.new_storage())
            storing.begin_model(session, upgraded, "bigint", "bigint")
            session.run(f"insert into {upgraded.schema}.discounts by name from model_discounts")
            storing.link_files(session, upgraded, files)
            storing.register_model(session, upgraded)
            _keep_date(session, model)


def _number(session: Session, model: ModelRecord) -> int:
    def report(step: str, done: float | None) -> None:
        if not done or sum(model.ngrams) > _MANY_NGRAMS:
            log.info("Upgrading the model %s: %.0f%%.", model.name, 100 * (done or 0))

    session.run("set variable model_name = $name", name=model.name)
    session.run(render("build/model/from_0001.sql", storage=model.schema, order=model.order))
    return numbering.number_views(session, model, report)


def _keep_date(session: Session, model: ModelRecord) -> None:
    session.run(
        "update _lmdb.models set created_at = (from model_date) where name = $name", name=model.name
    )
