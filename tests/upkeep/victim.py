"""Runs a command once its imports are loaded, so that a fault falls into the work itself."""

import importlib
import os
import resource
import sys
from pathlib import Path

from lmdb_sql.cli import main
from lmdb_sql.database import versions

for module in ["alembic.command", "lmdb_sql.corpus.importing", "lmdb_sql.store", "pandas"]:
    importlib.import_module(module)
if sys.argv[1] == "upgrade":
    versions.VERSION_FOLDERS.append(Path(__file__).parents[1] / "future_migration")
if limit := os.environ.get("LARGEST_FILE"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
print("ready", flush=True)
main()
