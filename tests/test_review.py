"""`privkit review` without a browser: its plan, its runs, and whom it answers."""

import io
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image, ImageOps

import privkit
from privkit.testing import FakeModel, draw_people, installed
from privkit_review import reels
from tests import rig, videos
from tests.helpers import (
    TWO_PEOPLE,
    USE,
    Idle,
    backend,
    files,
    painter,
    person_pixels,
    read,
)
from tests.review_rig import COVER, choices_in, held_protector, reviewing, walking_video

PLAN = Path("photo.plan.json")
MISSED = [135, 5, 158, 40]


def picture(response):
    return read(io.BytesIO(response.content))


def test_choices_go_into_a_plan_that_apply_takes(photo, cli):
    with reviewing(photo) as page:
        assert page.choose(1, "keep").is_success
        assert choices_in(PLAN) == {1: "keep", 2: ""}
        assert page.edit("place", box=MISSED).is_success
        file = page.protect()
        assert file["result"]["verdict"] == "3 people found: 2 treated, 1 kept."
        assert page.get("files/0/after/0").content == Path("photo.protected.png").read_bytes()

    before, after = read(photo), read("photo.protected.png")
    kept, hidden = (person_pixels(before, box) for box in TWO_PEOPLE)
    assert (after[kept] == before[kept]).all()
    assert (after[hidden] == COVER).all()
    assert (after[privkit.Box(*MISSED).slices] == COVER).all()
    assert "Finished by an earlier run" in cli("apply", photo, "--plan", PLAN).stderr
    assert cli("apply", photo, "--plan", PLAN, "-o", "again.png").exit_code == 0
    assert (read("again.png") == after).all()


def test_a_restart_keeps_the_choices_and_does_not_search_again(photo):
    eyes = videos.Eyes()
    Image.fromarray(videos.scene({1: 20, 2: 120})).save(photo)
    with installed(backend("eyes", eyes)):
        with reviewing(photo, use={"finder": "eyes"}) as page:
            page.choose(2, "keep")
            page.post("default", choice="remove")
        moved = Path(photo).rename("moved.png")
        with reviewing(moved, plan=PLAN, use={"finder": "eyes"}) as page:
            assert [each["choice"] for each in page.settled()["people"]] == ["", "keep"]
            assert page.state()["others"] == "remove"
    assert eyes.searches == 1
    assert [each.file for each in privkit.Plan.load(PLAN).inputs] == ["moved.png"]


def test_another_spelling_of_a_name_leaves_no_older_choice_behind(photo):
    with reviewing(photo) as page:
        page.choose(1, "keep")
    with reviewing(photo.absolute()) as page:
        page.choose(1, "redact")
    assert len(privkit.Plan.load(PLAN).inputs) == 1
    assert choices_in(PLAN) == {1: "redact", 2: ""}


def test_copies_can_have_different_choices(photo, cli):
    shutil.copy(photo, "copy.png")
    with reviewing(photo, "copy.png") as page:
        page.choose(1, "keep", index=1)
    run = cli("apply", photo, "copy.png", "--plan", "review.plan.json")
    assert "photo.png: 2 people found and treated" in run.stderr
    assert "copy.png: 2 people found: 1 treated, 1 kept" in run.stderr


def test_a_plan_for_more_files_keeps_their_entries():
    album = rig.album(2)
    found = privkit.find_people(album, plan="all.json", use=USE)
    with reviewing(found.inputs[1].file, plan="all.json") as page:
        page.choose(1, "keep")
    assert privkit.Plan.load("all.json").inputs[0] == found.inputs[0]
    assert choices_in("all.json", 1) == {1: "keep", 2: ""}


def test_edits_made_in_an_editor_are_taken_in_and_never_overwritten(photo):
    with reviewing(photo) as page:
        page.settled()
        plan = privkit.Plan.load(PLAN)
        plan.inputs[0].people[1].choice = "Redact + cloak"
        plan.inputs[0].people.append(privkit.PlannedPerson(box=MISSED))
        PLAN.write_text(plan.to_json())
        page.choose(1, "keep")
        assert choices_in(PLAN) == {1: "keep", 2: "Redact + cloak", 3: ""}
        assert page.settled()["people"][1]["choice"] == "redact+cloak"

        PLAN.write_text(half_typed := PLAN.read_text()[:-20])
        assert "not valid JSON" in page.choose(1, "redact").text
        assert "not valid JSON" in page.state()["planProblem"]
        assert "not valid JSON" in page.protect()["result"]["verdict"]
        assert PLAN.read_text() == half_typed
        assert not Path("photo.protected.png").exists()


