"""Whenever a write dies, the store is whole, and is the state before or the state after.

LMDB_SQL_KILLS is the number of kills in all.
"""

import errno
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from functools import cache

import duckdb
import pytest
from helpers import random_corpus, rows
from victim import FUTURE, Victim

import lmdb_sql
from lmdb_sql.store import versions

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

COMMANDS = {
    "import": ["b.txt", "c.txt", "a.txt", "--replace"],
    "train": ["--order", "4", "--replace"],
    "remove": ["--corpus", "main", "--source", "a.txt", "--yes"],
    "compact": [],
    "upgrade": [],
}
KILLS = int(os.environ.get("LMDB_SQL_KILLS", 10)) // len(COMMANDS)


@cache
def text_of(seed):
    return "\n".join(map(" ".join, random_corpus(seed, size=15_000, vocabulary=300)))


def write_text(file, seed):
    file.write_text(text_of(seed))


def state(path):
    """Read as a reader would after a crash: before any writer has tidied up."""
    with duckdb.connect(path, read_only=True) as bare:
        [(revision,)] = bare.sql("from _lmdb.alembic_version").fetchall()
    with pytest.MonkeyPatch.context() as patch:
        if revision == "9999":
            patch.setattr(versions, "VERSION_FOLDERS", [*versions.VERSION_FOLDERS, FUTURE])
        with lmdb_sql.connect(path, read_only=True) as store:
            assert [check for check in store.check() if not check.ok] == []
            found = [
                rows(store, query)
                for query in [
                    "select source, words from documents order by all",
                    "select count(*), sum(hash(word, position)) from tokens",
                    "select count(*), sum(hash(ngrams)) from lm_main.ngrams",
                    "select name, is_stale from models",
                    "select count(*) from duckdb_columns() where not internal",
                ]
            ]
        lmdb_sql.connect(path).close()
    assert [file.name for file in path.parent.iterdir() if file.suffix != ".txt"] == [path.name]
    return revision, found


def fill(store):
    texts = [store.path.with_name(f"{name}.txt") for name in "ad"]
    for seed, file in zip([0, 3], texts, strict=True):
        write_text(file, seed)
    store.import_files(texts, tokenizer="whitespace")
    store.train(order=2)


class Trial:
    def __init__(self, folder, command, made_once):
        self.command = command
        self.path = folder / "work/store.duckdb"
        self.path.parent.mkdir()
        for name, seed in {"a": 9, "b": 1, "c": 2}.items():
            write_text(self.path.with_name(f"{name}.txt"), seed)
        self.original = made_once(folder / "original.duckdb", fill)
        shutil.copy(self.original, self.path)
        self.before = state(self.path)
        victim = self.start()
        assert victim.stdout.readline() == "writing\n"
        started = time.monotonic()
        assert victim.stdout.readline() == "written\n"
        self.seconds = time.monotonic() - started
        assert victim.finish()[0] == 0
        self.after = state(self.path)
        assert (self.after != self.before) == (command != "compact")

    def start(self, **faults):
        shutil.copy(self.original, self.path)
        arguments = self.command, self.path, *COMMANDS[self.command]
        return Victim(self.path.parent, *arguments, **faults)

    def interrupted(self, signal_number, share):
        """In mid-write: a signal that comes too late is sent again, earlier."""
        for attempt in range(10):
            victim = self.start()
            assert victim.stdout.readline() == "writing\n"
            time.sleep(share * self.seconds * 0.7**attempt)
            with suppress(ProcessLookupError):
                os.kill(victim.process.pid, signal_number)
            status, rest, message = victim.finish()
            if rest == "":
                assert status in (-signal.SIGKILL, 130)
                return message
            assert state(self.path) == self.after
        raise AssertionError("No signal landed in mid-write.")


@pytest.fixture(scope="module", params=COMMANDS)
def trial(request, tmp_path_factory, made_once):
    return Trial(tmp_path_factory.mktemp(request.param), request.param, made_once)


@pytest.mark.slow
def test_kills_at_random_moments(trial):
    rng = random.Random(trial.command)
    for kill in range(KILLS):
        trial.interrupted(signal.SIGKILL, (kill + rng.random()) / KILLS)
        assert state(trial.path) in (trial.before, trial.after)


def test_ctrl_c(trial):
    message = trial.interrupted(signal.SIGINT, 0.25)
    assert "Traceback" not in message
    assert not list(trial.path.parent.glob(".*"))
    assert state(trial.path) == (trial.after if "already saved" in message else trial.before)


@pytest.mark.slow
def test_ctrl_c_just_after_the_commit(trial):
    status, _, message = trial.start(is_interrupted_when_written=True).finish()
    assert (status, state(trial.path)) == (130, trial.after)
    # An upgrade is not the change that a command was asked for, and needs no undoing.
    assert ("already saved" in message) == (trial.command != "upgrade")


def test_ctrl_c_in_a_first_import_leaves_no_store_and_says_so(path, write):
    arguments = "import", path, write("a.txt", "a b")
    *_, message = Victim(path.parent, *arguments, is_interrupted_when_written=True).finish()
    assert ("is undone" in message, path.exists()) == (True, False), message


@pytest.mark.parametrize("share", [0.0001, 0.5])
def test_a_full_disk(trial, share):
    status, _, message = trial.start(
        largest_file=int(trial.original.stat().st_size * share)
    ).finish()
    assert "Traceback" not in message
    assert (status, os.strerror(errno.EFBIG) in message) == (1, True), "The limit was not hit."
    assert "disk" in message or "space" in message
    assert state(trial.path) == (trial.after if "is saved" in message else trial.before)


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.slow
def test_compacting_after_a_kill_in_mid_commit(path, is_committed):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b"])
    with duckdb.connect(path) as bare:
        bare.execute("pragma disable_checkpoint_on_shutdown; create table mine as from range(99)")
    log = path.with_name("store.duckdb.wal")
    log.write_bytes(log.read_bytes()[: None if is_committed else -3])
    with lmdb_sql.connect(path) as store:
        store.compact()
        store.import_texts(["a b"])
    with lmdb_sql.connect(path, read_only=True) as store:
        assert store.count("a b") == 2
        assert len(store.sql("from duckdb_tables() where table_name = 'mine'")) == is_committed


def test_the_log_of_a_store_that_has_moved_is_left_alone(cli, path, write):
    log = write("store.duckdb.wal", "changes")
    assert "earlier store" in cli.error("import", path, "-", stdin="a b")
    assert (path.exists(), log.read_text()) == (False, "changes")
