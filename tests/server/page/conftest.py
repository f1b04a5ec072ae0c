"""The live page in Chromium. CHROMIUM names the program if it is not on the PATH."""

import os
import shutil

import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

import lmdb_sql

STORY = (
    "We saw the white whale. We saw the white whale dive. They saw the white sail. "
    "I like the sea. I like the sea. I like the sea. I like the sea. "
    "Ann wrote <img src=x onerror=alert(1)> there."
)
MORE = "The captain had a cap and 1,000 men in the U.S. navy. I saw him. He said “the sail”."
ARABIC = "ذهب الولد إلى المدرسة، ثم عاد. ذهب الولد إلى البيت. ذهب الولد إلى السوق؟"
SPEECHES = {"text": ["We saw the white house."] * 2 + ["We saw the white bomb."], "who": [*"aab"]}


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "store.duckdb"
    with lmdb_sql.connect(path) as store:
        for name, texts, tokenizer in [
            ("books", [STORY], "words"),
            ("rtl", [ARABIC], "words"),
            ("letters", [STORY[:40]], "chars"),
            ("zlarge", [STORY, MORE] * 100, "words"),
        ]:
            store.import_texts(texts, corpus=name, tokenizer=tokenizer)
            store.train(name)
        store.train("books", model="stupid", smoothing="stupid-backoff")
        store.train("books", model="counts", smoothing="mle")
        store.train("books", model="pruned", prune=[0, 1, 1])
        store.import_table(pa.table(SPEECHES), corpus="speeches", name="talks")
        store.train("speeches", model="speakers", by="who", order=3)
    with serving(path) as client:
        client.path = path
        yield client


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens pages, and fails if one raises, opens a dialog or asks another host."""
    pages, faults = [], []

    def opened(address, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        page.goto(address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(visit, server):
    page = visit(server.address)
    expect(page.locator(".text")).to_be_focused()
    page.locator(".model").select_option("books")
    return page


@pytest.fixture
def small_store(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts([STORY])
        store.train(smoothing="add-k", k=1, order=2)
    return path
