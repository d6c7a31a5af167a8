"""The review page and the report outside Chromium."""

import shutil
from pathlib import Path

import pytest

from tests import other_browsers
from tests.helpers import protect
from tests.review_rig import reviewing, walking_video

PROGRAMS = {"firefox": ["firefox-esr"], "webkit": ["WebKitWebDriver", "xvfb-run"]}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_video_is_protected_and_played_and_the_report_is_printed(name, photo):
    if not all(map(shutil.which, PROGRAMS[name])):
        pytest.skip(f"needs {' and '.join(PROGRAMS[name])} on the PATH")
    protect(photo, report="r.html")
    with getattr(other_browsers, name)() as browser:
        with reviewing(walking_video()) as review:
            browser.open(review.address)
            browser.until("document.querySelectorAll('#outlines path').length === 2")
            browser.value("document.getElementById('protect').click()")
            browser.until("document.querySelector('#after:not(.pending, [hidden])') !== null")
            browser.value("document.getElementById('play').click()")
            browser.until("document.getElementById('clock').value === '0:00.76 / 0:00.76'")
            assert browser.value("document.getElementById('verdict').innerText").startswith("2 tra")
        browser.open(Path("r.html").absolute().as_uri())
        assert browser.value("document.querySelector('h1').innerText").startswith("1 of 1 file")
        # WebKit's driver cannot print.
        if name == "firefox":
            assert b"/Subtype /Image" in browser.printed()
