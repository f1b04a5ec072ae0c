"""Verifies a store. The checks themselves are in `schema/store/checks/`."""

from lmdb_sql.build.drafts import sampled_sums
from lmdb_sql.core.errors import QueryError, StoreError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.results import Check
from lmdb_sql.core.templates import render
from lmdb_sql.db.catalog import how_to_upgrade
from lmdb_sql.db.session import Session

TOLERANCE = 1e-5


def check(session: Session, models: list[ModelRecord]) -> list[Check]:
    checks = _count_faults(session, "corpora", render("store/checks/corpora.sql"))
    for model in models:
        subject = f"model {model.name}"
        if not model.is_trie:
            checks.append(Check(subject, "has the current format", False, how_to_upgrade(model)))
            continue
        names = {"storage": model.schema, "order": model.order, "is_group": model.is_group}
        found = _count_faults(
            session, subject, render("store/checks/model.sql", **names), name=model.name
        )
        checks += found
        if all(one.ok for one in found) and model.sums_to_one:
            checks.append(_check_sums(session, subject, model))
    return checks


def _count_faults(session: Session, subject: str, statement: str, **values: str) -> list[Check]:
    try:
        rows = session.rows(statement, **values)
    except (QueryError, StoreError) as error:
        if "allow_path" in error.parameters:  # Out of reach is not damaged.
            raise
        return [Check(subject, "can be read", False, str(error).partition("\n")[0])]
    return [
        Check(subject, claim, not faults, f"{faults:,} do not" if faults else "")
        for claim, faults in rows
    ]


def _check_sums(session: Session, subject: str, model: ModelRecord) -> Check:
    contexts, lowest, highest = sampled_sums(session, model)
    detail = f"{lowest:.7f} to {highest:.7f} in {contexts} contexts"
    if model.smoothing == "imported":
        return Check(subject, "distributions are kept, whatever their sums", True, detail)
    return Check(
        subject, "distributions sum to 1", max(1 - lowest, highest - 1) <= TOLERANCE, detail
    )
