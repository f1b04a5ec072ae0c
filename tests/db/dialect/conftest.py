from contextlib import contextmanager

import duckdb
import pytest


class Lender:
    """Stands in for a store: lends connections, and can be told to refuse them."""

    def __init__(self):
        self.database = duckdb.connect(
            config={"autoload_known_extensions": False, "enable_external_access": False}
        )
        self.leases = []
        self.on_entry = self.on_exit = None

    def __call__(self):
        self.leases.append(Lease(self))
        return self.leases[-1]


class Lease:
    def __init__(self, lender):
        self.lender = lender
        self.native = lender.database.cursor()

    @contextmanager
    def using(self):
        if self.lender.on_entry:
            raise self.lender.on_entry
        yield self.native
        if self.lender.on_exit:
            raise self.lender.on_exit

    def close(self):
        self.native.close()
        self.lender.leases.remove(self)


@pytest.fixture
def lender():
    lender = Lender()
    yield lender
    lender.database.close()


@pytest.fixture
def engine(store):
    return store.engine


@pytest.fixture
def connection(engine):
    with engine.connect() as connected:
        yield connected
