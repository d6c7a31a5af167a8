"""`--report report.html`."""

import os
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Kind, PrivkitError, Report, UsageError
from privkit._report.page import plots
from privkit._report.page.measures import Measure
from privkit._report.save import save_report
from privkit._types.report import CheckRecord
from privkit._types.settings import no_progress
from privkit.testing import FakeModel, draw_face, draw_people, installed
from tests import rig, videos, walks
from tests.helpers import TWO_PEOPLE, USE, backend, painter, protect
from tests.page_reader import COVER, is_covered, page, page_of

SCENE = draw_people(TWO_PEOPLE)
ODD_NAMES = {
    "<img src=x onerror=alert(1)>.png": "<img src=x onerror=alert(1)>.png",
    "\"><script>a&amp;'.png": "\"><script>a&amp;'.png",
    "{{ 7 * 7 }} 写真.png": "{{ 7 * 7 }} 写真.png",
    "line\nbreak\u202egnp.png": r"line\nbreak\u202egnp.png",
    os.fsdecode(b"caf\xe9.png"): r"caf\udce9.png",
}


def check(value, limit=0.5, **changes):
    fields = {"check": "c", "what": "w", "person": 1, "required": True, "before": None}
    fields |= {"backend": None, "backend_took_part": None, **changes}
    return CheckRecord(passed=value <= limit, value=value, limit=limit, **fields)


class Choosy(painter("choosy", COVER)):
    """Leaves a picture of width 161 as it was, so that it is withheld."""

    caveat = "Hats <b>remain</b>."

    def protect_frame(self, pixels, people, task):
        return pixels if pixels.shape[1] == 161 else super().protect_frame(pixels, people, task)


@pytest.fixture
def mixed():
    album = rig.album(3)
    Image.fromarray(draw_people([])).save(album / "view.png")
    (album / "empty.jpg").touch()
    (album / "notes.txt").touch()
    Path("out").mkdir()
    Image.fromarray(SCENE).save("out/stray.png")
    with installed(Choosy):
        return protect(album, "out", others="choosy", keep_failed=True, report="r.html")


def test_totals_and_failures_come_first(mixed):
    shown = page()
    assert (
        shown.all("h1")[0].text
        == "2 of 5 files passed and saved; 1 withheld; 1 failed; 1 with nobody found"
    )
    assert [each.text for each in shown.all("header")[0].all("li")] == [
        *("1 withheld", "1 failed", "1 nobody found", "2 saved"),
        *("1 from elsewhere, not checked", "1 skipped"),
    ]
    assert [each.all("h3")[0].text for each in shown.all("article")] == [
        "withheld album/day 1/1.png",
        "failed album/empty.jpg",
        "nobody found album/view.png",
        "saved out/day 0/0.png",
        "saved out/day 0/2.png",
    ]
    assert all(result.verdict in shown.text for result in mixed.results)
    assert "out/stray.png" in shown.section("unaccounted").text
    assert "album/notes.txt not a photo or video" in shown.section("skipped").text
    assert Choosy.caveat in shown.section("caveats").text


def test_only_published_outputs_are_pictured(mixed):
    assert Path("out.failed/day 1/1.png").exists()
    pictures = page().pictures()
    assert [picture.width for picture in pictures] == [160, 162]
    assert all(map(is_covered, pictures))


def test_the_page_stands_alone_and_makes_no_promise(mixed):
    elements = page().all()
    assert not {each.tag for each in elements} & {"script", "link", "iframe", "object", "base"}
    targets = [each.attributes.get("src") or each.attributes.get("href") for each in elements]
    anchors = {f"#{each.attributes.get('id')}" for each in elements}
    assert all(
        each in anchors or each.startswith(("data:image/", "./out/"))
        for each in filter(None, targets)
    )
    assert "url(" not in page().text
    assert "safe" not in page().text.lower()


def test_each_check_has_its_value_limit_kind_and_judge(photo):
    result = protect(photo).results[0]
    checks = [
        check(0.25, what="own", backend="maker", backend_took_part=True, before=0.9),
        check(0.75, what="other", backend="stranger", backend_took_part=False, required=False),
        check(0.125, what="pair"),
        check(0.50004, what="pair", person=2, failed_at=[[1, 2.5], [61, 61]]),
    ]
    rows = page_of(Report(privkit_version="1", results=[replace(result, checks=checks)])).rows()
    pair = "pair · c · person 1: 0.125 · person 2: 0.50004 (over) at 0:01.00–0:02.50, 1:01.00"  # noqa: RUF001
    assert rows[:3] == [
        ["FAIL", pair, "0.50004", "0.50000", "required", "No model"],
        ["warn", "other · c · person 1", "0.750", "0.500", "advisory", "stranger independent"],
        [
            *("pass", "own · c · person 1", "0.250 was 0.900", "0.500", "required"),
            "maker also helped to make the file",
        ],
    ]


