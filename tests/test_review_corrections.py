"""Corrections from the review page, and what the verdict then says."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Box, Mask, Model, ModelFile
from privkit.testing import FakeModel, draw_face, draw_people, installed
from privkit_review.painting import painted, stroke
from privkit_review.wording import distinct_names
from tests import rig, videos
from tests.helpers import TWO_PEOPLE, USE, backend, painter, protect, read
from tests.review_rig import COVER, choices_in, held_protector, reviewing, walking_video

PLAN, OUTPUT = "photo.plan.json", "photo.protected.png"


def lines(plan=PLAN):
    return privkit.Plan.load(plan).inputs[0].numbered()


def test_a_stroke_adds_to_an_outline_and_stays_green(photo):
    with reviewing(photo) as page:
        page.edit("paint", number=1, adds=True, points=[[50, 60], [70, 60]], radius=4)
        assert page.protect()["result"]["colour"] == "green"
    assert (read(OUTPUT)[58:63, 50:71] == COVER).all()


def test_brushing_part_of_someone_away_is_amber_until_it_is_undone(photo):
    with reviewing(photo) as page:
        page.edit("paint", number=1, adds=False, points=[[12, 95]], radius=10)
        result = page.protect()["result"]
        ((spot,),) = (each["spots"] for each in result["concerns"])
        assert (result["colour"], spot["person"]) == ("amber", 1)
        assert spot["box"][1] >= 84
        assert result["verdict"].startswith("Person 1 had part of their outline taken away")
        assert np.array_equal(read(OUTPUT)[94:97, 11:15], read(photo)[94:97, 11:15])
        page.post("files/0/undo")
        assert page.protect()["result"]["colour"] == "green"
        assert "nothing to undo" in page.post("files/0/undo").text


def test_a_click_adds_a_patch_of_one_colour():
    scene = draw_people(TWO_PEOPLE)
    scene[50:70, 52:68] = 250
    Image.fromarray(scene).save("photo.png")
    with reviewing("photo.png") as page:
        page.edit("paint", number=1, adds=True, points=[[60, 60]])
        page.protect()
    saved = read(OUTPUT)
    assert (saved[51:69, 53:67] == COVER).all()
    assert np.array_equal(saved[:, 76:82], scene[:, 76:82])


POINTS = st.lists(st.tuples(st.integers(0, 70), st.integers(0, 70)), min_size=1, max_size=4)


@given(POINTS, st.integers(1, 8), st.booleans())
def test_a_stroke_changes_only_what_it_touches(points, radius, adds):
    bounds, mask = Box(0, 0, 60, 60), Mask.filled(Box(5, 5, 55, 55))
    change = stroke(points, radius, bounds)
    before, touched = mask.within(bounds), change.within(bounds)
    after = painted(mask, change, adds=adds).within(bounds)
    assert np.array_equal(after, np.where(touched, adds, before))


def test_a_thing_is_covered_whatever_the_default_and_is_no_person(photo):
    with installed(painter("white", 255)), reviewing(photo) as page:
        page.post("default", choice="white")
        page.edit("place", box=[140, 5, 155, 20])
        page.edit("thing", number=3, is_thing=True)
        page.choose(3, "")
        file = page.protect()
    assert (file["count"], file["result"]["colour"]) == (2, "green")
    assert file["result"]["verdict"] == "2 people found and treated. 1 other thing hidden."
    assert (read(OUTPUT)[5:20, 140:155] == COVER).all()


def test_a_face_choice_stays_inside_a_drawn_box(photo):
    for choice in ("redact-face", "redact-head"):
        plan = privkit.find_people(photo, use=USE)
        plan.others = "keep"
        plan.inputs[0].people.append(privkit.PlannedPerson(box=(60, 20, 80, 100), choice=choice))
        protect(photo, OUTPUT, plan=plan)
        changed = Image.fromarray((read(OUTPUT) != read(photo)).any(axis=2)).getbbox()
        assert changed == (60, 20, 80, 100)


def test_joined_numbers_share_their_choice_and_look_and_part_again():
    Image.fromarray(draw_people([(10, 5, 50, 50), (10, 56, 50, 115)])).save("photo.png")
    with reviewing("photo.png") as page:
        page.edit("join", number=2, other=1)
        page.choose(2, "remove")
        page.edit("look", number=1)
        assert choices_in(PLAN) == {1: "remove", 2: "remove"}
        assert lines()[1].seed == lines()[2].seed is not None
        assert page.protect()["result"]["verdict"] == "1 person found and treated."
        page.edit("front", number=2, of=[1])
        page.edit("front", number=1, of=[2])
        assert [each.in_front_of for each in lines().values()] == [[2], []]
        assert page.edit("drop", number=2).is_success
    assert (lines()[1].in_front_of, lines()[1].same_as) == ([], None)


def test_a_dismissed_find_is_counted_and_amber(photo):
    with reviewing(photo) as page:
        page.edit("drop", number=2)
        file = page.protect()
    assert (file["count"], file["dropped"], file["colour"]) == (1, 1, "amber")
    assert file["result"]["verdict"].startswith("Person 2 was marked as not a person")


def test_a_track_is_split_and_its_later_part_is_not_kept_unasked():
    with reviewing(walking_video()) as page:
        page.choose(1, "keep")
        assert "some after" in page.edit("split", number=1, frame=0).text
        page.edit("split", number=1, frame=10)
        assert choices_in("clip.plan.json") == {1: "keep", 2: "", 3: ""}
        assert lines("clip.plan.json")[3].seconds == (0.4, 0.76)
        assert page.protect()["stage"] == "published"
    shown = [videos.shown(each) > 0 for each in videos.read("clip.protected.mp4")]
    assert (all(shown[:8]), any(shown[10:])) == (True, False)


def test_a_box_follows_a_walker_whom_nobody_finds():
    class Blind(FakeModel):
        def find(self, pixels):
            return []

        sweep = find

    videos.write("clip.mp4", [videos.scene({1: 20 + 5 * at}) for at in range(20)])
    with (
        installed(backend("blind", Blind())),
        reviewing("clip.mp4", use={"finder": "blind"}) as page,
    ):
        then = [{"at": 0.76, "box": [115, 20, 139, 90]}]
        page.edit("place", box=[20, 20, 44, 90], seconds=[0, 0.76], then=then)
        assert page.protect()["stage"] == "published"
    frames = videos.read("clip.protected.mp4")
    assert max(map(videos.shown, frames)) == 0
    assert np.abs(frames[0][:, 100:].astype(int) - videos.scene({})[:, 100:]).mean() < 4


class Half(FakeModel):
    def find(self, pixels):
        return [each for each in super().find(pixels) if each.box.left < 80]

    def sweep(self, pixels):
        return FakeModel().find(pixels)


@pytest.mark.parametrize("is_video", [False, True])
def test_someone_whom_the_second_search_found_can_be_given_a_choice(photo, is_video):
    source = walking_video() if is_video else photo
    with installed(backend("half", Half()), painter("white", 255)):  # noqa: SIM117
        with reviewing(source, use={"finder": "half"}) as page:
            assert [each["isLate"] for each in page.protect()["people"]] == [False, True]
            page.choose(2, "white")
            file = page.protect()
    assert [each["isLate"] for each in file["people"]] == [False, False]
    assert [each["treatedBy"] for each in file["result"]["people"]] == [["redact"], ["white"]]


@pytest.mark.parametrize("is_video", [False, True])
def test_a_preview_shows_the_choices_and_writes_nothing(is_video):
    Image.fromarray(draw_people(TWO_PEOPLE)).resize((1600, 1200), 0).save("photo.png")
    with reviewing(walking_video() if is_video else "photo.png") as page:
        page.choose(2, "cloak")
        shown = read(io.BytesIO(page.get("files/0/preview/0").content))
    first, second = ((55, 32), (55, 160)) if is_video else ((420, 190), (350, 700))
    assert np.abs(shown[first].astype(int) - COVER).max() < 6 < np.ptp(shown[second])
    assert not list(Path().glob("*.protected*"))


def test_overlaps_are_known_before_protect(photo):
    with reviewing(photo) as page:
        page.edit("place", box=[15, 10, 45, 40])
        met = page.get("files/0/overlaps").json()
    assert {"number": 1, "other": 3, "frames": [0, 0], "is_large": True} in met
    with reviewing(walking_video()) as page:
        page.edit("place", box=[20, 10, 60, 40], seconds=[0.2, 0.4])
        met = page.get("files/0/overlaps").json()
    assert {"number": 1, "other": 3, "frames": [5, 10], "is_large": True} in met


def test_a_choice_without_its_models_is_marked_and_refused(photo):
    with reviewing(photo, offline=True) as page:
        (swap,) = (each for each in page.state()["offers"]["photo"] if each["name"] == "swap")
        assert "'privkit doctor'" in swap["obstacle"]
        assert swap["obstacle"].endswith("works here.")
        assert page.choose(1, "swap").text == swap["obstacle"]
        assert "swap" not in page.state()["defaults"]


def test_a_stopped_run_says_where_the_earlier_file_is_and_it_left_the_folder():
    held, _ = held_protector()
    with installed(held), reviewing(rig.album(2), output="out") as page:
        page.protect(0)
        page.protect(1)
        before = rig.tree("out")
        page.choose(1, "held", 0)
        page.choose(1, "held", 1)
        page.post("protect")
        rig.wait_for(lambda: (page.state()["activity"] or {}).get("text") == "Holding", 10)
        page.post("stop")
        file = page.settled()
    assert file["setAside"] == str(Path("out.earlier/day 0/0.png").absolute())
    assert (rig.tree("out"), rig.tree("out.earlier")) == ({}, before)


def test_results_are_there_again_after_a_restart():
    with reviewing(rig.album(3), output="out") as page:
        page.protect(0)
        page.protect(2)
    with reviewing("album", output="out") as page:
        page.settled()
        rig.wait_for(lambda: page.state()["files"][2]["stage"] == "published", 10)
        assert [each["stage"] for each in page.state()["files"]] == [
            "published",
            "ready",
            "published",
        ]
        assert page.get("files/0/after/0").is_success


def test_a_new_default_marks_only_the_files_that_use_it():
    with reviewing(rig.album(2)) as page:
        page.edit("choose", numbers=[1, 2], choice="redact")
        page.post("protect")
        page.settled()
        page.post("default", choice="remove")
        assert [each["stage"] for each in page.state()["files"]] == ["published", "outdated"]


def test_files_of_one_name_are_told_apart():
    paths = [Path("a/x/1.jpg"), Path("a/y/1.jpg"), Path("a/y/2.jpg")]
    assert [*distinct_names(paths).values()] == ["x/1.jpg", "y/1.jpg", "2.jpg"]


def test_a_model_is_downloaded_while_the_page_waits(photo, server, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", "none")
    model = Model("toy", (ModelFile("w.bin", url=f"{server.url}/good"),), licence="MIT")
    with installed(replace(backend("toy", FakeModel()), models=(model,))):  # noqa: SIM117
        with reviewing(photo, use={"finder": "toy"}) as page:
            assert page.protect()["stage"] == "published"
    assert len(server.requests) == 1


def test_another_method_than_was_chosen_is_amber_with_its_reason():
    Image.fromarray(draw_face(draw_people([]), (60, 40, 76, 58), 1)).save("small.png")
    (result,) = protect("small.png", others="face").results
    assert (result.exit_code, result.colour) == (0, "amber")
    assert result.verdict.startswith("Person 1 got 'redact-face' in place of 'face': ")
    assert result.verdict.endswith("1 face found and treated.")


def bare(box):
    return (read(OUTPUT) != COVER).any(axis=2)[Box(*box).slices].mean()


def test_joined_numbers_with_a_face_each_have_both_covered():
    faces = (20, 28, 40, 50), (70, 28, 90, 50)
    scene = draw_people([(10, 20, 50, 110), (60, 20, 100, 110)])
    Image.fromarray(draw_face(draw_face(scene, faces[0], 1), faces[1], 1)).save("photo.png")
    assert protect("photo.png", people={1: "redact-face"}, same=[(1, 2)]).exit_code == 0
    assert [bare(Box(*each).grown(-2)) for each in faces] == [0, 0]


def test_giving_a_hidden_person_to_a_kept_one_is_amber(photo):
    with reviewing(photo) as page:
        page.edit("place", box=[70, 5, 135, 70])
        page.choose(3, "keep")
        page.edit("front", number=3, of=[2])
        assert "Person 2 may partly show" in page.protect()["result"]["verdict"]
        page.edit("drop", number=3)
        page.choose(1, "keep")
        assert page.protect()["result"]["colour"] == "green"
        page.edit("paint", number=1, adds=True, points=[[40, 60], [110, 70]], radius=22)
        assert "Person 2 may partly show" in page.protect()["result"]["verdict"]


@pytest.mark.parametrize("choice", ["redact", "redact-face", "redact-head"])
def test_adding_to_a_drawn_box_uncovers_nothing_and_taking_from_it_is_amber(photo, choice):
    with reviewing(photo) as page:
        page.edit("place", box=[55, 30, 85, 90])
        page.choose(3, choice)
        page.edit("paint", number=3, adds=True, points=[[70, 30]], radius=3)
        assert page.protect()["result"]["colour"] == "green"
        assert bare((58, 33, 82, 87)) == 0
        page.edit("paint", number=3, adds=False, points=[[55, 40], [85, 40]], radius=12)
        assert page.protect()["result"]["colour"] == "amber"


def test_a_box_made_smaller_is_amber_though_it_is_outlined_anew(photo):
    plan = privkit.find_people(photo, use=USE)
    plan.inputs[0].people[0].box, plan.inputs[0].people[0].outline = (10, 45, 50, 110), True
    assert protect(photo, plan=plan).results[0].concerns[0].kind == "uncovered"


def test_a_thing_alone_does_not_pass_for_a_found_person():
    Image.fromarray(draw_people([])).save("photo.png")
    with reviewing("photo.png") as page:
        page.edit("place", box=[55, 30, 85, 50])
        page.edit("thing", number=1, is_thing=True)
        assert page.protect()["result"]["status"] == "nobody-found"
        assert page.protect(allow_empty=True)["result"]["status"] == "published"
