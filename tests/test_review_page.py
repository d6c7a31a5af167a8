"""The review page, used in headless Chromium."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import privkit
from privkit.testing import draw_people, installed
from tests import rig
from tests.helpers import TWO_PEOPLE, USE, Idle, painter, person_pixels, read
from tests.page_rig import PIXELS, PLAN, drag, last_line, on_screen, show
from tests.review_rig import COVER, choices_in, held_protector, reviewing, walking_video


def test_a_photo_goes_from_clicks_to_a_checked_output(tab, photo):
    with installed(painter("grey-paint", 9)), reviewing(photo) as review:
        show(tab, review)
        expect(tab.get_by_text("Cover my body (default)")).to_have_count(2)
        tab.mouse.click(*on_screen(tab, 30, 65))
        tab.get_by_role("radio", name="No action").check()
        tab.mouse.click(*on_screen(tab, 110, 55))
        tab.locator("#choices").get_by_role("radio", name="Grey paint").check()

        drag(tab, (150, 30), (136, 6))
        expect(tab.locator("#person-name")).to_have_text("Person 3")
        drag(tab, (143, 18), (145, 20))
        drag(tab, (152, 32), (158, 40))
        assert last_line(tab).box == (138, 8, 158, 40)

        tab.get_by_role("button", name="Protect this photo").click()
        expect(tab.locator("#verdict")).to_have_text("3 people found: 2 treated, 1 kept.")
        expect(tab.locator("#after canvas")).to_be_visible()
        shown = np.reshape(tab.locator("#after canvas").evaluate(PIXELS), (120, 160, 4))[..., :3]
        assert "safe" not in tab.locator("body").inner_text().lower()

        tab.get_by_role("button", name="Choose").click()
        tab.get_by_role("button", name="Delete this box").click()
        expect(tab.locator("#notice")).to_contain_text("does not have your latest choices")

    before, after = read(photo), read("photo.protected.png")
    kept, painted = (person_pixels(before, box) for box in TWO_PEOPLE)
    assert (shown == after).all()
    assert (after[kept] == before[kept]).all()
    assert (after[painted] == 9).all()
    assert (after[8:40, 138:158] == COVER).all()


def test_the_keyboard_alone_is_enough(tab, photo):
    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    def tab_to(selector):
        for _ in range(30):
            press("Tab")
            if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    with reviewing(photo) as review:
        show(tab, review)
        tab_to("#people input")
        press("ArrowRight")
        tab_to("#choices input")
        press("ArrowDown", "ArrowDown")
        assert last_line(tab).choice == "remove"
        press("p", "0", "n", "d")

        tab_to("#add-box")
        press("Enter")
        expect(tab.locator("#grip")).to_be_focused()
        left, top, right, bottom = last_line(tab).box
        press(*["ArrowUp"] * 5, "Shift+ArrowLeft", "Enter")
        expect(tab.locator("#choices :checked")).to_be_focused()
        assert last_line(tab).box == (left, top - 10, right - 2, bottom - 10)

        tab_to("[data-edge='0']")
        press("6", "0", "Tab")
        assert last_line(tab).box[0] == 60
        assert choices_in(PLAN) == {1: "keep", 2: "", 3: ""}
        tab_to("#protect")
        press("Enter")
        expect(tab.locator("#verdict")).to_have_text("3 people found: 2 treated, 1 kept.")


def test_a_closed_tab_loses_no_choice(tab, photo):
    with reviewing(photo) as review:
        show(tab, review)
        tab.keyboard.type("n0")
        other = tab.context.new_page()
        tab.close()
        show(other, review)
        expect(other.locator("#people label").first).to_contain_text("No action")
    expect(other.get_by_role("alert")).to_contain_text("no longer running")
    assert choices_in(PLAN) == {1: "keep", 2: ""}


def test_keeping_one_of_two_finds_of_a_person_warns(tab, photo):
    plan = privkit.find_people(photo, use=USE)
    entry = plan.inputs[0]
    entry.found.append(entry.found[0].model_copy(update={"number": 3}))
    entry.people.append(entry.people[0].model_copy(update={"number": 3}))
    Path(PLAN).write_text(plan.to_json())
    with reviewing(photo) as review:
        show(tab, review, people=3)
        tab.keyboard.type("n0")
        expect(tab.locator("#overlap")).to_contain_text("overlaps person 3")
        tab.keyboard.type("n0")
        expect(tab.locator("#overlap")).to_contain_text("Person 1 overlaps person 3")
        tab.keyboard.type("n0")
        expect(tab.locator("#overlap")).to_be_hidden()


def test_each_file_shows_its_own_end_and_names_stay_text(tab):
    album = Path("album")
    album.mkdir()
    markup = "a <img src=x onerror=alert(1)> &amp;.png"
    Image.fromarray(draw_people(TWO_PEOPLE)).save(album / markup)
    (album / "b.jpg").write_bytes(b"no picture")
    Image.fromarray(draw_people(TWO_PEOPLE[:1])).save(album / "c.png")
    Image.fromarray(draw_people([])).save(album / "d.png")
    with installed(Idle), reviewing(album) as review:
        show(tab, review)
        expect(tab.locator("#name")).to_have_text(markup)
        tab.keyboard.press("n")
        tab.locator("#choices").get_by_role("radio", name="Idle").check()
        tab.get_by_role("button", name="Protect all").click()
        ends = ["Withheld", "Failed", "Saved and checked", "Nobody found"]
        expect(tab.locator("#files small")).to_have_text(ends)
        expect(tab.locator("#verdict")).to_contain_text("'detail-removed' failed for person 1")
        expect(tab.locator("#after")).to_be_hidden()
        assert tab.locator("#desk img").count() == 0
        tab.get_by_role("button", name="Change the choices").click()
        expect(tab.locator("#choices")).to_be_visible()

        tab.keyboard.press("]")
        expect(tab.locator("#empty-text")).to_contain_text("not a photo or video")
        tab.locator("#files label").last.click()
        tab.get_by_role("button", name="There is nobody").click()
        expect(tab.locator("#tally")).to_have_text("2 of 4 saved. 2 withheld or failed.")
    assert sorted(rig.tree("album.protected")) == ["c.png", "d.png"]


def test_a_video_is_scrubbed_boxed_and_protected(tab):
    with reviewing(walking_video()) as review:
        show(tab, review)
        expect(tab.locator("#people .strip:visible")).to_have_count(2)
        first = tab.locator("#outlines path[data-person='1']")
        at_the_start = first.get_attribute("d")
        tab.get_by_role("slider").fill("10")
        expect(tab.locator("#clock")).to_have_text("0:00.40 / 0:00.76")
        expect(first).not_to_have_attribute("d", at_the_start)

        drag(tab, (80, 96), (120, 116), width=200)
        tab.get_by_role("button", name="Start here").click()
        tab.keyboard.type("...")
        tab.get_by_role("button", name="End here").click()
        assert last_line(tab, "clip.plan.json").seconds == pytest.approx((0.4, 0.52), abs=0.002)
        tab.keyboard.press(".")
        expect(tab.locator("#outlines path")).to_have_count(2)

        tab.get_by_role("button", name="Protect this video").click()
        expect(tab.locator("#verdict")).to_have_text("3 tracks found and treated.")
        expect(tab.locator("#after canvas")).to_be_visible()
        tab.get_by_role("button", name="Play").click()
        expect(tab.locator("#clock")).to_have_text("0:00.76 / 0:00.76")


def test_progress_shows_and_a_narrow_screen_needs_no_sideways_scrolling(tab, photo):
    held, released = held_protector()
    tab.set_viewport_size({"width": 360, "height": 700})
    with installed(held), reviewing(photo) as review:
        show(tab, review)
        tab.get_by_label("Default, for anyone").select_option("held")
        tab.get_by_role("button", name="Protect this photo").click()
        expect(tab.get_by_role("progressbar", name="Holding")).to_have_attribute("value", "0.5")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        released.set()
        expect(tab.locator("#verdict")).to_have_text("2 people found and treated.")
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        tab.get_by_role("button", name="Quit").click()
        expect(tab.get_by_text(f"Your choices are in {PLAN}")).to_be_visible()


def test_the_brush_paints_and_undo_takes_it_back(tab, photo):
    with reviewing(photo) as review:
        show(tab, review)
        outline = tab.locator("#outlines path[data-person='2']")
        before = outline.get_attribute("d")
        tab.mouse.click(*on_screen(tab, 110, 55))
        tab.get_by_role("button", name="Take from it").click()
        drag(tab, (85, 90), (135, 90))
        expect(outline).not_to_have_attribute("d", before)
        assert last_line(tab).mask
        tab.get_by_role("button", name="Preview").click()
        expect(tab.locator("#after-caption")).to_contain_text("Preview: small and unchecked")
        tab.get_by_role("button", name="Protect this photo").click()
        expect(tab.locator(".verdict h3")).to_have_text("Saved, with a warning")
        tab.get_by_role("button", name="Show person 2").click()
        expect(tab.locator("#after .spot")).to_be_visible()
        tab.get_by_role("button", name="Choose").click()
        tab.keyboard.press("Control+z")
        expect(outline).to_have_attribute("d", before)


def test_slips_of_the_hand_change_nothing(tab, photo):
    with reviewing(photo) as review:
        show(tab, review)
        x, y = on_screen(tab, 30, 65)
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.mouse.move(x + 7, y + 7)
        tab.mouse.up()
        expect(tab.locator("#person-name")).to_have_text("Person 1")
        tab.get_by_role("button", name="Add a box").dblclick()
        expect(tab.locator("#person-name")).to_have_text("Person 3")
        tab.locator("#people label").last.click()
        tab.keyboard.press("Delete")
        expect(tab.locator("#people label")).to_have_count(2)
        tab.get_by_label("Default, for anyone").focus()
        tab.keyboard.press("d")
        assert last_line(tab).number == 2
    assert privkit.Plan.load(PLAN).others == "redact"


def test_a_box_is_timed_by_typing_and_follows_its_places(tab):
    with reviewing(walking_video()) as review:
        show(tab, review)
        drag(tab, (80, 96), (120, 116), width=200)
        tab.get_by_label("To", exact=True).fill("0,4")
        tab.keyboard.press("Enter")
        tab.get_by_label("From", exact=True).fill("0:00.6")
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("alert")).to_contain_text("would come after the end")
        assert privkit.Plan.load("clip.plan.json").inputs[0].people[-1].seconds == (0, 0.4)

        tab.get_by_role("button", name="It moves").click()
        expect(tab.get_by_role("alert")).to_be_hidden()
        tab.get_by_role("slider", name="Frame").fill("15")
        drag(tab, (100, 106), (130, 106), width=200)
        line = last_line(tab, "clip.plan.json")
        assert (line.box[0], line.then[0].box[0], line.then[0].at) == (80, 110, pytest.approx(0.6))

        tab.get_by_role("button", name="Protect this video").click()
        expect(tab.locator("#verdict")).to_be_visible()
        tab.locator(".strip").first.click()
        expect(tab.locator("#verdict")).to_be_visible()
        tab.keyboard.press("Space")
        expect(tab.locator("#clock")).to_have_text("0:00.76 / 0:00.76")
        tab.set_viewport_size({"width": 390, "height": 700})
        assert tab.locator("#clock").evaluate("each => each.scrollWidth <= each.offsetWidth + 1")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