def test_warnings_and_unchecked_outputs_lead_the_published(photo):
    good = protect(photo).results[0]
    warned = replace(good, verdict="Warned.", checks=[check(1, required=False)])
    unchecked = replace(good, verdict="Unchecked.", checks=[], audited=False)
    shown = page_of(Report(privkit_version="1", results=[good, warned, unchecked]))
    badges = [each.all("h3")[0].text.removesuffix(good.output) for each in shown.all("article")]
    assert badges == ["saved not checked ", "saved warning ", "saved "]
    assert "1 saved without checks 1 saved with a warning" in shown.text


def test_videos_of_any_length_share_their_rows_and_caveats_with_photos():
    scene = draw_face(draw_people([]), (48, 20, 112, 100), 0)
    Path("in").mkdir()
    Image.fromarray(scene).save("in/photo.png")
    for frames in (6, 8):
        videos.write(f"in/{frames}.mp4", [scene] * frames)
    report = protect("in", others="redact-face", report="r.html")
    sweeps = [c for each in report.results for c in each.checks if c.check == "sweep"]
    assert [c.frames_searched and c.frames_searched[1] for c in sweeps] == [6, 8, None]
    (row,) = (row for row in page().section("checks").rows() if " sweep " in row[1])
    assert row[1].endswith("3 of 3 passed")
    assert len({text for each in report.results for text in each.caveats if "Hair" in text}) == 2
    assert page().section("caveats").text.count("Hair") == 1


def test_a_run_on_silhouettes_gets_plots_strips_and_licences():
    walks.save("tree/a/1.npy", walks.walk(0, frames=16))
    walks.save_frames("tree/b/1", walks.raw_walk(1, frames=16))
    options = {"gait": {"iterations": 8, "strength": "high"}}
    report = protect(
        "tree", kind=Kind.SILHOUETTES, others="gait", options=options, seed=0, report="r.html"
    )
    shown, checks = page(), [each for result in report.results for each in result.checks]
    drawn = shown.section("plots").all("figure")
    assert len(drawn) == len({each.what for each in checks})
    assert len(shown.section("plots").all("circle")) == len(checks)
    published = [each for each in report.results if each.output]
    assert len(shown.pictures()) == len(published) > 0
    assert all(strip.width > 3 * strip.height for strip in shown.pictures())
    judge = ["gait-motion", "Checking", "gait-motion", "Apache-2.0"]
    assert judge in [row[:4] for row in shown.section("models").rows()]


def test_photos_get_no_plots(photo):
    protect(photo, report="r.html")
    assert page().all("svg") == []


_NUMBERS = st.floats(-1e6, 1e6).map(lambda value: round(value, 6))


@given(st.lists(st.tuples(_NUMBERS, _NUMBERS), min_size=1, max_size=30), st.booleans())
def test_a_plot_puts_each_value_on_its_side_of_the_limit(pairs, shares_limit):
    checks = [check(value, pairs[0][1] if shares_limit else limit) for value, limit in pairs]
    plot = plots.plot_of(Measure(checks))
    assert all(0 < pile.x < plot.width for pile in plot.piles)
    assert all(0 <= x <= plot.width for x in plot.ticks.values())
    assert all(pile.passed == (pile.x < plot.limit_x) for pile in plot.piles)
    assert sum(pile.count for pile in plot.piles if pile.passed) == sum(c.passed for c in checks)
    assert sum(pile.count for pile in plot.piles) == len(checks)


def test_odd_names_stay_text():
    Path("in").mkdir()
    for name in ODD_NAMES:
        Image.fromarray(SCENE).save(Path("in", name))
        Path("in", f"{name}.txt").touch()
    protect("in", "out", report="r.html")
    shown = page()
    assert len(shown.pictures()) == len(ODD_NAMES)
    assert shown.all("script") == []
    paths = {each.text for each in shown.all("bdi")}
    assert paths >= {f"{where}/{name}" for name in ODD_NAMES.values() for where in ("in", "out")}
    assert paths >= {f"in/{name}.txt" for name in ODD_NAMES.values()}
    described = {each.attributes["alt"] for each in shown.all("img")}
    assert described == {f"Thumbnail of out/{name}" for name in ODD_NAMES.values()}


