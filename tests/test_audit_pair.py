"""`privkit audit` on files that were made elsewhere."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit import Report, Status
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import TWO_PEOPLE, USE, backend, files, protect

SCENE = draw_people(TWO_PEOPLE)


def covered(*boxes, colour=(0, 0, 0)):
    image = Image.fromarray(SCENE)
    for box in boxes:
        image.paste(colour, box)
    return image


def audit(image, name="other.png", use=None, **settings):
    image.save(name)
    return privkit.audit("photo.png", name, use={**USE, **(use or {})}, **settings).results[0]


def failures(result):
    return {(c.check, c.person) for c in result.checks if c.required and not c.passed}


def test_another_tools_output_passes_and_nothing_is_changed(cli, photo):
    covered(*TWO_PEOPLE).save("other.jpg")
    before = files()
    run = cli("audit", photo, "other.jpg", "--report", "r.json")
    assert run.exit_code == 0, run.stderr
    assert "other.jpg: 2 people found and compared" in run.stderr
    assert "Saved" not in run.stderr
    assert files().items() >= before.items()
    (result,) = Report.load("r.json").results
    assert result.status == Status.PASSED
    assert {check.backend_took_part for check in result.checks} == {None}


def test_an_untouched_copy_fails(cli, photo):
    run = cli("audit", photo, photo)
    assert run.exit_code == 3
    assert "Not passed: the required check 'unlike' failed for person 1, 2" in run.stderr


def test_each_person_is_judged_and_a_head_is_enough_to_fail(photo):
    assert failures(audit(covered(TWO_PEOPLE[0], (90, 40, 130, 100)))) == {("unlike", 2)}


def test_a_kept_person_is_not_held_to_being_hidden(photo):
    result = audit(covered(TWO_PEOPLE[0]), people={2: "keep"})
    assert (result.exit_code, [person.choice for person in result.people]) == (0, ["any", "keep"])
    assert "1 compared, 1 kept" in result.verdict


def test_a_new_person_passes_for_any_method_but_not_for_removal(photo):
    painted = covered(*TWO_PEOPLE, colour=(250, 20, 20))
    assert failures(audit(painted)) == set()
    assert failures(audit(painted, people={2: "remove"})) == {("nobody-there", 2)}


@pytest.mark.parametrize("choice", ["remove", "redact", "cloak"])
def test_our_own_output_passes_with_its_plan(photo, choice):
    plan = privkit.find_people(photo, use=USE)
    plan.others, plan.inputs[0].people[0].choice = choice, "keep"
    protect(photo, "out.png", plan=plan, seed=0)
    assert privkit.audit(photo, "out.png", plan=plan, use=USE).exit_code == 0
    assert privkit.audit(photo, photo, plan=plan, use=USE).exit_code == 3


@pytest.mark.parametrize("brighter", [0, 25])
def test_someone_whom_the_first_search_missed_fails_it(photo, brighter):
    class MissesOne(FakeModel):
        def find(self, pixels):
            return [seen for seen in super().find(pixels) if seen.box.left < 60]

    with installed(backend("poor", MissesOne())):
        edited = covered(TWO_PEOPLE[0]).point(lambda level: level + brighter)
        result = audit(edited, use={"finder": "poor"})
    assert failures(result) == {("sweep", None)}
    assert "seen at x 90-130" in result.notices[0]


def test_metadata_that_rode_along_fails_it(photo):
    exif = Image.Exif()
    exif[0x010F] = "a camera"
    covered(*TWO_PEOPLE).save("other.jpg", exif=exif, progressive=True)
    (result,) = privkit.audit(photo, "other.jpg", use=USE).results
    assert failures(result) == {("no-metadata", None)}
    assert result.notices == ["The protected file holds: exif."]


@pytest.mark.parametrize("name", ["other.jpg", "other.png", "other.webp"])
def test_an_original_left_after_the_pictures_end_fails_it(photo, name):
    assert audit(covered(*TWO_PEOPLE), name).exit_code == 0
    Path(name).write_bytes(Path(name).read_bytes() + photo.read_bytes())
    assert failures(privkit.audit(photo, name, use=USE).results[0]) == {("no-metadata", None)}


def test_on_a_plain_background_a_mirror_is_still_refused_and_a_pass_says_what_is_unsure():
    plain = np.where((SCENE[..., :1] > SCENE[..., 1:2]), SCENE, np.uint8(255))
    Image.fromarray(plain).save("photo.png")
    with pytest.raises(privkit.UsageError, match="do not line up"):
        audit(Image.fromarray(plain[:, ::-1]))
    assert "too plain" in audit(Image.new("RGB", (160, 120), "white")).notices[0]


def test_the_top_of_a_wide_box_is_judged(photo):
    plan = privkit.find_people(photo, use=USE)
    plan.inputs[0].people = [privkit.PlannedPerson(box=(5, 10, 140, 110))]
    assert failures(audit(covered((0, 35, 160, 120)), plan=plan, others="any")) == {("unlike", 3)}


@pytest.mark.parametrize("size", [(80, 60), (320, 240)])
def test_a_resized_output_is_compared_at_the_smaller_size(photo, size):
    assert audit(Image.fromarray(SCENE).resize(size)).exit_code == 3
    assert audit(covered(*TWO_PEOPLE).resize(size)).exit_code == 0


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (SCENE[:, ::-1], "do not line up"),
        (SCENE[:90], "cropped or turned"),
        (np.rot90(SCENE), "cropped or turned"),
    ],
)
def test_places_that_do_not_match_are_refused_not_passed(photo, pixels, message):
    with pytest.raises(privkit.UsageError, match=message):
        audit(Image.fromarray(pixels))


def test_bad_files_and_empty_photos_have_their_exit_codes(cli, photo):
    Path("broken.png").write_bytes(b"no")
    run = cli("audit", photo, "broken.png")
    assert (run.exit_code, "broken.png: This is not a photo" in run.stderr) == (1, True)
    Image.fromarray(draw_people([])).save("empty.png")
    assert cli("audit", "empty.png", "empty.png").exit_code == 4
