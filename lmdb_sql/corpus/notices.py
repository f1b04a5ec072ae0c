"""Tells what an import did with the text that it did not simply add."""

from collections import Counter

from lmdb_sql.corpus.planning import Destination, Plan
from lmdb_sql.corpus.removal import Size
from lmdb_sql.database.session import Session
from lmdb_sql.inputs.streams import shown
from lmdb_sql.reporting import counted, log
from lmdb_sql.templates import render


def report(session: Session, plan: Plan, destination: Destination, old_text: Size) -> list[str]:
    """Returns the names of the inputs that added nothing."""
    outcomes = session.rows(render("sources/outcomes.sql")) if plan.arrivals else []
    skipped, states = [name for name, _ in plan.repeats], Counter[str]()
    for name, earlier in plan.repeats:
        how = ", as an earlier release read it (`replace=True` reads it anew)"
        _skipped(name, how if earlier.lacks_file_digest else "")
    for outcome in outcomes:
        name = plan.arrivals[outcome.source_id].source.name
        states.update(outcome.states)
        if not outcome.added:
            skipped.append(name)
            _skipped(name, f", from {shown(outcome.holder)}" if outcome.holder else "")
        elif outcome.holder:
            log.info("%s shares rows with %s. They count once.", shown(name), shown(outcome.holder))
    sources = [earlier.source_id for _, earlier in plan.repeats] + [*plan.arrivals]
    for name, rows in session.rows(render("sources/removed_rows.sql"), sources=sources):
        log.warning(
            "Left out what was removed from %s: %s. `replace=True` brings that back.",
            shown(name),
            counted(rows, "row"),
        )
    if plan.empty:
        log.warning("No text came from %s.", ", ".join(plan.empty))
    if destination.id_column and states.keys() - {"new"}:
        counts = (f"{states[state]:,} {state}" for state in ("new", "changed", "unchanged"))
        log.info("The rows, by their ids: %s.", ", ".join(counts))
    if plan.replaced and old_text.documents:
        names = dict.fromkeys(source.name for source in plan.replaced.values())
        log.warning("Removed the old text of %s: %s.", ", ".join(names), old_text)
    for name, documents in old_text.left_to.items():
        log.warning("The old text stays where %s has it too: %s.", name, counted(documents, "row"))
    return skipped


def _skipped(name: str, origin: str) -> None:
    log.warning("Skipped %s: the corpus has its text already%s.", shown(name), origin)