def test_a_notice_about_every_file_is_given_once(photo):
    result = replace(protect(photo).results[0], notices=["All of them."])
    results = [result, replace(result, notices=["All of them.", "Just this."])]
    shown = page_of(Report(privkit_version="1", results=results))
    assert shown.text.count("All of them.") == 1
    assert ["Just this." in each.text for each in shown.all("article")] == [False, True]


def test_a_long_page_is_written_piece_by_piece():
    Image.fromarray(draw_people(TWO_PEOPLE, width=400, height=400)).save("photo.jpg", quality=98)
    result = protect("photo.jpg", report="r.html").results[0]
    tracemalloc.start()
    try:
        report = Report(privkit_version="1", results=[result] * 120)
        save_report(report, Path("r.html"), no_progress, force=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert Path("r.html").read_text().count("<img") == 120
    assert peak < Path("r.html").stat().st_size / 3


@pytest.mark.parametrize("name", ["album/r.html", "out/R.HTM"])
def test_the_page_is_neither_an_input_nor_a_stranger_to_the_next_run(name):
    protect(rig.album(2), "out", report=name)
    again = protect("album", "out", report=name)
    assert [result.resumed for result in again.results] == [True, True]
    assert again.unaccounted == []
    assert len(page(name).pictures()) == 2
    assert "2 from an earlier run" in page(name).text


def test_a_stopped_run_leaves_no_page_of_withdrawn_outputs(photo):
    class Stopped(FakeModel):
        def find(self, pixels):
            raise KeyboardInterrupt

    protect(photo, report="r.html")
    with installed(backend("stopped", Stopped())), pytest.raises(KeyboardInterrupt):
        protect(photo, use={"finder": "stopped"}, report="r.html")
    assert not Path("r.html").exists()


def test_the_page_replaces_no_other_file(photo):
    Path("index.html").write_text("Mine")
    with pytest.raises(PrivkitError, match="--force"):
        protect(photo, report="index.html")
    os.link(photo, "linked.html")
    with pytest.raises(UsageError, match="destroy the input"):
        protect(photo, report="linked.html", force=True)
    assert Path("index.html").read_text() == "Mine"
    assert not Path("photo.protected.png").exists()


def test_a_browser_shows_it_styled_and_asks_for_nothing_else(mixed):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    heard, address = [], Path("r.html").resolve().as_uri()
    with sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        tab = browser.new_page(viewport={"width": 390, "height": 4000})
        tab.on("console", lambda message: heard.append(message.text))
        tab.on("request", lambda request: heard.append(request.url))
        tab.goto(address)
        assert tab.locator(".top").first.evaluate("e => getComputedStyle(e).display") == "flex"
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        tab.locator("summary").last.click()
        assert not tab.locator("article table").last.is_visible()
        tab.emulate_media(media="print")
        assert tab.locator("article table").last.evaluate("table => table.checkVisibility()")
    assert [each for each in heard if not each.startswith("data:")] == [address]


def test_a_concern_leads_to_its_place_and_names_lead_to_the_files(photo):
    plan = privkit.find_people(photo, use=USE)
    del plan.inputs[0].people[1]
    Path("pages").mkdir()
    protect(photo, "a #1:b.png", plan=plan, report="pages/r.html")
    shown = page("pages/r.html")
    assert shown.all("h1")[0].text == "1 of 1 file passed and saved, 1 with a warning"
    (card,) = shown.all("article")
    (mark,) = card.all("rect")
    targets = [each.attributes["href"] for each in card.all("a")]
    assert targets == [*["./../a%20%231%3Ab.png"] * 2, f"#{mark.attributes['id']}"]
    assert (card.attributes["class"], mark.attributes["x"]) == ("amber", "90")


def test_no_raw_error_shows(photo):
    class Crashing(FakeModel):
        def find(self, pixels):
            return {}["boxes"]

    with installed(backend("crash", Crashing())):
        (result,) = protect(photo, use={"finder": "crash"}, report="r.html").results
    assert ("KeyError" in result.verdict, "KeyError" in page().text) == (True, False)
    assert "an unexpected error" in page().text


@pytest.mark.parametrize("choice", ["redact", "remove", "cloak"])
def test_every_measure_has_a_sentence(photo, choice):
    (result,) = protect(photo, others=choice, people={1: "keep"}).results
    assert all(check.meaning.endswith(".") for check in result.checks)
