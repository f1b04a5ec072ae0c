"""Runs a command in a process whose imports are loaded, so that a fault falls into the work itself.

Each is forked from one server, which saves a second of imports for each.
"""

import multiprocessing
import os
import resource
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from lmdb_sql.cli import main
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.store import versions

# A victim that is killed leaves the semaphores of its workers to this tracker.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
FUTURE = Path(__file__).parent / "future_migration"
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "alembic.command",
        "jinja2",
        "lmdb_sql.cli",
        "lmdb_sql.db.dialect_base",
        "lmdb_sql.jobs",
        "pandas",
    ]
)


class Victim:
    """Says on `stdout` when it begins and ends writing."""

    def __init__(self, folder, *arguments, largest_file=None, is_interrupted_when_written=False):
        (out, to_out), (err, to_err) = FORKS.Pipe(False), FORKS.Pipe(False)
        given = (to_out, to_err), folder, arguments, largest_file, is_interrupted_when_written
        self.process = FORKS.Process(target=run, args=given)
        with out, to_out, err, to_err:
            self.process.start()
            self.stdout, self.stderr = (os.fdopen(os.dup(pipe.fileno())) for pipe in (out, err))

    def finish(self):
        """Its status, the rest of its output, and its messages."""
        with self.stdout, self.stderr:
            rest, message = self.stdout.read(), self.stderr.read()
        self.process.join()
        return self.process.exitcode, rest, message


def run(pipes, folder, arguments, largest_file, is_interrupted_when_written):
    def announcing(stage):
        @contextmanager
        def announced(*arguments):
            print("writing", flush=True)
            with stage(*arguments) as result:
                yield result
            print("written", flush=True)
            if is_interrupted_when_written:
                signal.raise_signal(signal.SIGINT)

        return announced

    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
    sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w")
    os.chdir(folder)
    # A shell that runs the tests in the background would have this signal ignored.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if arguments[0] == "upgrade":
        versions.VERSION_FOLDERS.append(FUTURE)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    Session.transaction = announcing(Session.transaction)
    Database.alone = announcing(Database.alone)
    sys.argv[1:] = map(str, arguments)
    main()
