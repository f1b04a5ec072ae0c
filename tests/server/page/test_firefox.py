"""The live page in Firefox. Playwright cannot drive Debian's build, so Selenium does.

FIREFOX and GECKODRIVER name the programs if they are not on the PATH.
"""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

COMPOSE = """
const keyboard = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
window.keyboard = keyboard;
keyboard.beginInputTransactionForTests(window);
keyboard.setPendingCompositionString(arguments[0]);
keyboard.appendClauseToPendingComposition(arguments[0].length, keyboard.ATTR_RAW_CLAUSE);
keyboard.flushPendingComposition();
"""


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = os.environ.get("FIREFOX") or shutil.which("firefox-esr")
    options.add_argument("--headless")
    program = os.environ.get("GECKODRIVER") or shutil.which("geckodriver")
    assert program, "geckodriver is missing"  # Selenium would download one.
    service = webdriver.FirefoxService(program, service_args=["--allow-system-access"])
    with webdriver.Firefox(options, service) as driver:
        yield driver


def test_completing_composing_undoing_and_reloading(firefox, server):
    def find(selector):
        return WebDriverWait(firefox, 15).until(
            lambda _: firefox.find_element(By.CSS_SELECTOR, selector)
        )

    def expect_text(text):
        WebDriverWait(firefox, 15).until(
            lambda _: find(".text").get_property("value") == text, message=text
        )

    firefox.get(server.address)
    find(".text").send_keys("We saw the whi", Keys.TAB)
    expect_text("We saw the white ")
    find(".text").send_keys(Keys.CONTROL, "z")
    expect_text("We saw the whi")
    find(".text").send_keys(Keys.END, "te ")
    with firefox.context("chrome"):
        firefox.execute_script(COMPOSE, "wha")
    expect_text("We saw the white wha")
    find(".completions:not([inert]) .marked").click()
    expect_text("We saw the white whale ")
    firefox.refresh()
    expect_text("We saw the white whale ")
    assert find(".token").text == "We"
