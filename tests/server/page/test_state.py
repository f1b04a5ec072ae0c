"""Every answer on the live page belongs to a text, a model and its version, and no text is lost."""

import re

from playwright.sync_api import expect
from serving import serving

import lmdb_sql

SOON = {"timeout": 15_000}


def expect_outdated(page, *selectors):
    for view in map(page.locator, selectors):
        expect(view).to_have_attribute("inert", "")
        expect(view).to_have_css("opacity", "0.35")


def test_it_catches_up_when_the_server_is_back(visit, small_store):
    with serving(small_store) as client:
        page = visit(client.address)
        page.locator(".text").fill("We saw the whi")
        expect(page.locator(".marked bdi")).to_have_text("white")
    page.keyboard.type("te wha")
    expect(page.locator(".pane .error")).to_contain_text("does not answer")
    expect_outdated(page, ".completions", ".shaded")
    box = page.locator(".marked").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.locator(".text")).to_have_value("We saw the white wha")
    with serving(small_store, client.port):
        expect(page.locator(".marked bdi")).to_have_text("whale", **SOON)
        expect(
            page.locator(".pane .error, #status, [inert]:not([hidden])").locator("visible=true")
        ).to_have_count(0)


def test_a_server_that_hangs_is_waited_for_and_then_given_up_on(page):
    page.locator(".text").fill("We saw")
    expect(page.locator(".token")).to_have_count(2)
    page.route("**/page/**", lambda route: None)
    page.keyboard.type(" the")
    expect(page.locator(".waiting")).to_be_visible()
    expect_outdated(page, ".shaded", ".guess")
    expect(page.locator(".pane .error")).to_contain_text("not answered in 10 seconds", **SOON)


def test_a_refusal_leaves_no_answer_that_looks_current(page):
    page.locator(".text").fill("We saw")
    page.locator(".model").select_option("counts")
    expect(page.locator(".token")).to_have_count(2)
    page.locator(".cache").check()
    expect(page.locator(".pane .error")).to_contain_text("A cache is mixed")
    expect_outdated(page, ".shaded")
    page.locator(".cache").uncheck()
    expect(page.locator(".pane .error")).to_be_hidden()


def test_it_follows_a_model_that_is_trained_again_or_goes_stale(visit, small_store):
    with serving(small_store) as client:
        page = visit(client.address)
        page.locator(".text").fill("I like ")
        shown = page.locator(".next > bdi").first
        expect(page.locator(".context")).to_have_text("like")
        before = shown.inner_text()
        with lmdb_sql.connect(small_store) as store:
            store.train(smoothing="add-k", k=0.001, order=2, replace=True)
        expect(shown).to_have_text("99%", **SOON)
        assert before != "99%"
        expect(page.locator(".stale")).to_be_hidden()
        with lmdb_sql.connect(small_store) as store:
            store.import_texts(["More text."])
        expect(page.locator(".stale")).to_be_visible(**SOON)
        expect(page.locator(".stale")).to_contain_text("lmdb-sql refresh")
        with lmdb_sql.connect(small_store) as store:
            store.train(model="other")
            store.remove(model="main")
        expect(page.locator(".gone")).to_have_text(re.compile("main is gone, so other"), **SOON)


def test_prose_goes_with_its_text_and_its_model(page):
    for change in (
        lambda: page.locator(".text").press("s"),
        lambda: page.locator(".model").select_option("pruned"),
    ):
        page.locator(".generate").click()
        expect(page.locator(".generated b")).not_to_be_empty()
        change()
        expect(page.locator(".generated")).to_be_empty()


def test_a_long_text_is_never_cut_and_is_judged_around_the_caret(page):
    text, height = page.locator(".text"), page.locator(".text").bounding_box()["height"]
    long = "They saw the white sail. " + "I like the sea. " * 940
    text.focus()
    page.keyboard.insert_text(long)
    page.keyboard.type("We saw the whi")
    page.keyboard.press("Tab")
    expect(text).to_have_value(long + "We saw the white ")
    expect(page.locator(".token").last).to_have_text("white")
    expect(page.locator(".token").first).to_have_text("I")
    expect(page.locator(".window")).to_be_visible()
    assert page.locator(".shaded").evaluate("view => view.scrollTop") > 0
    assert text.bounding_box()["height"] > 3 * height
    page.keyboard.press("Control+Home")
    expect(page.locator(".token").first).to_have_text("They")


def test_the_texts_and_the_models_stay(page):
    page.locator(".text").fill("We saw it")
    page.locator("#compare").click()
    second = page.locator(".pane").nth(1)
    second.locator(".text").fill("I like it")
    second.locator(".model").select_option("pruned")
    for steps in (["#compare", "#compare"], []):
        for step in steps:
            page.locator(step).click()
        if not steps:
            page.reload()
        for pane, text, model in [
            (page.locator(".pane").first, "We saw it", "books"),
            (second, "I like it", "pruned"),
        ]:
            expect(pane.locator(".text")).to_have_value(text)
            expect(pane.locator(".model")).to_have_value(model)


def test_it_opens_on_the_largest_model_and_lists_members_under_their_group(visit, server):
    page = visit(server.address)
    expect(page.locator(".model")).to_have_value("zlarge")
    expect(page.locator("optgroup[label=speakers] option")).to_have_text(
        ["a · order 3", "b · order 3"]
    )


def test_a_store_without_a_model_says_so_until_it_has_one(visit, path):
    lmdb_sql.connect(path).close()
    with serving(path) as client:
        page = visit(client.address)
        expect(page.locator("#status")).to_have_text(re.compile("no model yet"))
        with lmdb_sql.connect(path) as store:
            store.import_texts(["I like the sea."])
            store.train()
        expect(page.locator(".marked bdi")).to_have_text("I", **SOON)
