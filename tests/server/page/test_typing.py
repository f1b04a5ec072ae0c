"""Typing, completing and mending on the live page."""

import json
import re

import pytest
from playwright.sync_api import expect
from serving import eventually


def put_caret(page, place):
    page.locator(".text").evaluate("(box, place) => box.setSelectionRange(place, place)", place)


def take(page, word):
    page.locator(".completions:not([inert]) button", has=page.get_by_text(word, exact=True)).click()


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


def test_tabbing_through_the_page_writes_nothing(page):
    page.locator(".text").fill("We saw the whi")
    page.locator(".cache").focus()
    for _ in range(2):
        page.keyboard.press("Tab")
    expect(page.locator(".text")).not_to_be_focused()
    expect(page.locator(".text")).to_have_value("We saw the whi")


def test_keys_that_come_before_the_completions_wait_for_them(page):
    text, held = page.locator(".text"), []
    text.fill("Xqueequeg")
    expect(page.locator(".completions")).to_contain_text("No word")
    page.route("**/typing", lambda route: held.append(route))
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
    expect(page.locator(".prose")).to_have_text("I like the sea.")
    page.locator(".keep").click()
    expect(page.locator(".text")).to_have_value("I like the sea.")
    page.locator(".text").fill("Queequeg saw Que")
    expect(page.locator(".completions")).to_contain_text("No word")
    page.locator(".cache").check()
    expect(page.locator(".marked bdi")).to_have_text("Queequeg")


@pytest.mark.parametrize(
    ("model", "before", "after", "word", "expected"),
    [
        ("rtl", "ذهب الولد إلى المدرسة،", "", "ثم", "ذهب الولد إلى المدرسة، ثم "),
        ("rtl", "ذهب الولد إلى السوق؟", "", "ذهب", "ذهب الولد إلى السوق؟ ذهب "),
        ("zlarge", "I saw him…", "", "I", "I saw him… I "),
        ("zlarge", "a cap and 1,0", "", "1,000", "a cap and 1,000 "),
        ("zlarge", "in the U.S", "", "U.S.", "in the U.S. "),
        ("zlarge", "He said “the sa", "”.", "sail", "He said “the sail”."),
        ("zlarge", "He said “", "", "the", "He said “the "),
        ("zlarge", "🐋 We saw the whi", " whale dive", "white", "🐋 We saw the white whale dive"),
        ("zlarge", "We saw the whi", "te whale", "white", "We saw the white whale"),
        ("zlarge", "We saw the whi", "sail", "white", "We saw the white sail"),
        ("zlarge", "I like ___", "", "the", "I like ___ the "),
        ("zlarge", "We saw the ", "whale", "white", "We saw the white whale"),
    ],
)
def test_a_completion_fits_in_at_the_caret(page, model, before, after, word, expected):
    page.locator(".model").select_option(model)
    page.locator(".text").fill(before + after)
    put_caret(page, len(before.encode("utf-16-le")) // 2)
    page.keyboard.press("Shift")
    take(page, word)
    expect(page.locator(".text")).to_have_value(expected)


def test_a_closing_quote_takes_the_place_of_the_space(page):
    page.keyboard.type("“We saw the whi")
    page.keyboard.press("Tab")
    expect(page.locator(".text")).to_have_value("“We saw the white ")
    page.keyboard.insert_text("”")
    expect(page.locator(".text")).to_have_value("“We saw the white”")


@pytest.mark.parametrize("keeps_focus", [False, True])
def test_a_completion_is_taken_during_composition(page, keeps_focus):
    page.locator(".text").fill("We saw the ")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "whi", "selectionStart": 3, "selectionEnd": 3}
    )
    expect(page.locator(".which")).to_contain_text("“whi”")
    marked = page.locator(".completions:not([inert]) .marked")
    marked.dispatch_event("click") if keeps_focus else marked.click()  # Safari's buttons take none.
    keyboard.send("Input.imeSetComposition", {"text": "wh", "selectionStart": 2, "selectionEnd": 2})
    expect(page.locator(".text")).to_have_value("We saw the white wh")


def test_the_bars_say_what_they_follow(page):
    page.locator(".model").select_option("zlarge")
    page.locator(".text").fill("a cap")
    expect(page.locator(".which")).to_have_text("These follow “cap”, if that is the whole word.")
    expect(page.locator(".next bdi").first).to_have_text("and")
    page.locator(".text").fill("The capt")
    expect(page.locator(".which")).to_contain_text("in place of “capt”")
    expect(page.locator(".context")).to_have_text("(start) the")


def test_writing_on_always_adds_a_word_and_shows_how_it_ended(server):
    version = server.models()["books"]["version"]
    for text, temperature in [("We saw the white whale", 1.5)] * 30 + [("I like the sea", 0)]:
        body = json.dumps({"text": text, "temperature": temperature, "version": version})
        written = server.send("POST", "/page/books/writing", body)[1]["result"]
        assert re.search(r"\w", written["text"])
        assert (written["ending"] == "stop") == written["text"].endswith((".", ")"))


def test_a_blank_is_filled_and_a_misspelling_mended_by_a_click(page):
    text = page.locator(".text")
    page.locator(".model").select_option("zlarge")
    text.fill("🐋 We saw the ___ whale. I liek the sea.")
    page.locator(".decoder button", has_text="white").click()
    expect(text).to_have_value("🐋 We saw the white whale. I liek the sea.")
    expect(page.locator(".misspelt")).to_have_css("text-decoration-style", "wavy")
    page.locator(".misspelt").click()
    expect(text).to_have_value("🐋 We saw the white whale. I like the sea.")
    text.fill("I liek")
    expect(page.locator(".token")).to_have_text(["I", "liek"])
    expect(page.locator(".misspelt")).to_have_count(0)


def test_right_to_left_on_a_phone_in_the_dark(visit, server):
    phone = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "color_scheme": "dark"}
    page = visit(server.address, **phone)
    page.locator(".model").select_option("rtl")
    page.locator(".text").fill("Hello there.\nذهب الولد.\nذهب ")
    expect(page.locator(".token").last).to_have_text("ذهب")
    expect(page.locator(".context")).to_have_text("(start) ذهب")

    def left_edges(selector):
        return [one.bounding_box()["x"] for one in page.locator(selector).all()]

    english, arabic = left_edges(".token")[:3], left_edges(".token")[4:7]
    assert english == sorted(english)
    for edges in (arabic, left_edges(".completions button")[:2], left_edges(".context bdi")):
        assert edges == sorted(edges, reverse=True) != edges[:1]
    page.locator(".token").last.click()
    expect(page.locator(".lines li")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert min(one.bounding_box()["height"] for one in page.locator("button, select").all()) >= 44
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 22, 21)")
