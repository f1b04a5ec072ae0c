"""Every error that lmdb-sql raises. Each message gives the cause and the remedy.

Errors and notices are written for Python. They mention a parameter as `encoding=` or
`replace=True`, and a method as `store.train()`; any other interface has its own names for those.
"""

import re

PARAMETER = re.compile(r"`(\w+)=([^`]*)`")


class Error(Exception):
    """The base of all errors of lmdb-sql."""

    @property
    def parameters(self) -> list[str]:
        """The names of those that the message mentions."""
        return [name for name, _ in PARAMETER.findall(str(self))]


class UsageError(Error, ValueError):
    """An argument is invalid, or does not fit the corpus or the model."""


class NotFoundError(Error, LookupError):
    """There is no such store, corpus, model or source."""


class InputError(Error):
    """A file or table cannot be read as asked."""


class StoreError(Error):
    """The store cannot be opened or written."""


class StoreLockedError(StoreError):
    """Another process has the store open."""


class QueryError(Error):
    """DuckDB refused a statement or could not finish it."""
