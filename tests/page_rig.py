"""The review page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import privkit

PLAN = "photo.plan.json"
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
PIXELS = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data]"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """Fails the test if a script crashes, or the page asks for anything from elsewhere."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 760}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        context.on("request", lambda ask: "//127.0.0.1:" in ask.url or faults.append(ask.url))
        yield context.new_page()
    assert faults == []


def show(tab, review, people=2):
    tab.goto(review.address)
    expect(tab.locator("#outlines path")).to_have_count(people)


def on_screen(tab, x, y, width=160):
    sheet = tab.locator("#sheet").bounding_box()
    scale = sheet["width"] / width
    return sheet["x"] + x * scale, sheet["y"] + y * scale


def drag(tab, start, end, width=160):
    tab.mouse.move(*on_screen(tab, *start, width))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, *end, width), steps=2)
    tab.mouse.up()


def last_line(tab, plan=PLAN):
    expect(tab.locator("#saved")).to_contain_text("Choices saved in")
    return privkit.Plan.load(plan).inputs[0].people[-1]
