"""What mixing and pruning share: a set of n-grams, their probabilities, and new weights."""

from lmdb_sql.build.storing import changing, store_views
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord, require_arpa_rule, require_single
from lmdb_sql.core.templates import chained, render
from lmdb_sql.db.session import Session

# Files written with four decimals are within a hundredth of this.
_FURTHEST_SUM = 0.02
_CONTEXTS_PER_ORDER = 3


def sampled_sums(session: Session, model: ModelRecord) -> tuple[int, float, float]:
    """Sums some distributions. Returns how many, and the lowest and the highest sum."""
    statement = render("store/checks/sums.sql", storage=model.schema, order=model.order)
    [(contexts, lowest, highest)] = session.rows(statement, per_order=_CONTEXTS_PER_ORDER)
    return contexts, lowest or 0, highest or 0


def require_distribution(session: Session, model: ModelRecord, action: str) -> None:
    require_single(model, action)
    require_arpa_rule(model, action)
    if model.smoothing == "imported":
        _, lowest, highest = sampled_sums(session, model)
        if max(1 - lowest, highest - 1) > _FURTHEST_SUM:
            raise UsageError(
                f"The model {model.name} cannot be {action}: its probabilities after some contexts "
                f"sum to {lowest if 1 - lowest > highest - 1 else highest:.3g}, not to 1."
            )


def draft_sql(stage: str, order: int, **names: object) -> str:
    return render(f"build/derivation/{stage}.sql", order=order, **names)


def add_prefixes(session: Session, order: int, adds_suffixes: bool = False) -> None:
    """Completes the table `chosen_ngrams`, and defines the view `numbered` over it."""
    session.run(draft_sql("add_prefixes", order, adds_suffixes=adds_suffixes))


def lookup_sql(model: ModelRecord, asked: str, tables: str | None = None) -> str:
    """Looks up `asked` with the model's macros, in its own tables or others of the same order."""
    tables = tables or model.schema
    return draft_sql("lookup", model.order, asked=asked, storage=model.schema, tables=tables)


def define_shorter_probs(session: Session, like: ModelRecord, n: int) -> None:
    """Defines the view `shorter_probs`. `like` is a stored model of the draft's order."""
    steps = {
        "suffixes": draft_sql("suffixes", like.order, n=n),
        "shorter": lookup_sql(like, "suffixes", "temp.main"),
    }
    select = chained(steps, draft_sql("shorter_probs", like.order))
    session.run(f"create or replace temporary view shorter_probs as {select}")


def make_draft(session: Session, like: ModelRecord) -> None:
    """Makes the temporary model `ngrams` from `numbered` and `probs`, and normalises it."""
    session.run(draft_sql("draft", like.order))
    for n in range(2, like.order + 1):
        define_shorter_probs(session, like, n)
        session.run(draft_sql("normalize", like.order, n=n))


def store_draft(session: Session, model: ModelRecord, parts: list[ModelRecord]) -> None:
    for n in range(1, model.order + 1):
        session.run(f"create temp view backoff_form_{n} as from temp.main.ngrams where n = {n}")
    # These are copied first, because the model may take the place of one of its parts.
    for table in ("spellings", "spacings"):
        session.run(f"create temp table {table} as from {parts[0].schema}.{table}")
    for part in parts[1:]:
        session.run(render("build/writing/inherit.sql", storage="temp.main", part=part.schema))
    with changing(session, model):
        store_views(session, model, inherits=True)
