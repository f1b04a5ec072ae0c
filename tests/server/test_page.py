"""The live page, in Chromium. CHROMIUM names the program if it is not on the PATH."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import eventually, serving

import lmdb_sql

STORY = (
    "We saw the white whale. We saw the white whale dive. They saw the white sail. "
    "I like the sea. I like the sea. I like the sea. I like the sea. "
    "Ann wrote <img src=x onerror=alert(1)> there."
)
ARABIC = "ذهب الولد إلى المدرسة. ذهب الولد إلى البيت."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "store.duckdb"
    with lmdb_sql.connect(path) as store:
        for name, text, tokenizer in [
            ("books", STORY, "words"),
            ("rtl", ARABIC, "words"),
            ("letters", STORY, "chars"),
        ]:
            store.import_texts([text], corpus=name, tokenizer=tokenizer)
            store.train(name)
        store.train("books", model="sources", by="source")
    with serving(path) as client:
        client.path = path
        yield client


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, server):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
    page.goto(server.address)
    expect(page.locator(".text")).to_be_focused()
    yield page
    page.close()
    assert faults == []


def test_typing_completing_and_leaving_by_keyboard(page):
    expect(page.locator(".legend")).to_contain_text("Each word that you type")
    page.keyboard.type("We saw the whi")
    page.keyboard.press("Tab")
    expect(page.locator(".text")).to_have_value("We saw the white ")
    expect(page.locator(".next bdi").first).to_have_text("whale")
    expect(page.locator(".marked bdi")).to_have_text("whale")
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.press("Tab")
    expect(page.locator(".text")).to_have_value("We saw the white sail ")
    expect(page.locator(".token")).to_have_text(["We", "saw", "the", "white", "sail"])
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator(".text")).not_to_be_focused()


def test_keys_that_come_before_the_completions_wait_for_them(page):
    text, held = page.locator(".text"), []
    text.fill("Queequeg")
    expect(page.locator(".completions")).to_contain_text("No word")
    page.route("**/complete", lambda route: held.append(route))
    text.fill("We saw the white ")
    eventually(lambda: page.evaluate("true") and held)  # Routes are handled during a call.
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.press("Tab")
    expect(text).to_be_focused()
    held[0].continue_()
    expect(text).to_have_value("We saw the white sail ")


def test_a_completion_fits_its_punctuation_and_can_be_undone(page):
    text = page.locator(".text")
    page.keyboard.type("We saw the whi")
    page.keyboard.press("Tab")
    expect(text).to_have_value("We saw the white ")
    page.keyboard.press("Control+Z")
    expect(text).to_have_value("We saw the whi")
    text.fill("'We saw the white wha")
    page.keyboard.press("Tab")
    expect(text).to_have_value("'We saw the white whale ")
    page.keyboard.type(",'")
    page.keyboard.press("Tab")
    expect(text).to_have_value(re.compile(r"'We saw the white whale,' \w+ "))


def test_a_chosen_word_shows_its_factor_and_its_lines(page):
    page.locator(".text").fill("I like the white whale")
    expect(page.locator(".token")).to_have_count(5)
    shades = page.locator(".token").evaluate_all(
        "all => all.map(t => +t.style.getPropertyValue('--shade'))"
    )
    assert max(shades) == shades[3]
    page.locator(".token").first.focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    factor = page.locator(".factor")
    expect(factor).to_contain_text("P(white | the)")
    expect(factor).to_contain_text("backed off to 1. The corpus has it there 3 times out of 7")
    expect(factor.locator(".ladder bdi")).to_have_text(["like the", "the", "no context"])
    expect(factor.locator("li").last).to_have_text("They saw the white sail.")


def test_a_shorter_context_changes_the_prediction(page):
    page.locator(".text").fill("We saw the ")
    expect(page.locator(".next bdi").first).to_have_text("white")
    page.locator(".length").press("ArrowLeft")
    expect(page.locator(".context")).to_have_text("the")
    expect(page.locator(".next bdi").first).to_have_text("sea")


def test_generating_and_remembering(page):
    page.locator(".text").fill("I like")
    page.locator(".temperature").fill("0")
    page.locator(".generate").click()
    expect(page.locator(".generated")).to_have_text("I like the sea.")
    page.locator(".text").fill("Queequeg saw Que")
    expect(page.locator(".completions")).to_contain_text("No word")
    page.locator(".cache").check()
    expect(page.locator(".marked bdi")).to_have_text("Queequeg")


def test_two_sentences_or_two_models_side_by_side(page):
    page.locator(".text").fill("We saw the white whale")
    page.locator("#compare").click()
    second = page.locator(".pane").nth(1)
    expect(second.locator(".completions")).to_contain_text("not words")
    expect(second.locator(".shaded")).to_have_text("We saw the white whale")
    second.locator(".model").select_option("books")
    expect(page.locator("#verdict")).to_have_text("Both are equally likely.")
    second.locator(".text").fill("We whale the saw white")
    expect(page.locator("#verdict")).to_contain_text("The first is")
    page.locator("#compare").click()
    expect(page.locator("#verdict")).to_be_hidden()


def test_a_member_of_a_group_is_offered_as_a_model(page):
    page.locator(".model").select_option("sources: <texts>")
    page.locator(".text").fill("We saw the whi")
    expect(page.locator(".marked bdi")).to_have_text("white")


def test_markup_in_a_corpus_or_a_text_stays_text(page):
    page.locator(".text").fill("Ann wrote <img src=x onerror=alert(1)>")
    page.locator(".token", has_text="img").click()
    expect(page.locator(".lines")).to_contain_text("img src=x onerror=alert")
    page.locator(".generate").click()
    expect(page.locator(".generated")).to_contain_text("<img src=x")
    expect(page.locator("img")).to_have_count(0)


def test_right_to_left_on_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.locator(".model").select_option("rtl")
    page.locator(".text").fill("ذهب الولد إلى الم")
    page.locator(".marked", has_text="المدرسة").click()
    expect(page.locator(".token").last).to_have_text("المدرسة")
    first, last = (page.locator(".token").nth(place).bounding_box() for place in (0, 3))
    assert first["x"] > last["x"]
    page.locator(".token").last.click()
    expect(page.locator(".lines li")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 22, 21)")


def test_a_busy_store_and_a_server_that_has_gone(page, server):
    page.locator(".text").fill("We saw")
    with lmdb_sql.connect(server.path):
        page.locator(".token", has_text="saw").click()
        expect(page.locator(".factor")).to_contain_text("The store is busy")
    page.route("**/api/**", lambda route: route.abort())
    page.locator(".text").fill("We saw it")
    expect(page.locator(".error")).to_contain_text("does not answer")


def test_a_store_without_a_model_says_so_until_it_has_one(browser, path):
    lmdb_sql.connect(path).close()
    with serving(path) as client:
        page = browser.new_page()
        page.goto(client.address)
        expect(page.locator("#status")).to_have_text(re.compile("no model yet"))
        with lmdb_sql.connect(path) as store:
            store.import_texts([STORY])
            store.train()
        expect(page.locator(".marked bdi")).to_have_text("I", timeout=15_000)
        page.close()


def test_a_model_file_has_no_lines_of_a_corpus(page, server, tmp_path):
    lmdb_sql.load(server.path, "books").compile(tmp_path / "books.lm")
    with serving(tmp_path / "books.lm") as client:
        page.goto(client.address)
        page.locator(".text").fill("We saw the white")
        page.locator(".token", has_text="white").click()
        expect(page.locator(".ladder .bar")).to_have_count(3)
        expect(page.locator(".factor")).not_to_contain_text("In the corpus")
        expect(page.locator(".error")).to_be_hidden()
