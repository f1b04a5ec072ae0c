"""How much text a model is trained on, with and without the weights of its documents."""

from typing import Any, NamedTuple

from lmdb_sql.db.session import Session


class TextSize(NamedTuple):
    stored_tokens: int
    tokens: int
    """Here a token is counted as often as its document's weight says."""

    @property
    def is_weighted(self) -> bool:
        return self.tokens != self.stored_tokens


def measure(session: Session) -> TextSize:
    """Measures `selected_tokens`, and defines `weighted_tokens`, which adds each one's weight."""
    view = "create or replace temporary view weighted_tokens"
    session.run(f"{view} as from _lmdb.weighted('selected_tokens')")
    [size] = session.rows("select count(*), coalesce(sum(weight), 0) from weighted_tokens")
    return TextSize(*size)


def counting(is_weighted: bool) -> dict[str, Any]:
    """The names by which a step counts tokens. Text without weights does not pay for them."""
    return {
        "is_weighted": is_weighted,
        "tokens": "weighted_tokens" if is_weighted else "selected_tokens",
        "count": "sum(weight)" if is_weighted else "count(*)",
    }
