"""Random histories of a store, beside a plain dictionary of which source has which rows.

Each row has one word, which no other row has unless it is a copy. LMDB_SQL_STEPS sets the length.
"""

import logging
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from logging.handlers import BufferingHandler
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import rows
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from oracle import KneserNey

import lmdb_sql

STEPS, STEPS_PER_HISTORY = int(os.environ.get("LMDB_SQL_STEPS", 150)), 30
SHEETS = ["Jan", "Feb"]
NAMES = ["a.csv", "b.jsonl", "c.txt", *SHEETS, "query", "frame"]
SOURCES = st.sampled_from(NAMES)
OPTIONS = st.sampled_from(
    [{}, {"replace": True}, {"append": True}, {"id_column": "id", "replace": True}]
    + [{"id_column": "id"}, {"id_column": "ID"}] * 2
)
# A row is unsure if it was removed or restored by way of another source, which may be a copy.
PRESENT, REMOVED, UNSURE = "present", "removed", "unsure"


class Lifetime(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.store = lmdb_sql.connect(self.folder / "store.duckdb")
        self.notices = BufferingHandler(10**6)
        logging.getLogger("lmdb_sql").addHandler(self.notices)
        self.words = (f"w{number}" for number in count())
        self.tables = {name: {1: next(self.words), 2: next(self.words)} for name in NAMES}
        self.owned = {name: {} for name in NAMES}  # The state of each id and word.
        self.may_count_twice, self.appended_to = set(), set()
        self.trained_on = None

    def teardown(self):
        logging.getLogger("lmdb_sql").removeHandler(self.notices)
        assert all(check.ok for check in self.store.check())
        self.store.close()
        shutil.rmtree(self.folder)

    def counts(self):
        return dict(rows(self.store, "select word, count from vocabulary"))

    def text(self):
        return [[word] for word, times in sorted(self.counts().items()) for _ in range(times)]

    def documents(self):
        return rows(self.store, "from documents order by document_id")

    def run_import(self, name, options):
        frame = pd.DataFrame(self.tables[name].items(), columns=["id", "text"])
        file = self.folder / name
        if name == "frame":
            return self.store.import_table(frame, name=name, **options)
        if name == "query":
            with closing(sqlite3.connect(self.folder / "shop.db")) as database:
                frame.to_sql("notes", database, index=False, if_exists="replace")
            url = f"sqlite:///{self.folder}/shop.db"
            return self.store.import_query(url, "select * from notes", name=name, **options)
        if name in SHEETS:
            book = openpyxl.Workbook()
            for title in SHEETS:
                sheet = book.create_sheet(title)
                for row in [("id", "text"), *self.tables[title].items()]:
                    sheet.append(row)
            book.save(file := self.folder / "book.xlsx")
            return self.store.import_files(file, sheet=name, **options)
        if name == "a.csv":
            frame.rename(columns={"id": options.get("id_column", "id")}).to_csv(file, index=False)
        elif name == "b.jsonl":
            frame.to_json(file, orient="records", lines=True)
        else:
            file.write_text("\n".join(frame["text"]))
        return self.store.import_files(file, **options)

    @initialize()
    def start(self):
        self.take("a.csv", {})

    @rule(name=SOURCES, key=st.integers(1, 5), options=st.none() | OPTIONS)
    def edit(self, name, key, options):
        self.tables[name][key] = next(self.words)
        if options is not None:
            self.take(name, options)

    @rule(name=SOURCES, drops=st.booleans())
    def reorder_or_shorten(self, name, drops):
        table = [*reversed(self.tables[name].items())]
        self.tables[name] = dict(table[drops:] or table)

    @rule(name=SOURCES, to=SOURCES, moves=st.booleans(), options=OPTIONS)
    def copy(self, name, to, moves, options):
        if "c.txt" not in (name, to):  # A text file is one document, and has no ids.
            self.tables[to] = dict(self.tables[name])
            if moves and name != to:
                self.tables[name] = {1: next(self.words)}
            self.take(to, options)

    @rule(name=SOURCES, options=OPTIONS)
    def take(self, name, options):
        if name == "c.txt":
            options = {key: value for key, value in options.items() if key != "id_column"}
        own, arriving = self.owned[name], set(self.tables[name].items())
        others = [table for other, table in self.owned.items() if other != name]
        before = self.documents()
        self.notices.flush()
        try:
            self.run_import(name, options)
        except lmdb_sql.UsageError:
            assert not options.get("append")
            if own:
                assert not options.get("replace")
                assert not options or name in self.appended_to
            else:
                assert any(arriving & table.keys() for table in others)
            assert self.documents() == before
            return
        said = " ".join(record.getMessage() for record in self.notices.buffer)
        if options.get("append") or "both count" in said:
            self.may_count_twice |= {word for _, word in arriving}
        if options.get("append"):
            self.appended_to.add(name)
        for row in list(own):
            is_superseded = "id_column" in options and row[0] in self.tables[name]
            if options.get("replace") or (is_superseded and row not in arriving):
                del own[row]
                # An input that has not changed is skipped, so what `append` kept may stay.
                if name in self.appended_to and "Skipped" in said and not options.get("replace"):
                    own[row] = UNSURE
        for row in arriving:
            was_removed = any(table.get(row, PRESENT) != PRESENT for table in others)
            own.setdefault(row, UNSURE if was_removed and not options.get("replace") else PRESENT)
            if name == "c.txt" and own[row] == REMOVED:
                own[row] = UNSURE  # The file is one row, which may have changed.
            if any(table.get(row, REMOVED) != REMOVED for table in [own, *others]):
                for table in [own, *others]:
                    table |= {row: UNSURE} if table.get(row) == REMOVED else {}
        after = self.documents()
        self.run_import(name, options)
        assert self.documents() == after

    @precondition(lambda self: any(self.owned.values()))
    @rule(data=st.data())
    def remove_source(self, data):
        name = data.draw(st.sampled_from([name for name in NAMES if self.owned[name]]))
        which = {"source": self.folder / name if "." in name else name}
        if name in SHEETS:
            which = {"source": self.folder / "book.xlsx", "sheet": name}
        self.owned[name] = {}
        self.after_removal(self.store.remove(**which))

    @precondition(lambda self: self.counts())
    @rule(data=st.data())
    def remove_where(self, data):
        word = data.draw(st.sampled_from(sorted(self.counts())))
        where = f"document_id in (select document_id from tokens where word = '{word}')"
        beside = {word for (word,) in rows(self.store, f"select word from tokens where {where}")}
        for table in self.owned.values():
            for row in [row for row in table if row[1] in beside]:
                table[row] = REMOVED if row[1] == word else UNSURE
        self.after_removal(self.store.remove(where=where))

    def after_removal(self, removed):
        if removed.documents and self.trained_on:
            self.trained_on = self.text()
            fresh = [(False,)] if self.trained_on else []
            assert rows(self.store, "select is_stale from models") == fresh

    @precondition(lambda self: self.counts())
    @rule()
    def train_or_refresh(self):
        self.store.refresh() if self.trained_on else self.store.train(order=2)
        self.trained_on = self.text()

    @rule(compacts=st.booleans())
    def reopen(self, compacts):
        if compacts:
            self.store.compact()
        self.store.close()
        self.store = lmdb_sql.connect(self.folder / "store.duckdb")

    @invariant()
    def agrees(self):
        counts = self.counts()
        states = [(row[1], state) for table in self.owned.values() for row, state in table.items()]
        assert {word for word, state in states if state == PRESENT} <= counts.keys()
        assert counts.keys() <= {word for word, state in states if state != REMOVED}
        assert {word for word in counts if counts[word] > 1} <= self.may_count_twice
        if self.trained_on:
            model, word = self.store.model(), self.trained_on[0][0]
            assert model.is_stale or self.trained_on == self.text()
            expected = KneserNey(self.trained_on, 2).score([word, "z"])
            assert model.score(f"{word} z") == pytest.approx(expected, rel=1e-5)


TestLifetime = pytest.mark.slow(Lifetime.TestCase)
TestLifetime.settings = settings(
    max_examples=STEPS // STEPS_PER_HISTORY,
    stateful_step_count=STEPS_PER_HISTORY,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # Shrinking a history takes many minutes.
)
