"""Random histories of a store, beside a plain model of what it should hold."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from helpers import rows
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from oracle import KneserNey

import lmdb_sql

NAMES = st.sampled_from(["a.csv", "b.csv", "c.csv"])
LINES = st.just(["p q"]) | st.lists(
    st.lists(st.sampled_from("pqrstuvw"), min_size=1, max_size=4).map(" ".join),
    min_size=1,
    max_size=4,
)


class Lifetime(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.store = lmdb_sql.connect(self.folder / "store.duckdb")
        self.sources = []  # Of name, the lines that are left, and those that the file had.
        self.twins = []  # Of name and lines, for files that were skipped.
        self.oracle = None
        self.is_stale = False

    def teardown(self):
        assert all(check.ok for check in self.store.check())
        self.store.close()
        shutil.rmtree(self.folder)

    def text(self):
        return [line.split() for _, lines, _ in self.sources for line in lines]

    def become(self, sources):
        self.is_stale |= sources != self.sources
        self.sources = sources

    @initialize(lines=LINES)
    def start(self, lines):
        self.import_file("a.csv", lines, "append")
        self.train(2)

    @rule(name=NAMES, lines=LINES, choice=st.sampled_from(["replace", "append", None]))
    def import_file(self, name, lines, choice):
        (self.folder / name).write_text("\n".join(["text", *lines]))
        earlier = [old for old in self.sources if old[0] == name]
        is_known = (name, lines) in self.twins or any(old[2] == lines for old in earlier)
        if earlier and not choice and not is_known:
            with pytest.raises(lmdb_sql.UsageError):
                self.store.import_files(self.folder / name)
            return
        self.store.import_files(self.folder / name, **({choice: True} if choice else {}))
        if choice == "replace":
            self.drop(name, keeping=lines)
            self.become([old for old in self.sources if old[0] != name or old[1] == lines])
        elif not choice and not is_known:
            self.drop(name)
        if not any(old[2] == lines for old in self.sources):
            self.become([*self.sources, (name, lines, lines)])
        elif not is_known:
            self.twins.append((name, lines))

    def drop(self, name, keeping=None):
        """Text that another file has too becomes that file's."""
        self.twins = [twin for twin in self.twins if twin[0] != name or twin[1] == keeping]
        for place, (holder, left, original) in enumerate(self.sources):
            heirs = [twin for twin in self.twins if twin[1] == original]
            if holder == name and original != keeping and heirs:
                self.twins.remove(heirs[0])
                self.sources[place] = (heirs[0][0], left, original)
        self.become([old for old in self.sources if old[0] != name or old[2] == keeping])

    @precondition(lambda self: self.sources)
    @rule(data=st.data())
    def remove_source(self, data):
        name = data.draw(st.sampled_from(self.sources + self.twins))[0]
        self.store.remove(corpus="main", source=self.folder / name)
        self.drop(name)

    @precondition(lambda self: self.sources)
    @rule(data=st.data())
    def remove_where(self, data):
        length = len(data.draw(st.sampled_from(self.text())))
        self.store.remove(corpus="main", where=f"words = {length}")
        left = []
        for name, lines, original in self.sources:
            if kept := [line for line in lines if len(line.split()) != length]:
                left.append((name, kept, original))
        self.become(left)
        self.twins = [twin for twin in self.twins if any(twin[1] == old[2] for old in left)]

    @precondition(lambda self: self.sources)
    @rule(order=st.integers(1, 3))
    def train(self, order):
        self.store.train(order=order, replace=True)
        self.oracle, self.is_stale = KneserNey(self.text(), order), False

    @rule()
    def compact(self):
        self.store.compact()

    @rule()
    def reopen(self):
        self.store.close()
        self.store = lmdb_sql.connect(self.folder / "store.duckdb")

    @invariant()
    def agrees(self):
        words = Counter(word for line in self.text() for word in line)
        assert dict(rows(self.store, "select word, count from vocabulary")) == words
        pairs = Counter(
            pair
            for line in self.text()
            for pair in zip(["<s>", *line], [*line, "</s>"], strict=True)
        )
        counts = rows(self.store, "select context, word, count from bigram_counts")
        assert {(context, word): count for context, word, count in counts} == pairs
        model = self.store.model()
        assert model.is_stale == self.is_stale
        assert model.score("p q z w") == pytest.approx(self.oracle.score("pqzw"), rel=1e-5)


TestLifetime = Lifetime.TestCase
TestLifetime.settings = settings(
    max_examples=8, stateful_step_count=15, deadline=None, derandomize=True, database=None
)
