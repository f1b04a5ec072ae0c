"""Mixes all ways of sharing one store: python stress.py FOLDER OPERATIONS SEED.

Each write adds a word of its own. Every word whose write reported success must be there in the end.
"""

import faulthandler
import json
import multiprocessing
import random
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from itertools import count
from pathlib import Path

import lmdb_sql

AT_ONCE = 4
PATIENCE = 120


def connect(path, **options):
    return lmdb_sql.connect(path, wait=PATIENCE, **options)


def words_in(store):
    assert [check for check in store.check() if not check.ok] == []
    return set(store.sql("select word from vocabulary union from notes")["word"].to_pylist())


def import_and_report(path, word, pipe, is_endless):
    try:
        with connect(path) as store:
            for number in count() if is_endless else [0]:
                pipe.send(("writing", None))
                store.import_texts([f"{word}x{number}"])
                pipe.send(("saved", f"{word}x{number}"))
    except lmdb_sql.StoreError as error:
        pipe.send(("refused" if "was forked" in str(error) else "failed", str(error)))


class Stress:
    def __init__(self, folder):
        self.path = folder / "store.duckdb"
        self.saved = []
        self.events = []
        with connect(self.path) as store:
            store.import_texts(["a b"], tokenizer="whitespace")
            store.sql("create table notes (word varchar)")
            store.train(order=2)

    def imports(self, word, rng):
        with connect(self.path) as store:
            store.import_texts([word])
            self.saved.append(word)

    def inserts(self, word, rng):
        with connect(self.path) as store:
            if rng.random() < 0.5:
                store.sql("insert into notes values (?)", [word])
            else:
                with store.engine.begin() as connection:
                    connection.exec_driver_sql("insert into notes values (?)", (word,))
            self.saved.append(word)

    def copies(self, word, rng):
        with connect(self.path) as store:
            Path(shutil.copy(self.path, self.path.with_name(word))).unlink()
            time.sleep(0.2 * rng.random())  # Long enough for a process that waits to get in.
            store.import_texts([word])
            self.saved.append(word)

    def backs_up(self, word, rng):
        saved, target = set(self.saved), self.path.with_name(word)
        with connect(self.path, read_only=rng.random() < 0.5) as store:
            store.backup(target)
        with connect(target, read_only=True) as copy:
            assert saved <= words_in(copy)
        target.unlink()

    def trains(self, word, rng):
        with connect(self.path) as store:
            store.train(order=2, memory_limit="500MB")

    def compacts(self, word, rng):
        with connect(self.path) as store:
            store.compact()

    def reads(self, word, rng):
        with connect(self.path, read_only=rng.random() < 0.5) as store:
            assert store.model().prob("b", "a") > 0

    def start(self, method, word, is_endless=False):
        context = multiprocessing.get_context(method)
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(
            target=import_and_report, args=[self.path, word, theirs, is_endless], daemon=True
        )
        process.start()
        return process, ours

    def finish(self, name, process, pipe):
        process.join()
        with suppress(EOFError):
            while pipe.poll():
                kind, detail = pipe.recv()
                assert kind != "failed", detail
                self.saved += [detail] * (kind == "saved")
        assert process.exitcode == (-9 if name == "kill" else 0)
        self.events.append(f"{name}: {kind}")

    def spawns(self, word, rng):
        self.finish("spawn", *self.start("spawn", word))

    def kills(self, word, rng):
        process, pipe = self.start("spawn", word, is_endless=True)
        assert pipe.recv()[0] == "writing"
        self.saved.append(pipe.recv()[1])
        assert pipe.poll(PATIENCE)
        time.sleep(0.2 * rng.random())
        process.kill()
        self.finish("kill", process, pipe)

    def round(self, rng, numbers):
        kinds = ["imports", "inserts", "copies", "backs_up", "trains", "compacts", "reads"]
        chosen = [(rng.choice([*kinds, "spawns", "kills", "forks"]), f"w{n}") for n in numbers]
        self.events += [kind for kind, _ in chosen]
        forks = [word for kind, word in chosen if kind == "forks"]
        # A fork amid work may be refused, so the run's first comes early and must succeed.
        early = rng.randint(0 if "fork: saved" in self.events else len(forks), len(forks))
        # Some are forked from an open store that is idle, and the others amid the threads' work.
        with connect(self.path) if early else nullcontext():
            children = [self.start("fork", word) for word in forks[:early]]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            running = [
                pool.submit(getattr(self, kind), word, random.Random(rng.random()))
                for kind, word in chosen
                if kind != "forks"
            ]
            for word in forks[early:]:
                time.sleep(0.2 * rng.random())
                children.append(self.start("fork", word))
            for child in children:
                self.finish("fork", *child)
            for task in running:
                task.result()


def main(folder, operations, seed):
    stress, rng = Stress(Path(folder)), random.Random(seed)
    for first in range(0, int(operations), AT_ONCE):
        faulthandler.dump_traceback_later(PATIENCE, exit=True)  # A hang shows where it is.
        stress.round(rng, range(first, first + AT_ONCE))
    with connect(stress.path) as store:
        lost = sorted(set(stress.saved) - words_in(store))
    print(json.dumps({"lost": lost, "saved": len(stress.saved), **Counter(stress.events)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
