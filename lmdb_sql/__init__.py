"""N-gram language models in one DuckDB file.

with lmdb_sql.connect("books.duckdb") as store:
    store.import_files(["moby_dick.txt"])
    model = store.train(order=3)
    model.next_words("the white", k=5)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lmdb_sql.core.errors import (
    Error,
    InputError,
    NotFoundError,
    QueryError,
    StoreError,
    StoreLockedError,
    UsageError,
)

if TYPE_CHECKING:
    from lmdb_sql import jobs as jobs
    from lmdb_sql import kenlm as kenlm
    from lmdb_sql.core.results import (
        Change,
        Check,
        Classification,
        Completion,
        Factor,
        ImportSummary,
        NextWord,
        Perplexity,
        Removal,
        WordProb,
    )
    from lmdb_sql.store.attaching import attach, detach
    from lmdb_sql.store.model import LoadedModel, Model
    from lmdb_sql.store.opening import load
    from lmdb_sql.store.store import Store, connect

__version__ = "0.3.0.dev0"

__all__ = [
    "Change",
    "Check",
    "Classification",
    "Completion",
    "Error",
    "Factor",
    "ImportSummary",
    "InputError",
    "LoadedModel",
    "Model",
    "NextWord",
    "NotFoundError",
    "Perplexity",
    "QueryError",
    "Removal",
    "Store",
    "StoreError",
    "StoreLockedError",
    "UsageError",
    "WordProb",
    "attach",
    "connect",
    "detach",
    "load",
]

_HOMES = dict.fromkeys(["connect", "Store"], "store.store") | {"load": "store.opening"}
_HOMES |= dict.fromkeys(["attach", "detach"], "store.attaching")
_HOMES |= dict.fromkeys(["LoadedModel", "Model"], "store.model")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `lmdb-sql --help` loads neither DuckDB nor SQLAlchemy.
    if name in ("jobs", "kenlm"):  # Not in `__all__`, where `import *` would hide the real kenlm.
        return import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'core.results')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "jobs", "kenlm"]
