"""What the live page says of a text, of one of its words, and of two texts."""

import math
import re

import pytest
from playwright.sync_api import expect
from serving import serving

import lmdb_sql


def choose(page, text, word):
    page.locator(".text").fill(text)
    page.locator(".shaded:not([inert]) .token", has_text=word).last.click()
    expect(page.locator(".factor b")).to_contain_text(word.lower())
    return page.locator(".factor")


@pytest.mark.parametrize("model", ["books", "letters"])
@pytest.mark.parametrize("odd", ["ﬁne", "soft\xadly", "İt", "\u200fmark\u200e", "e\u0301🐋"])
def test_the_shaded_text_is_the_text_as_typed(page, model, odd):
    page.locator(".model").select_option(model)
    page.locator(".text").fill(f"A {odd}  Whale\nWe Saw")
    expect(page.locator(".shaded > div").last).to_have_text("We Saw")
    assert page.locator(".shaded > div").all_text_contents() == [f"A {odd}  Whale¶", "We Saw"]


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
    expect(factor).to_contain_text("P(white | like the)")
    expect(factor).to_contain_text(
        "to the last token. After “\u2068the\u2069”, the corpus has it 3 times out of 7"
    )
    expect(factor.locator(".ladder > span")).to_have_text(["like the", "the", "no context"])
    expect(page.locator(".line").last).to_have_text("They saw the white sail.")


def test_the_numbers_of_a_word_multiply_out(page, server):
    page.locator(".cache").check()
    factor = choose(page, "I like the white sail. I like the white", "white")
    backing, mixing = factor.locator(".step").all_text_contents()
    stored, cost, own = map(float, re.findall(r"\d[\d.]*", backing))
    again, share, added, whole = map(float, re.findall(r"\d[\d.]*", mixing))
    assert (stored * cost, again * share + added) == pytest.approx((own, whole), rel=0.01)
    rows = factor.locator(".ladder > bdi").all_text_contents()
    assert (rows[:2], again) == ([f"{own:g}%", f"{stored:g}%"], own)
    [*_, last] = server.ask(
        "explain", "books", text=page.locator(".text").input_value(), cache=True, eos=False
    )[1]["result"]
    assert whole == pytest.approx(100 * last["prob"], rel=0.01)


def test_the_story_of_a_word_is_true_and_well_put(page):
    expect(choose(page, "I like dive", "dive")).to_contain_text(
        "never saw it after all of this context, so it backed off to the word by itself. "
        "Among all tokens, the corpus has it 1 time out of"
    )
    page.locator(".model").select_option("pruned")
    expect(choose(page, "the white sail", "sail")).to_contain_text("has no entry for it")


def test_a_member_quotes_only_its_own_text_and_names_the_source(page, server):
    page.locator(".model").select_option("speakers: b")
    choose(page, "We saw the white", "white")
    expect(page.locator(".line")).to_have_text(["We saw the white bomb."])
    expect(page.locator("cite")).to_have_text("talks, row 3")
    hits = server.ask("find", "speakers", phrase="white", label="a")[1]["result"]
    assert [hit["after"] for hit in hits] == ["house."] * 2


def test_markup_in_a_corpus_or_a_text_stays_text(page):
    choose(page, "Ann wrote <img src=x onerror=alert(1)>", "img")
    expect(page.locator(".lines")).to_contain_text("img src=x onerror=alert")
    page.locator(".generate").click()
    expect(page.locator(".generated")).to_contain_text("<img src=x")
    expect(page.locator("img")).to_have_count(0)


def test_the_lines_come_once_a_busy_store_is_free(page, server):
    with lmdb_sql.connect(server.path):
        choose(page, "We saw", "saw")
        expect(page.locator(".pane .error")).to_contain_text("The store is busy")
    expect(page.locator(".line")).to_have_count(2, timeout=15_000)


def test_a_model_file_has_no_lines_of_a_corpus(visit, server, tmp_path):
    lmdb_sql.load(server.path, "books").compile(tmp_path / "books.lm")
    with serving(tmp_path / "books.lm") as client:
        page = visit(client.address)
        expect(choose(page, "We saw the white", "white").locator(".bar")).to_have_count(3)
        expect(page.locator(".corpus")).to_be_empty()
        expect(page.locator(".pane .error")).to_be_hidden()


def compare(page, first, second):
    page.locator("#compare").click()
    for pane, (model, text) in zip(page.locator(".pane").all(), (first, second), strict=True):
        pane.locator(".model").select_option(model)
        pane.locator(".text").fill(text)
    return page.locator("#verdict:not([inert])")


def test_comparing_opens_on_the_same_text_and_model(page):
    page.locator(".text").fill("We saw the white whale")
    page.locator("#compare").click()
    expect(page.locator(".model").last).to_have_value("books")
    expect(page.locator("#verdict")).to_have_text("Both are equally likely.")
    page.locator("#compare").click()
    expect(page.locator("#verdict")).to_be_hidden()


@pytest.mark.parametrize(
    ("first", "second", "said", "winner"),
    [
        (("zlarge", "I saw the"), ("zlarge", "I saw him."), "The second text wins", 1),
        (("books", "I like the sea."), ("zlarge", "I like the sea."), "second model, zlarge", 1),
        (("books", "sea ."), ("books", "We saw the sea dive ."), "by being shorter", 0),
        (("rtl", "We saw the sail"), ("zlarge", "We saw the sail"), "unknown words would", None),
        (("rtl", "of thee"), ("books", "of thee"), "unknown words would", None),
        (("books", "We ___ the sea"), ("books", "We saw the sea"), "fill the blank", None),
        (("books", "We saw"), ("letters", "We saw"), "into different tokens", None),
        (("books", "We saw"), ("pruned", "I like"), "both the text and the model differ", None),
        (("stupid", "We saw"), ("stupid", "I like"), "no probabilities", None),
    ],
)
def test_the_verdict(page, server, first, second, said, winner):
    expect(compare(page, first, second)).to_contain_text(said)
    marked = [pane.locator(".badge").is_visible() for pane in page.locator(".pane").all()]
    assert marked == [winner == 0, winner == 1]
    if winner is not None:
        scores = [
            server.ask("score", model, text=text)[1]["result"] for model, text in (first, second)
        ]
        bits = (scores[winner] - scores[1 - winner]) / math.log10(2)
        expect(page.locator("#verdict")).to_contain_text(f"{bits:.1f} bits less")
