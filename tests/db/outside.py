"""Makes a store, and looks at it from another connection or another process."""

import subprocess
import sys
import textwrap

from helpers import sentences

import lmdb_sql


def fill(store, text):
    store.import_texts([text])
    store.train(smoothing="mle")


def text_of(path):
    with lmdb_sql.connect(path, read_only=True) as store:
        return sentences(store)


def run(program, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


def write_from_outside(path):
    program = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('create table t (x int)')"
    return run(program, path)