def test_a_choice_that_cannot_be_saved_is_refused(photo, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with reviewing(photo) as page:
        page.settled()
        before = files()
        monkeypatch.setattr(os, "fsync", full)
        assert "No space left" in page.choose(1, "keep").text
        assert page.settled()["people"][0]["choice"] == ""
        assert files() == before


def test_bad_edits_are_refused_and_change_nothing(photo):
    refusals = {
        "not a choice for a photo": ("choose", {"numbers": [1], "choice": "gait"}),
        "no person 9": ("choose", {"numbers": [1, 9], "choice": "keep"}),
        "not inside the picture": ("place", {"box": [100, 0, 161, 50]}),
        "under 2 pixels": ("place", {"box": [5, 5, 6, 50]}),
        "no seconds": ("place", {"box": MISSED, "seconds": [0, 1]}),
        "no person 7": ("drop", {"number": 7}),
        "was ever found": ("restore", {"number": 7}),
        "Bad request": ("place", {"box": "all"}),
    }
    with reviewing(photo) as page:
        page.settled()
        before = files()
        for reason, (action, fields) in refusals.items():
            response = page.edit(action, **fields)
            assert response.is_client_error
            assert reason in response.text
        assert "cannot be the default" in page.post("default", choice="keep").text
        assert "cannot be the default" in page.post("default", choice="gait").text
        assert files() == before


def test_a_false_find_can_be_dropped_and_restored(photo):
    with reviewing(photo) as page:
        page.choose(2, "keep")
        assert page.edit("drop", number=2).json()["file"]["people"][1]["isDropped"]
        page.edit("place", box=MISSED)
        assert choices_in(PLAN) == {1: "", 3: ""}
        page.edit("restore", number=2)
        assert choices_in(PLAN) == {1: "", 2: "", 3: ""}


def test_choices_do_not_pass_to_a_file_that_changed(photo):
    with reviewing(photo) as page:
        page.choose(1, "keep")
        seen = page.settled()["digest"]
        Image.fromarray(draw_people([(60, 10, 100, 100)])).save(photo)
        file = page.protect()
        assert "has changed" in file["notice"]
        assert [each["choice"] for each in file["people"]] == [""]
        assert not Path("photo.protected.png").exists()
        late = {"action": "choose", "numbers": [1], "choice": "keep"}
        assert "has changed" in page.post("files/0/edit", digest=seen, edit=late).text


def test_failed_and_withheld_files_give_reasons_and_the_rest_go_on():
    album = rig.album(3)
    (album / "broken.jpg").write_bytes(b"no picture")
    with installed(Idle), reviewing(album) as page:
        page.choose(1, "idle", index=1)
        page.post("protect")
        broken, withheld, *saved = map(page.settled, range(4))
        assert "not a photo or video" in broken["problem"]
        assert "'detail-removed' failed for person 1" in withheld["result"]["verdict"]
        assert not withheld["result"]["checks"][0]["passed"]
        assert page.get("files/1/after/0").status_code == 404
        assert [each["stage"] for each in saved] == ["published"] * 2
    assert sorted(rig.tree("album.protected")) == ["day 0/2.png", "day 1/1.png"]


def test_a_search_that_failed_can_be_tried_again(photo):
    class Crashing(FakeModel):
        is_broken = True

        def find(self, pixels):
            return 1 / 0 if self.is_broken else super().find(pixels)

    finder = Crashing()
    with installed(backend("crash", finder)), reviewing(photo, use={"finder": "crash"}) as page:
        assert "ZeroDivisionError" in page.settled()["problem"]
        finder.is_broken = False
        page.post("files/0/retry")
        assert page.settled()["count"] == 2


def test_an_empty_photo_is_saved_only_when_asked():
    Image.fromarray(draw_people([])).save("empty.png")
    with reviewing("empty.png") as page:
        assert page.protect()["stage"] == "nobody-found"
        assert not Path("empty.protected.png").exists()
        assert page.protect(allow_empty=True)["stage"] == "published"


def test_a_result_does_not_speak_for_later_choices_or_another_file(photo):
    with reviewing(photo) as page:
        page.choose(1, "keep")
        assert page.protect()["stage"] == "published"
        assert page.choose(1, "").json()["file"]["stage"] == "outdated"
        assert page.protect()["result"]["verdict"] == "2 people found and treated."
        shutil.copy(photo, "photo.protected.png")
        assert page.settled()["stage"] == "outdated"
        assert page.get("files/0/after/0").status_code == 404
        assert "--force" in page.protect()["result"]["verdict"]


def test_a_run_shows_progress_and_can_be_stopped(photo):
    held, _ = held_protector()
    with installed(held), reviewing(photo) as page:
        page.choose(1, "held")
        page.post("protect")
        holding = {"file": 0, "text": "Holding", "fraction": 0.5}
        rig.wait_for(lambda: page.state()["activity"] == holding, 10)
        page.post("stop")
        assert page.settled()["stage"] == "ready"
    assert sorted(files()) == [PLAN.name, photo.name]


def test_every_usable_protector_is_offered_in_plain_words(photo, caplog):
    class Needy(Idle):
        name = "needy"

        class Options(privkit.Options):
            colour: str

    plain = painter("grey-paint", 9, __doc__="Paints grey.\n\nAt length.")
    with installed(plain, Needy), reviewing(photo) as page:
        offers = page.state()["offers"]
    for_photos, for_videos = ({o["name"]: o for o in offers[kind]} for kind in ("photo", "video"))
    assert [for_photos[name]["label"] for name in ("remove", "cloak", "swap", "face", "keep")] == [
        "Delete me from this photo",
        "Do not auto-tag me",
        "Mask my body",
        "Mask my face",
        "No action",
    ]
    assert for_photos["redact-head"]["label"] == "Cover my face and hair"
    assert for_videos["remove"]["label"] == "Delete me from this video"
    assert for_videos.keys() - for_photos.keys() == {"gait"}
    assert for_photos["grey-paint"]["label"] == "Grey paint"
    assert for_photos["grey-paint"]["summary"] == "Paints grey."
    assert "needy" not in for_photos
    assert "needy.colour" in caplog.text


def test_a_sideways_photo_is_shown_as_the_plan_measures_it():
    scene, exif = Image.fromarray(draw_people(TWO_PEOPLE)), Image.Exif()
    exif[0x0112] = 6
    scene.rotate(90, expand=True).save("sideways.tif", exif=exif)
    with reviewing("sideways.tif") as page:
        assert page.protect()["size"] == [160, 120]
        before, after = (picture(page.get(f"files/0/{side}/0")) for side in ("before", "after"))
    grey = np.asarray(ImageOps.grayscale(scene), int)
    assert np.abs(before.mean(axis=2) - grey).mean() < 8
    assert np.abs(after.astype(int) - read("sideways.protected.tif")).mean() < 8


def test_a_video_gives_any_frame_and_takes_a_box_for_a_stretch(monkeypatch):
    monkeypatch.setattr(reels, "_SECONDS_PER_TURN", 0.003)
    clip = walking_video()
    originals = np.array(videos.read(clip), int)
    with reviewing(clip) as page:
        assert page.settled()["count"] == 2
        for frame in (17, 3, 19):
            shown = picture(page.get(f"files/0/before/{frame}"))
            assert np.abs(originals - shown).mean(axis=(1, 2, 3)).argmin() == frame
        assert page.get("files/0/before/20").status_code == 404
        assert "cannot change" in page.edit("place", number=1, box=[0, 0, 9, 9]).text
        page.edit("place", box=[80, 95, 120, 115], seconds=[0.41, 0.61])
        assert page.protect()["stage"] == "published"
        shown = [picture(page.get(f"files/0/after/{frame}")) for frame in (2, 12)]
        assert page.get("files/0/published").content == Path("clip.protected.mp4").read_bytes()
    assert [each[98:112, 84:116].std() < 3 for each in shown] == [False, True]


def test_only_the_page_is_answered(photo):
    Path("other.png").write_bytes(photo.read_bytes())
    with reviewing(photo) as page:
        page.settled()
        frame, before = f"{page.address}files/0/before/0", files()
        place = urlsplit(page.address)
        assert place.hostname == "127.0.0.1"
        refused = [
            page.http.get(f"{page.origin}/"),
            page.http.get(f"{page.origin}/files/0/before/0"),
            page.http.get(frame.replace(place.path, f"{place.path[:-2]}é/")),
            page.http.get(frame, headers={"Host": f"example.test:{place.port}"}),
            page.http.get(frame, headers={"Origin": "http://example.test"}),
            page.http.post(f"{page.address}protect"),
            page.http.post(f"{page.address}protect", headers={"Origin": "http://127.0.0.1"}),
            page.post("default", choice="x" * 2**20),
        ]
        assert [each.status_code for each in refused] == [403] * len(refused)
        elsewhere = [
            "files/1/before/0",
            "other.png",
            PLAN.name,
            "%2e%2e/guard.py",
            "files/0/after/0",
        ]
        assert [page.get(path).status_code for path in elsewhere] == [404] * len(elsewhere)
        for response in (page.get(""), page.get("files/0/before/0"), page.get("files/0/shapes")):
            assert response.is_success
            assert response.headers["cache-control"] == "no-store"
            assert "default-src 'none'" in response.headers["content-security-policy"]
        page.settled()
        assert files() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_name_that_is_not_text_is_shown_escaped(photo):
    odd = photo.rename(os.fsdecode(b"caf\xe9\x1b[2J.png"))
    with reviewing(odd, plan=PLAN) as page:
        assert page.choose(1, "keep").is_success
        assert page.protect()["name"] == r"caf\udce9\x1b[2J.png"
        assert page.get("files/0/published").is_success
