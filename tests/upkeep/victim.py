"""Runs a command once its imports are loaded, so that a fault falls into the work itself."""

import importlib
import os
import resource
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from lmdb_sql.cli import main
from lmdb_sql.database.connection import Database
from lmdb_sql.database.session import Session
from lmdb_sql.upkeep import versions

for module in ["alembic.command", "lmdb_sql.corpus.importing", "lmdb_sql.store", "pandas"]:
    importlib.import_module(module)
if sys.argv[1] == "upgrade":
    versions.VERSION_FOLDERS.append(Path(__file__).parents[1] / "future_migration")
if limit := os.environ.get("LARGEST_FILE"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))


def announcing(stage):
    """Tells the test when the store is being written."""

    @contextmanager
    def announced(*arguments):
        print("writing", flush=True)
        with stage(*arguments) as result:
            yield result
        print("written", flush=True)
        if os.environ.get("INTERRUPT_WHEN_WRITTEN"):
            signal.raise_signal(signal.SIGINT)

    return announced


Session.transaction = announcing(Session.transaction)
Database.alone = announcing(Database.alone)
print("ready", flush=True)
main()
